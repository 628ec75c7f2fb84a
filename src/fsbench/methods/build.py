"""From a config section to a seeded, checked estimator."""

import inspect
from collections.abc import Callable
from functools import partial
from typing import Any, cast

from hydra.utils import instantiate
from omegaconf import OmegaConf
from sklearn.base import BaseEstimator, clone

from fsbench import CONF
from fsbench.errors import InputError
from fsbench.selectors.external import SIZE_PARAMETERS, as_selector

from .code import find_code
from .method import Method
from .targets import Section, flatten, import_target, options_of, takes


def build_selector(name: str, section: Section, seed: int) -> Method:
    return _build("fs", name, section, seed, as_selector)


def build_classifier(name: str, section: Section, seed: int) -> Method | None:
    return None if section["_target_"] is None else _build("classifier", name, section, seed, _as_classifier)


def builtin(group: str, name: str) -> Section:
    """The section of an option that ships with fsbench."""
    files = {path.stem: path for path in (CONF / group).glob("*.yaml")}
    if name not in files:
        raise InputError(f"There is no {group}={name}. Choose from: {', '.join(sorted(files))}.")
    return cast(Section, OmegaConf.to_container(OmegaConf.load(files[name]), resolve=True))


def check_signs(preprocess: str, classifier: Method | None) -> None:
    if classifier and preprocess == "scaled" and classifier.needs_positive_input:
        raise InputError(
            f"classifier={classifier.name} cannot take the negative values of preprocess=scaled. "
            "Use preprocess=binned."
        )


def _build(
    group: str, name: str, section: Section, seed: int, adapt: Callable[[Any], BaseEstimator]
) -> Method:
    """A ``_target_`` may also be a ready estimator or function, which is how Python callers pass theirs."""
    settings = dict(flatten(options_of(section)))
    try:
        target = section["_target_"]
        target = import_target(target) if isinstance(target, str) else target
        inner = [import_target(path) for key, path in settings.items() if key.endswith("_target_")]
        made = _make(target, instantiate(options_of(section), _convert_="all"), seed)
        estimator = adapt(made)
        unset = [key for key, value in estimator.get_params().items() if value is None]
        estimator.set_params(**{key: seed for key in unset if key.split("__")[-1] == "random_state"})
        if hasattr(made, "_parameter_constraints"):
            made._validate_params()
        code = find_code([getattr(target, "func", target), *inner])
    except Exception as error:  # users' modules can raise anything
        raise InputError(f"{group}={name}: {error.__cause__ or error}") from error
    defaults = made.get_params(deep=False) if hasattr(made, "get_params") else {}
    return Method(name, estimator, settings, defaults, code, section.get("search") or {})


def _make(target: Any, options: dict[str, Any], seed: int) -> Any:
    if inspect.isclass(target):
        # The sweep sets the size, so a YAML file need not, even where the class has no default for it.
        parameters = inspect.signature(target).parameters.values()
        sizes = {
            each.name: 1 for each in parameters if each.name in SIZE_PARAMETERS and each.default is each.empty
        }
        return target(**sizes | options)
    if hasattr(target, "fit"):
        return clone(target)
    inspect.signature(target).bind_partial(**options)
    return partial(target, **({"random_state": seed} | options if takes(target, "random_state") else options))


def _as_classifier(made: Any) -> BaseEstimator:
    if not all(hasattr(made, name) for name in ("fit", "predict", "get_params")):
        raise ValueError("A classifier must be a scikit-learn estimator with fit and predict.")
    return made
