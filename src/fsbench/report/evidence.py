"""What a section is given: runs that can be compared, and words for them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from fsbench.analysis.matching import dataset_scores, is_reference, matched
from fsbench.analysis.ranking import Comparison, compare
from fsbench.analysis.runs import finished, tidy
from fsbench.analysis.scores import MERIT, Scale, scale_of
from fsbench.report import wording
from fsbench.report.style import COLOURS, Format

_NOUNS = {"classifier": "classifier", "subset.value": "subset size", "seed": "seed"}


@dataclass(frozen=True, eq=False)
class Evidence:
    """The runs of one part of a report.

    Attributes
    ----------
    runs : DataFrame
        Tidy, finished, under one setting, and with the same cells for every selector.
    attempted : DataFrame
        Also the failed and unmatched runs of that setting.
    alpha : float
        Level of the tests.
    control : str or None
        The selector to set against the others.
    is_first : bool
        Whether this is the first part of its setting.
    variants : DataFrame
        The setting's runs of selectors with other options than the ranked ones.
    noise : list of (str, DataFrame)
        Kinds of noise, each with the runs that differ in its level.
    """

    runs: pd.DataFrame
    attempted: pd.DataFrame
    alpha: float
    control: str | None = None
    is_first: bool = True
    variants: pd.DataFrame = field(default_factory=pd.DataFrame)
    noise: list[tuple[str, pd.DataFrame]] = field(default_factory=list)

    def on(self, runs: pd.DataFrame) -> "Evidence":
        """The like evidence from other runs."""
        return replace(self, runs=runs)

    def having(self, *columns: str) -> "Evidence | None":
        """Only the cells in which every selector has `columns`, if there are any."""
        runs = finished(self.runs, *columns)
        if runs.empty:
            return None
        return self if len(runs) == len(self.runs) else self.on(matched(runs, "fs"))

    def judged_by(self, metric: str) -> "Evidence | None":
        """The same with another metric, where the runs have it."""
        if (own := self.having(metric)) is None:
            return None
        return replace(own, runs=tidy(own.runs, metric), attempted=tidy(own.attempted, metric))

    def split(self, column: str) -> dict[str, "Evidence"]:
        """The evidence for each value of `column`, that on the most datasets first."""
        parts = {str(value): self.on(runs) for value, runs in self.runs.groupby(column)}
        return dict(sorted(parts.items(), key=lambda pair: -pair[1].datasets))

    def varies(self, column: str) -> bool:
        """Whether the runs differ in `column`."""
        return self.runs[column].nunique() > 1

    def ranked(self, by: str = "fs", column: str = MERIT) -> Comparison | None:
        """The comparison of the values of `by` across datasets, or None if there is only one."""
        scores = dataset_scores(self.runs, column, by)
        return (
            compare(scores, self.alpha, same_units=not self.varies("metric")) if scores.shape[1] > 1 else None
        )

    @cached_property
    def comparison(self) -> Comparison | None:
        """Of the selectors and all features."""
        return self.ranked()

    @cached_property
    def order(self) -> list[str]:
        """The selectors and all features, best first."""
        own = self.having(MERIT)
        return own.comparison.order if own and own.comparison else sorted(set(self.runs["fs"]))

    def for_curves(self, table: pd.DataFrame, most: int = len(COLOURS)) -> pd.DataFrame:
        """The rows of the references, and of `most` selectors: the control and the leading ones."""
        real = [name for name in table.index if not is_reference(name)]
        places = {name: place for place, name in enumerate(self.order)} | {self.control: -1}
        return table.drop(sorted(real, key=lambda name: places.get(name, np.inf))[most:])

    @property
    def curves_caveat(self) -> str:
        """Says so if `for_curves` leaves selectors out."""
        too_many = sum(not is_reference(name) for name in self.order) > len(COLOURS)
        return f"Only {len(COLOURS)} leading selectors are drawn." if too_many else ""

    @property
    def datasets(self) -> int:
        """How many independent datasets there are."""
        return self.runs["block"].nunique()

    @property
    def where(self) -> str:
        """The datasets counted, or the one named."""
        return wording.counted(self.datasets, "dataset") if self.datasets > 1 else self.runs["block"].iloc[0]

    @property
    def rule(self) -> str:
        """The rule of the subset sizes."""
        return self.runs["subset"].iloc[0]

    def size(self, value: float) -> str:
        """A subset size in short."""
        return wording.size(self.rule, value)

    def averaged(self, *axes: str) -> str:
        """Those of `axes` that vary, counted: "4 classifiers and 3 seeds"."""
        counts = self.runs.groupby("block")[list(axes)].nunique().max()
        return wording.listed(
            wording.counted(counts[axis], _NOUNS[axis]) for axis in axes if counts[axis] > 1
        )

    @property
    def level(self) -> str:
        """That of the intervals, such as "95%"."""
        return wording.percent_tick(1 - self.alpha)

    @cached_property
    def scale(self) -> Scale:
        """That of the metric, where there is just one."""
        return scale_of(self.runs, self.runs["metric"].iloc[0])

    @cached_property
    def metric(self) -> str:
        """The metric in words, or the metrics."""
        names = self.runs["metric"].value_counts().index
        return wording.listed((scale_of(self.runs, name).label for name in names), conjunction="or")

    @property
    def has_mean(self) -> bool:
        """Whether the scores can be averaged over the datasets."""
        return not self.varies("metric") and (self.datasets == 1 or not self.scale.by_ratio)

    def score(self, value: float) -> str:
        """A value of the metric."""
        return wording.score(value, value if self.scale.by_ratio else 1)

    def in_units(self, gain: Any) -> Any:
        """A difference in merit as it is shown: for an error, as the share of it that is removed."""
        return -np.expm1(-gain) if self.scale.by_ratio else gain

    def gain(self, value: float) -> str:
        """A difference in merit, with its sign."""
        return wording.number(self.in_units(value), "+.1%" if self.scale.by_ratio else "+.3f")

    def difference(self, value: float, other: str = "") -> str:
        """A difference in merit in words: "0.012 better", or "3.0% worse than" the `other`."""
        amount = self.gain(value)[1:]
        if not amount.strip("0.%"):
            return "about the same" + (other and f" as {other}")
        return f"{amount} {'better' if value > 0 else 'worse'}" + (other and f" than {other}")

    @property
    def gain_axis(self) -> tuple[str, Format]:
        """The label and the tick format for values that went through `in_units`."""
        if self.scale.by_ratio:
            return f"Reduction in {self.metric}", wording.percent_tick
        return f"{'Gain' if self.scale.larger_is_better else 'Reduction'} in {self.metric}", wording.tick
