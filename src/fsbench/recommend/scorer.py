"""Scores candidates on one fold, computing no ranking and no fit twice."""

from collections.abc import Iterator

import numpy as np

from fsbench.evaluation.fold import Fold
from fsbench.selectors.base import Selection
from fsbench.selectors.external import External, with_options

from .copies import are_copies
from .space import KEEP_ALL, Candidate, Space


class FoldScorer:
    def __init__(self, fold: Fold, space: Space) -> None:
        self.fold, self.space = fold, space
        # A copy would take the place of a column that adds something, so the selectors see none.
        copies = are_copies(np.nan_to_num(np.asarray(fold.for_selector(), dtype=float)), fold.categorical)
        self._distinct = np.flatnonzero(~copies)
        self._X = fold.for_selector(self._distinct)
        self._searches: dict[str, tuple[Iterator[Selection], dict[int, list[int]]]] = {}
        self._accuracies: dict[tuple[str, frozenset[int]], float] = {}

    def columns(self, candidate: Candidate) -> list[int]:
        """Best first. A search is advanced only as far as the size needs, and taken up again later."""
        if candidate.fs == KEEP_ALL:
            return list(range(self.space.n_features))
        selector = self.space.selectors[candidate.fs].make(0)
        sizes = self.space.sizes if selector.nested else [candidate.size]
        key = repr((candidate.fs, candidate.options, sizes))
        if key not in self._searches:
            selector = with_options(selector, dict(candidate.options))
            # The paused searches share one copy of the rows. Other people's code might write to it.
            X = self._X.copy() if isinstance(selector, External) else self._X
            self._searches[key] = selector.search(X, self.fold.y_train, sizes, self.fold.groups), {}
        search, found = self._searches[key]
        while (size := min(candidate.size, len(self._distinct))) not in found:
            try:
                order = self._distinct[next(search).order].tolist()
            except Exception:
                del self._searches[key]
                raise
            found[len(order)] = order
        return found[size]

    def accuracy(self, candidate: Candidate) -> float:
        columns = self.columns(candidate)
        key = candidate.classifier, frozenset(columns)
        if key not in self._accuracies:
            self._accuracies[key] = float(
                np.nanmean(
                    self.fold.score(self.space.classifiers[candidate.classifier].make(0), columns).scores[
                        "balanced_accuracy"
                    ]
                )
            )
        return self._accuracies[key]
