"""The report: runs → parts → sections → a folder of files."""

from pathlib import Path

import pandas as pd


def write_report(
    runs: pd.DataFrame, output: Path | str, *, title: str = "Feature selection report", alpha: float = 0.05
) -> list[str]:
    """Write index.html, results.csv, figures/ and tables/ to `output`, and return the opening answer.

    An earlier report in `output` is replaced; any other file is left alone. `report-files.txt` lists what
    was written. Raises InputError if the runs give nothing to report.
    """
    # Imported here so that the analyses can be used without loading matplotlib.
    from fsbench.report import folder, outline, render, style

    with style.house_style():
        report = outline.outline(runs, title, alpha)
        files = render.files(report, runs)
    folder.replace_report(Path(output), files)
    return report.answer
