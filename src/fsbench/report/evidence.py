"""What a section is given: runs that can be compared, and words for them."""

from dataclasses import dataclass

import pandas as pd

from fsbench.analysis.matching import matched
from fsbench.analysis.runs import finished
from fsbench.report import wording

_NOUNS = {"classifier": "classifier", "subset.value": "subset size", "seed": "seed", "fs": "selector"}


@dataclass(frozen=True, eq=False)
class Evidence:
    runs: pd.DataFrame
    """Finished, under one setting, and with the same cells for every selector."""
    attempted: pd.DataFrame
    """Also these selectors' failed and unmatched runs."""
    alpha: float

    def having(self, *metrics: str) -> "Evidence | None":
        runs = finished(self.runs, *metrics)
        return None if runs.empty else Evidence(matched(runs, "fs"), self.attempted, self.alpha)

    def by_task(self) -> dict[str, "Evidence"]:
        """Binary and multiclass datasets apart; empty unless there are both."""
        tasks = {
            str(task): Evidence(runs, self.attempted, self.alpha) for task, runs in self.runs.groupby("task")
        }
        return tasks if len(tasks) > 1 else {}

    def varies(self, axis: str) -> bool:
        return self.runs[axis].nunique() > 1

    @property
    def datasets(self) -> int:
        return self.runs["block"].nunique()

    @property
    def where(self) -> str:
        return wording.counted(self.datasets, "dataset") if self.datasets > 1 else self.runs["block"].iloc[0]

    @property
    def rule(self) -> str:
        return self.runs["subset"].iloc[0]

    def size(self, value: float) -> str:
        return wording.size(self.rule, value)

    def averaged(self, *axes: str) -> str:
        """Those of `axes` that vary, counted: "4 classifiers and 3 seeds"."""
        counts = self.runs.groupby("block")[list(axes)].nunique().max()
        return wording.listed(
            wording.counted(counts[axis], _NOUNS[axis]) for axis in axes if counts[axis] > 1
        )
