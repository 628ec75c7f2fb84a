"""From a table as people keep it to a dataset."""

from typing import Any

import pandas as pd

from fsbench.datasets.cells import as_feature
from fsbench.datasets.checks import checked
from fsbench.datasets.dataset import Dataset
from fsbench.datasets.identifiers import why_identifier


def from_frame(
    X: Any, y: Any, groups: Any = None, name: str = "table", keep_identifiers: bool = False
) -> Dataset:
    """Clean an in-memory table. Rows match by position."""
    X = pd.DataFrame(X).rename(columns=str).reset_index(drop=True)
    y = pd.Series(y).reset_index(drop=True)
    columns, notes = {}, []
    for position, (label, raw) in enumerate(X.items()):
        column = as_feature(raw)
        if not keep_identifiers and (why := why_identifier(column, y, position == 0)):
            notes.append(f"Left out column {label!r}, which only {why}.")
        else:
            columns[label] = column
    groups = None if groups is None else pd.Series(groups).to_numpy()
    return checked(Dataset(name, pd.DataFrame(columns), y, groups, notes=tuple(notes)))
