"""The rules that say how many features to select."""

from fsbench.errors import InputError


def subset_size(rule: str, value: float, n_features: int, n_relevant: int | None) -> int:
    match rule:
        case "power":
            size = n_features**value
        case "fraction":
            size = n_features * value
        case "count":
            size = value
        case _ if n_relevant is None:
            raise InputError(
                "subset=relevant needs known relevant features, which only synthetic data has. "
                "Use subset=power, fraction or count."
            )
        case _:
            size = value * n_relevant
    return min(max(round(size), 1), n_features)
