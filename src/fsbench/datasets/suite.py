"""Loading several datasets, of which some may fail."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from fsbench.datasets.dataset import Dataset, Unavailable
from fsbench.errors import InputError

T = TypeVar("T")


def gather(members: Mapping[str, T], load: Callable[[T], Dataset]) -> list[Dataset | Unavailable]:
    """Load each named member. One that cannot be had is reported in its place, unless none can."""
    results: list[Dataset | Unavailable] = []
    for name, member in members.items():
        try:
            results.append(load(member))
        except InputError as error:
            results.append(Unavailable(name, str(error)))
    reasons = [result.reason for result in results if isinstance(result, Unavailable)]
    if len(reasons) == len(results):
        raise InputError("\n".join(["No dataset could be loaded.", *list(dict.fromkeys(reasons))[:5]]))
    return results
