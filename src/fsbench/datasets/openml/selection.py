"""Choosing a sample's members, and checking each after download, since the catalogue only estimates."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from fsbench.datasets.dataset import Dataset
from fsbench.datasets.openml.catalogue import eligible
from fsbench.datasets.openml.connection import Unreachable
from fsbench.datasets.openml.draw import draw
from fsbench.datasets.openml.factors import FACTORS, factor_code, factors_of, find_edges
from fsbench.datasets.openml.manifest import Manifest, Member
from fsbench.datasets.openml.store import Store
from fsbench.errors import InputError


class Shelf:
    """Each dataset, or the reason it cannot be had, fetched once."""

    def __init__(self, store: Store) -> None:
        self.store = store
        self.held: dict[int, Dataset | InputError] = {}

    def take(self, id: int) -> Dataset:
        if id not in self.held:
            try:
                self.held[id] = self.store.dataset(id)
            except InputError as error:
                self.held[id] = error
        if isinstance(item := self.held[id], InputError):
            raise item
        return item


def select(listing: pd.DataFrame, design: dict, seed: int, origin: str, shelf: Shelf | None) -> Manifest:
    pool = eligible(listing, design["max_features"], design["max_rows"], design["gaps"], design["categories"])
    if pool.empty:
        raise InputError(
            "No dataset in the catalogue is eligible. Raise dataset.max_features or dataset.max_rows."
        )
    edges = find_edges(pool, design["factors"], design["bins"])
    pool["code"] = [factor_code(row, edges) for row in pool.to_dict("records")]
    promised = dict(zip(pool["id"], pool["code"], strict=True))
    measured: dict[int, dict[str, float]] = {}
    passed_over: dict[int, str] = {}

    def suits(id: int) -> bool:
        if shelf is None or id in measured:
            return True
        try:
            dataset = shelf.take(id)
            _check_design(dataset, design)
            if (code := factor_code(factors_of(dataset), edges)) != promised[id]:
                raise InputError(
                    f"Its factor code is {code}, not the {promised[id]} that the catalogue suggests."
                )
            measured[id] = factors_of(dataset)
        except Unreachable:
            pass  # it keeps its place: a bad connection must not change the sample
        except InputError as error:
            passed_over[id] = str(error)
        return id not in passed_over

    members = draw(pool, design["per_combination"], seed, suits).to_dict("records")
    if not members:
        raise InputError(f"No eligible dataset proved suitable. For one: {next(iter(passed_over.values()))}")
    return Manifest(
        seed=seed,
        design=design,
        catalogue=origin,
        checked=bool(measured),
        eligible=len(pool),
        families=pool["family"].nunique(),
        edges=edges,
        candidates=pool["code"].value_counts().sort_index().to_dict(),
        datasets=[Member.model_validate(member | measured.get(member["id"], {})) for member in members],
        passed_over=passed_over,
        population=pool[list(FACTORS)].round(4).to_dict("list"),
    )


def _check_design(dataset: Dataset, design: Mapping[str, Any]) -> None:
    if not design["categories"] and (dataset.X.dtypes == "category").any():
        raise InputError("It has features that are not numbers.")
    if not design["gaps"] and dataset.X.isna().any(axis=None):
        raise InputError("It has missing values.")
