"""The one type that every data source yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import pandas as pd

IRRELEVANT = -1


@dataclass(frozen=True, eq=False)
class Dataset:
    """A classification table.

    Attributes
    ----------
    name : What runs and reports call it.
    X : Features under unique string names: float64 with NaN for gaps, or of dtype ``category``.
    y : The class of each row as the source spells it, none missing. Its name is the target's.
    groups : The subject of each row, if a subject's rows must stay on one side of every split.
    truth : For each column, which relevant feature (0, 1, ...) it is or copies, or ``IRRELEVANT``.
    settings : Plain values that tell it from another dataset of the same name (an absolute path, a
        generator's counts, never the seed). Logged as ``dataset.*`` parameters.
    notes : Sentences on what was left out or assumed while reading it.
    """

    name: str
    X: pd.DataFrame
    y: pd.Series
    groups: np.ndarray | None = None
    truth: np.ndarray | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    notes: tuple[str, ...] = ()

    @property
    def n_relevant(self) -> int | None:
        return None if self.truth is None else int(self.truth.max()) + 1


@dataclass(frozen=True)
class Unavailable:
    """A member of a suite that could not be had. The other members still run."""

    name: str
    reason: str
