"""Choosing a sample's members, and checking each after download, since the catalogue only estimates."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from fsbench.datasets.dataset import Dataset
from fsbench.datasets.noise import random_stream
from fsbench.datasets.openml.catalogue import eligible
from fsbench.datasets.openml.connection import TemporaryError
from fsbench.datasets.openml.downloads import Downloads
from fsbench.datasets.openml.factors import FACTORS, factor_code, factors_of, find_edges
from fsbench.datasets.openml.manifest import Manifest, Member
from fsbench.errors import InputError


class DatasetCache:
    """Each dataset, or the reason it cannot be had, fetched once.

    Parameters
    ----------
    downloads : Downloads
    """

    def __init__(self, downloads: Downloads) -> None:
        self.downloads = downloads
        self.held: dict[int, Dataset | InputError] = {}

    def take(self, id: int) -> Dataset:
        """Return a dataset, or raise the error that it gave."""
        if id not in self.held:
            try:
                self.held[id] = self.downloads.dataset(id).memory_mapped()
            except InputError as error:
                self.held[id] = error
        if isinstance(item := self.held[id], InputError):
            raise item
        return item


def select(
    listing: pd.DataFrame, design: dict, seed: int, origin: str, loaded: DatasetCache | None
) -> Manifest:
    """Draw a sample from a catalogue.

    Parameters
    ----------
    listing : pandas.DataFrame
    design : dict
        The options of ``draw_sample`` that shape the sample.
    seed : int
    origin : str
        Where the catalogue came from.
    loaded : DatasetCache or None
        None draws from the catalogue alone.

    Returns
    -------
    Manifest
    """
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
        if loaded is None or id in measured:
            return True
        try:
            dataset = loaded.take(id)
            _check_design(dataset, design)
            if (code := factor_code(factors_of(dataset), edges)) != promised[id]:
                raise InputError(
                    f"Its factor code is {code}, not the {promised[id]} that the catalogue suggests."
                )
            measured[id] = factors_of(dataset)
        except TemporaryError:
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


def draw(
    candidates: pd.DataFrame, per_combination: int, seed: int, suits: Callable[[int], bool]
) -> pd.DataFrame:
    """Draw datasets from every combination of factors, at most one from each family.

    Parameters
    ----------
    candidates : pandas.DataFrame
        With the columns id, code, family and has_text.
    per_combination, seed : int
    suits : callable
        Whether an id may be in the sample. The place of one that may not is drawn again.

    Returns
    -------
    pandas.DataFrame
        The drawn rows of ``candidates``.
    """
    rng = random_stream("openml_sample", seed)
    shuffled = candidates.sample(frac=1, random_state=rng)
    # A family's chance in a combination does not grow with its number of members.
    # Datasets with text columns are a last resort.
    shuffled["chance"] = (rng.random(len(shuffled)) + ~shuffled["has_text"]) / 2
    shuffled = shuffled.sort_values("has_text", kind="stable")
    remaining = shuffled.assign(chance=shuffled.groupby(["code", "family"])["chance"].transform("first"))
    while True:
        drawn = _match(remaining.drop_duplicates(["code", "family"]), per_combination)
        failed = [id for id in drawn["id"].tolist() if not suits(id)]
        if not failed:
            return candidates.loc[drawn.index].sort_values(["code", "id"])
        remaining = remaining[~remaining["id"].isin(failed)]


def _match(offers: pd.DataFrame, per_combination: int) -> pd.DataFrame:
    """Assign families to places. First places outweigh second ones, and those outweigh chance.

    A family that spans combinations thus goes where it is needed, which drawing in turn cannot promise.
    """
    from scipy.optimize import linear_sum_assignment

    if offers.empty:
        return offers
    chance = offers.pivot(index="code", columns="family", values="chance")
    rounds = min(per_combination, int(chance.count(axis="columns").max()))
    worth = np.vstack(
        [np.nan_to_num(chance.to_numpy() + (rounds - n) * len(chance) * rounds) for n in range(rounds)]
    )
    places, families = linear_sum_assignment(worth, maximize=True)
    pairs = list(zip(chance.index[places % len(chance)], chance.columns[families], strict=True))
    return offers[pd.MultiIndex.from_frame(offers[["code", "family"]]).isin(pairs)]


def _check_design(dataset: Dataset, design: Mapping[str, Any]) -> None:
    if not design["categories"] and dataset.categorical.any():
        raise InputError("It has features that are not numbers.")
    if not design["gaps"] and np.any(pd.isna(dataset.X.data if dataset.is_sparse else dataset.X)):
        raise InputError("It has missing values.")
