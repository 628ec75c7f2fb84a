"""A selector or classifier, checked and ready to be made anew for each fold."""

import inspect
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal

import numpy as np
from sklearn.base import BaseEstimator, clone
from sklearn.utils import Tags, get_tags

from fsbench.digest import digest
from fsbench.errors import Incompatible, InputError
from fsbench.selectors.external import SIZE_PARAMETERS, as_selector

from .code import find_code, is_user_module
from .hashing import hash_object
from .packing import Packed
from .sections import Section, flatten, for_regression, import_target, options_of, takes, target_paths

Group = Literal["fs", "classifier"]
_NOT_HYPERPARAMETERS = ("n_features_to_select", "random_state", "n_jobs", "verbose", "task")


@dataclass(frozen=True, eq=False)
class Method:
    """A selector or classifier for one kind of target. It pickles together with the user's code.

    Attributes
    ----------
    group : {"fs", "classifier"}
    name : str
        What runs and reports call it.
    task : {"classification", "regression"}
    settings : dict
        The options that tell it from other variants of that name.
    params : dict
        What is logged: the settings, its other hyperparameters and ``_target_``.
    search_space : dict
        The options that ``recommend`` may try.
    version : str
        Hash of its target and source code, whatever the options and the task.
    key : str
        Hash of all that its results depend on, apart from the data and the seed.
    user_modules : list of str
        The modules it draws on that belong to no installed library.
    is_nested : bool
        Whether one search of a selector serves all subset sizes.
    template : Packed
        The unfitted estimator, or the function with its options.
    seed_parameters : list of str
        The ``random_state`` parameters that ``make`` sets.
    """

    group: Group
    name: str
    task: str
    settings: Mapping[str, Any]
    params: Mapping[str, Any]
    search_space: Mapping[str, Any]
    version: str
    key: str
    user_modules: list[str]
    is_nested: bool
    template: Packed
    seed_parameters: list[str]

    @property
    def is_stock(self) -> bool:
        """Whether all its code is fsbench's or scikit-learn's, and so is trusted not to crash a process."""
        return not self.user_modules and self.params["_target_"].startswith(("fsbench.", "sklearn."))

    def make(self, seed: int, feature_names: Sequence[str] = ()) -> BaseEstimator:
        """Return a new estimator.

        Parameters
        ----------
        seed : int
            For every ``random_state`` that the user left alone.
        feature_names : list of str, optional
            If given, the names in a selector's ``keep`` become positions, for use on a table without names.

        Returns
        -------
        estimator
        """
        template, seeds = self.template.value, dict.fromkeys(self.seed_parameters, seed)
        made = clone(template).set_params(**seeds) if hasattr(template, "fit") else partial(template, **seeds)
        if self.group == "classifier":
            return made
        selector = as_selector(made).set_params(task=self.task)
        if feature_names and selector.keep is not None:
            keep = np.atleast_1d(np.array(selector.keep, dtype=object))
            if unknown := [each for each in keep if isinstance(each, str) and each not in feature_names]:
                raise Incompatible(f"fs={self.name} is to keep {unknown[0]!r}, which is no feature.")
            selector.keep = [feature_names.index(each) if isinstance(each, str) else each for each in keep]
        return selector

    def check_preprocessing(self, mode: str) -> None:
        """Raise Incompatible if this classifier cannot take what ``preprocess=mode`` gives."""
        if mode == "scaled" and (tags := _tags(self.template.value)) and tags.input_tags.positive_only:
            raise Incompatible(
                f"classifier={self.name} cannot take the negative values of preprocess=scaled. "
                "Use preprocess=binned."
            )


def build_method(group: Group, name: str, section: Section, task: str = "classification") -> Method:
    """Build a selector or classifier from its config section.

    Parameters
    ----------
    group : {"fs", "classifier"}
    name : str
    section : dict
        ``_target_`` is a dotted path, or from Python an estimator, a class or a function.
    task : {"classification", "regression"}
        For regression, the section's ``regression`` part is merged over the rest.

    Returns
    -------
    Method

    Raises
    ------
    Incompatible
        If the method is for the other task.
    InputError
        If it cannot be built.

    Examples
    --------
    >>> section = {"_target_": "sklearn.tree.DecisionTreeClassifier", "max_depth": 2}
    >>> build_method("classifier", "tree", section).make(seed=7)
    DecisionTreeClassifier(max_depth=2, random_state=7)
    """
    try:
        method = _build(group, name, section, task)
        if group == "classifier" and not all(hasattr(method.template.value, f) for f in ("fit", "predict")):
            raise ValueError("A classifier must be a scikit-learn estimator with fit and predict.")
        method.make(seed=0)
    except Exception as error:  # users' modules can raise anything
        cause = error if isinstance(error, InputError) else error.__cause__ or error
        raise InputError(f"{group}={name}: {cause}") from error
    kind = (tags := _tags(method.template.value)) and tags.estimator_type
    if (kind, task) in [("classifier", "regression"), ("regressor", "classification")]:
        raise Incompatible(f"{group}={name} is a {kind}, and has no form for {task}.")
    return method


def _build(group: Group, name: str, whole: Section, task: str) -> Method:
    section = for_regression(whole, whole.get("regression") or {}) if task == "regression" else whole
    live = not isinstance(section["_target_"], str)
    template = _instantiate(section)
    target = _path_of(section["_target_"]) if live else section["_target_"]
    defaults = template.get_params(deep=live) if hasattr(template, "fit") else template.keywords
    hyperparameters = {
        key: value
        for key, value in defaults.items()
        if key.split("__")[-1] not in _NOT_HYPERPARAMETERS and isinstance(value, str | int | float | None)
    }
    settings = hyperparameters if live else dict(flatten(options_of(section)))

    paths = sorted(target_paths(dict(whole)))
    state, modules = hash_object([template, *map(import_target, paths)], live=live)
    # The module that a path passes through may define the object. Ours only list their contents.
    code = find_code([*modules, *(p for p in paths if not p.startswith("fsbench."))], paths or [target])
    wrapper = find_code([as_selector.__module__] if group == "fs" else [])
    version = digest(state if live else paths, code.source_hash)
    seed_parameters = _seed_parameters(template, set() if live else set(settings))
    return Method(
        group,
        name,
        task,
        settings,
        params=hyperparameters | settings | {"_target_": target},
        search_space=section.get("search") or {},
        version=version,
        key=digest(
            group, task, version, state, seed_parameters, code.releases, wrapper.releases, wrapper.source_hash
        ),
        user_modules=sorted({*code.user_sources, *filter(is_user_module, modules)}),
        is_nested=group == "fs" and as_selector(template).nested,
        template=Packed(template, code.user_sources, live=live),
        seed_parameters=seed_parameters,
    )


def _instantiate(section: Section) -> Any:
    """Return an unfitted estimator, or a function with its options bound."""
    target, options = import_target(section["_target_"]), options_of(section)
    if any(target_paths(options)):
        from hydra.utils import instantiate  # slow to import, and seldom needed

        options = instantiate(options, _convert_="all")
    if not hasattr(target, "fit"):
        inspect.signature(target).bind_partial(**options)
        return partial(target, **options)
    if inspect.isclass(target):
        # The sweep sets the size, so a YAML file need not, even where the class has no default for it.
        parameters = inspect.signature(target).parameters.values()
        sizes = {p.name: 1 for p in parameters if p.name in SIZE_PARAMETERS and p.default is p.empty}
        estimator = clone(target(**sizes | options))
    else:
        estimator = clone(target).set_params(**options)
    if hasattr(estimator, "_parameter_constraints"):
        estimator._validate_params()  # scikit-learn's only way to check options without fitting
    return estimator


def _seed_parameters(template: Any, configured: set[str]) -> list[str]:
    """Return the ``random_state`` parameters that are None, or were left at their default."""
    if not hasattr(template, "fit"):
        unset = takes(template, "random_state") and template.keywords.get("random_state") is None
        return ["random_state"] if unset else []
    values, names = template.get_params(), []
    for name, value in values.items():
        owner, _, parameter = name.rpartition("__")
        if parameter == "random_state":
            declared = inspect.signature(type(values.get(owner, template))).parameters.get(parameter)
            is_default = declared and value == declared.default and name.replace("__", ".") not in configured
            names += [name] if value is None or is_default else []
    return names


def _path_of(target: Any) -> str:
    target = getattr(target, "func", target)
    named = target if hasattr(target, "__qualname__") else type(target)
    return f"{getattr(named, '__module__', '')}.{named.__qualname__}"


def _tags(template: Any) -> Tags | None:
    return get_tags(template) if isinstance(template, BaseEstimator) else None
