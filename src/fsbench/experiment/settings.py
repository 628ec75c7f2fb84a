"""The plain settings of a config, typed and checked. Needs no scientific library, so typos answer at once."""

import math
import os
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationError,
    WrapValidator,
    model_validator,
)

from fsbench.errors import Incompatible, InputError

Config = dict[str, Any]
"""One cell's resolved config. It also holds ``choices``, the name of the file that it took from each group,
``overrides``, the other overrides that made it, and ``changed``, the keys whose value these changed."""

SECTIONS = (
    "dataset",
    "fs",
    "classifier",
)  # the groups whose choices have a _target_ and options of their own


def round_off(value: float) -> float:
    """Drop the error that adding up steps leaves, as in 0.30000000000000004.

    Parameters
    ----------
    value : float

    Returns
    -------
    float
    """
    return float(f"{value:.12g}")


Share = Annotated[float, Field(ge=0, le=1), AfterValidator(round_off)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]
_OR_A_SPLITTER = WrapValidator(lambda value, check: value if hasattr(value, "get_n_splits") else check(value))


class Settings(BaseModel):
    """Base of the groups of settings.

    Parameters
    ----------
    **settings
        Unknown keys are ignored, so that each group can be read from a whole config.
    """

    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True, defer_build=True)

    @classmethod
    def of(cls, config: Config) -> Self:
        """Read them from a config, or raise an InputError that names the setting at fault."""
        try:
            return cls.model_validate(config)
        except ValidationError as error:
            fault = error.errors()[0]
            key, reason = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
            where = key if isinstance(fault["input"], dict) else f"{key}={fault['input']}"
            raise InputError(f"{where}: {reason[0].lower()}{reason[1:]}.".removeprefix(": ")) from error


class Subset(Settings):
    """How many features to select.

    Attributes
    ----------
    rule : {"power", "fraction", "count", "relevant", "arena", "auto"}
    value : float
        Not used by "auto".
    """

    rule: Literal["power", "fraction", "count", "relevant", "arena", "auto"]
    value: Annotated[Positive, AfterValidator(round_off)] = 0

    def check(self) -> None:
        """Raise Incompatible if the value does not suit the rule."""
        given = f"subset={self.rule} subset.value={self.value:g}"
        if self.rule in ("power", "fraction") and self.value > 1:
            raise Incompatible(f"{given}: a {self.rule} is at most 1. For a number use subset=count.")
        if self.rule == "count" and self.value % 1:
            raise Incompatible(f"{given}: a count is a whole number. For a share use subset=fraction.")
        if self.rule == "arena" and self.value not in range(1, 6):
            raise Incompatible(f"{given}: the arena's sizes are numbered 1 to 5.")

    def size(self, n_features: int, n_relevant: int | None) -> int:
        """Return how many of ``n_features`` to select, ``n_relevant`` of which are known to matter."""
        match self.rule:
            case "power":
                size = n_features**self.value
            case "fraction":
                size = n_features * self.value
            case "arena":  # even steps, which are logarithmic on a wide table
                share = self.value / 6
                size = math.ceil(round_off(n_features * share if n_features <= 100 else n_features**share))
            case "relevant" if n_relevant is None:
                raise Incompatible(
                    "subset=relevant needs known relevant features, which only synthetic data has. "
                    "Use subset=power, fraction or count."
                )
            case "relevant" if n_relevant:
                size = self.value * n_relevant
            case _:
                size = self.value
        return min(max(round(size), 1), n_features)


class Preprocess(Settings):
    """What is done to numeric columns.

    Attributes
    ----------
    mode : {"scaled", "binned"}
    """

    mode: Literal["scaled", "binned"]


class Noise(Settings):
    """The synthetic toolkit's two kinds of noise, as shares.

    Attributes
    ----------
    labels : float
        Of the training labels, which are falsified.
    drop_irrelevant : float
        Of the irrelevant columns, which are dropped.
    """

    labels: Share = 0
    drop_irrelevant: Share = 0


class Tracking(Settings):
    """Where runs are stored.

    Attributes
    ----------
    uri, experiment : str or None
        None is the default that ``Store`` chooses.
    """

    uri: str | None = None
    experiment: str | None = None


class CellSettings(Settings):
    """What may differ between the cells of a grid, besides dataset, selector and classifier.

    Attributes
    ----------
    seed : int
    folds : int or scikit-learn splitter
    split : {"auto", "plain"}
    subset : Subset
    preprocess : Preprocess
    noise : Noise
    """

    seed: Annotated[int, Field(ge=0, lt=2**32)]
    folds: Annotated[int, Field(ge=2), _OR_A_SPLITTER]
    split: Literal["auto", "plain"]
    subset: Subset
    preprocess: Preprocess
    noise: Noise = Field(default_factory=Noise)


class CommandSettings(Settings):
    """What holds for a whole command, or a whole call of ``benchmark``.

    Attributes
    ----------
    metric, validity, workers, scheduler, time_limit, force, dry_run, output, tracking
        As described in conf/config.yaml. The rest belong to one command each.
    """

    metric: Any = None
    validity: bool = False
    workers: Annotated[int, Field(ge=0)] | None = None
    scheduler: str | None = None
    time_limit: Positive | None = None
    force: bool = False
    dry_run: bool = False
    output: str | None = None
    tracking: Tracking = Field(default_factory=Tracking)
    # Of one command only.
    sweep: str | None = None
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    control: str | None = None
    names: dict[str, str] = Field(default_factory=dict)
    path: str | None = None
    port: Annotated[int, Field(ge=1, le=65535)] = 5000
    trials: Count | None = None
    timeout: Positive | None = None
    max_loss: Annotated[float, Field(ge=0, allow_inf_nan=False)] | None = None
    keep: Annotated[
        list[str], BeforeValidator(lambda names: names if isinstance(names, list) else [names])
    ] = []

    @model_validator(mode="after")
    def _limit_can_be_kept(self) -> Self:
        if self.workers == 0 and self.time_limit and not self.scheduler:
            raise ValueError("time_limit is kept by stopping a worker process, so it needs workers=1 or more")
        return self

    def output_folder(self) -> Path:
        """Return ``output`` as an absolute path. Call it before the work whose result goes there."""
        folder = Path(self.output or ".").expanduser().resolve()
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"output={self.output}: {nearest} is not a folder that you can write to.")
        return folder


def check_grid(grid: list[Config]) -> None:
    """Raise an InputError for the first setting that is invalid, missing, or swept where it cannot be.

    Parameters
    ----------
    grid : list of dict
    """
    if len({config["choices"].get("study") for config in grid}) > 1:
        raise InputError("Each study has axes of its own, so run one study at a time.")
    CommandSettings.of(grid[0])
    for config in grid:
        CellSettings.of(config)
        if swept := [key for key in CommandSettings.model_fields if config.get(key) != grid[0].get(key)]:
            raise InputError(f"{swept[0]} takes one value for the whole command.")
        for group in SECTIONS:
            choice, section = f"{group}={config['choices'].get(group)}", config.get(group)
            if not isinstance(section, dict) or "_target_" not in section:
                raise InputError(f"The YAML file of {choice} needs a _target_ line.")
            if unset := [key for key, value in section.items() if isinstance(value, str) and value == "???"]:
                raise InputError(f"{choice} needs {group}.{unset[0]}=...")
