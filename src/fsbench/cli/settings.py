"""The plain settings of a config, typed and checked."""

import os
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from fsbench.errors import InputError

from .grid import Config

Share = Annotated[float, Field(ge=0, le=1)]
Positive = Annotated[float, Field(gt=0, allow_inf_nan=False)]
Count = Annotated[int, Field(ge=1)]


class Model(BaseModel):
    model_config = ConfigDict(frozen=True, coerce_numbers_to_str=True)


class Subset(Model):
    rule: Literal["power", "fraction", "count", "relevant"]
    value: Positive

    @model_validator(mode="after")
    def _value_suits_rule(self) -> Self:
        if self.rule in ("power", "fraction") and self.value > 1:
            raise ValueError(f"a {self.rule} is at most 1, not {self.value:g}; for a number use subset=count")
        if self.rule == "count" and not self.value.is_integer():
            raise ValueError(
                f"a count is a whole number, not {self.value:g}; for a share use subset=fraction"
            )
        return self


class Preprocess(Model):
    mode: Literal["scaled", "binned"]


class Noise(Model):
    labels: Share
    drop_irrelevant: Share


class Tracking(Model):
    uri: str | None
    experiment: str | None


class CellSettings(Model):
    """What may differ between the cells of a grid, besides dataset, selector and classifier."""

    seed: Annotated[int, Field(ge=0, lt=2**32)]
    folds: Annotated[int, Field(ge=2)]
    noise: Noise
    subset: Subset
    preprocess: Preprocess


class CommandSettings(Model):
    """What holds for a whole command. Those with a default belong to one command only."""

    workers: Count | None
    scheduler: str | None
    time_limit: Positive | None
    force: bool
    dry_run: bool
    output: str | None
    tracking: Tracking
    sweep: str | None = None
    alpha: Annotated[float, Field(gt=0, lt=1)] = 0.05
    port: Annotated[int, Field(ge=1, le=65535)] = 5000
    trials: Count | None = None
    timeout: Positive | None = None

    def output_folder(self) -> Path:
        """Checked before the work whose result goes there."""
        folder = Path(self.output or ".").expanduser().resolve()
        nearest = next(path for path in (folder, *folder.parents) if path.exists())
        if not nearest.is_dir() or not os.access(nearest, os.W_OK):
            raise InputError(f"output={self.output}: {nearest} is not a folder that you can write to.")
        return folder


def check_grid(grid: list[Config]) -> None:
    if len({config["choices"].get("study") for config in grid}) > 1:
        raise InputError("Each study has axes of its own, so run one study at a time.")
    try:
        first = CommandSettings(**grid[0])
        for config in grid:
            CellSettings(**config)
            if swept := [key for key, value in CommandSettings(**config) if value != getattr(first, key)]:
                raise InputError(f"{swept[0]} takes one value for the whole command.")
    except ValidationError as error:
        fault = error.errors()[0]
        key, reason = ".".join(map(str, fault["loc"])), fault["msg"].removeprefix("Value error, ")
        where = key if isinstance(fault["input"], dict) else f"{key}={fault['input']}"
        raise InputError(f"{where}: {reason[0].lower()}{reason[1:]}.") from error
    for config in grid:
        for group in ("dataset", "fs", "classifier"):
            if not isinstance(config.get(group), dict) or "_target_" not in config[group]:
                raise InputError(
                    f"The YAML file of {group}={config['choices'].get(group)} needs a _target_ line."
                )
            for key, value in config[group].items():
                if value == "???":
                    raise InputError(f"{group}={config['choices'][group]} needs {group}.{key}=...")
