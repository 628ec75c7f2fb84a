"""Drawing datasets from every combination of factors, at most one from each family."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from fsbench.datasets.seeding import stream


def draw(
    candidates: pd.DataFrame, per_combination: int, seed: int, suits: Callable[[int], bool]
) -> pd.DataFrame:
    """The drawn rows of ``candidates``. The place of an id that fails ``suits`` is drawn again."""
    rng = stream("openml_sample", seed)
    shuffled = candidates.sample(frac=1, random_state=rng)
    # A family's chance in a combination does not grow with its number of members.
    shuffled["luck"] = (
        rng.random(len(shuffled)) + ~shuffled["has_text"]
    ) / 2  # text columns are a last resort
    shuffled = shuffled.sort_values("has_text", kind="stable")
    remaining = shuffled.assign(luck=shuffled.groupby(["code", "family"])["luck"].transform("first"))
    while True:
        drawn = _match(remaining.drop_duplicates(["code", "family"]), per_combination)
        failed = [id for id in drawn["id"].tolist() if not suits(id)]
        if not failed:
            return candidates.loc[drawn.index].sort_values(["code", "id"])
        remaining = remaining[~remaining["id"].isin(failed)]


def _match(offers: pd.DataFrame, per_combination: int) -> pd.DataFrame:
    """Assign families to places. Filling first places outweighs filling second ones, and that outweighs luck.

    A family that spans combinations thus goes where it is needed, which drawing in turn cannot promise.
    """
    from scipy.optimize import linear_sum_assignment

    if offers.empty:
        return offers
    luck = offers.pivot(index="code", columns="family", values="luck")
    rounds = min(per_combination, int(luck.count(axis="columns").max()))
    worth = np.vstack(
        [np.nan_to_num(luck.to_numpy() + (rounds - n) * len(luck) * rounds) for n in range(rounds)]
    )
    places, families = linear_sum_assignment(worth, maximize=True)
    pairs = list(zip(luck.index[places % len(luck)], luck.columns[families], strict=True))
    return offers[pd.MultiIndex.from_frame(offers[["code", "family"]]).isin(pairs)]
