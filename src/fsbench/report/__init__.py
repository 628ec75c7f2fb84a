"""The report: runs → parts that can be compared → sections → a folder of files."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd


def write_report(
    runs: pd.DataFrame,
    output: Path | str,
    *,
    title: str = "Feature selection report",
    alpha: float = 0.05,
    metric: str | Mapping[str, str] | None = None,
    control: str | None = None,
    names: Mapping[str, str] | None = None,
) -> list[str]:
    """Write index.html, results.csv, figures/ and tables/ to a folder.

    Parameters
    ----------
    runs : DataFrame
        A row per run, as from `benchmark`, `read_runs` or an earlier results.csv.
    output : path
        An earlier report there is replaced, and any other file is left alone.
    title : str
        Of the page.
    alpha : float
        Level of the tests.
    metric : str or dict, optional
        What the tables and tests use; see `tidy`.
    control : str, optional
        A selector to set against each of the others.
    names : dict, optional
        The name to print for a selector, classifier or dataset.

    Returns
    -------
    list of str
        The opening answer: at most five sentences.

    Examples
    --------
    >>> from tempfile import TemporaryDirectory
    >>> runs = pd.DataFrame({"dataset": "wine", "fs": ["mrmr", "mine"], "roc_auc": [0.91, 0.95]})
    >>> with TemporaryDirectory() as folder:
    ...     write_report(runs, folder, names={"mine": "Ours"})[0]
    'On wine, Ours ranks first of 2 selectors: its ROC AUC is 0.950.'
    """
    # Imported here so that the analyses can be used without loading matplotlib.
    from fsbench.report import folder, outline, render

    page = outline.outline(runs, title, alpha, metric, control, names)
    folder.replace_report(Path(output), render.files(page, runs))
    return page.answer
