"""The page, the figures, the LaTeX tables and the CSV."""

import csv
import re
import shutil
import subprocess
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import grid, scored_runs

from fsbench.analysis import compare, write_report
from fsbench.errors import InputError
from fsbench.report import plots, style
from fsbench.report.outline import outline

ONE_RUN = grid(dataset="d", fs="mi", balanced_accuracy=0.9)
AWKWARD = ["<b>&_%", "=1+1", r"$\frac$", "[x]", "a#b~c^d{"]


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    """A folder with the report on five datasets and a dozen selectors, some awkwardly named."""
    effects = dict(
        zip(
            [*AWKWARD, *"abcde", "a rather long name of a selector", "random"],
            np.linspace(0.1, -0.1, 12),
            strict=True,
        )
    )
    runs = (
        scored_runs(["binary"] * 5, effects)
        .assign(**{"@note": "-1"})
        .replace({"dataset": {"binary0": "../=x_1%"}})
    )
    folder = tmp_path_factory.mktemp("report")
    return folder, write_report(runs, folder, title="<script>", control="=1+1")


def test_the_page_stands_alone_and_names_files_that_exist(report):
    folder, _ = report
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b|(src|srcset|href)=\"(?!data:|#)", re.sub('base64,[^"]*', "", page))
    named = re.findall(r'class="file">([^<]+)', page)
    assert len(set(named)) == len(named) and all((folder / name).stat().st_size for name in named)
    for name, points in {"leaderboard": 496.8, "leaderboard-column": 237.6}.items():
        pdf = (folder / f"figures/{name}.pdf").read_bytes()
        assert f"/MediaBox [ 0 0 {points} ".encode() in pdf and b"/Type3" not in pdf


def test_names_stay_text_and_the_csv_reads_back(report):
    folder, answer = report
    page = (folder / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;&amp;_%" in page and "<b>" not in page and "<script>" not in page
    latex = (folder / "tables/selectors-ranking.tex").read_text(encoding="utf-8")
    assert all(
        text in latex for text in [r"\textless{}b\textgreater{}\&\_\%", r"\$\textbackslash{}frac\$", "{[}x]"]
    )
    with (folder / "results.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'@note", "-1"} <= cells and not any(cell.startswith(("=", "@")) for cell in cells)
    assert any(cell.startswith('[["x0", "x1"') for cell in cells)
    assert outline(pd.read_csv(folder / "results.csv"), "", 0.05, control="=1+1").answer == answer


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex")
def test_every_table_compiles_within_a_column_with_its_caption(report, tmp_path):
    folder, _ = report
    lines = [r"\documentclass[twocolumn]{article}\usepackage{booktabs,graphicx}\begin{document}\parindent0pt"]
    for path in sorted((folder / "tables").iterdir()):
        caption = " ".join(re.findall(r"^% (.*)", path.read_text(encoding="utf-8"), re.MULTILINE))
        lines.append(rf"{{\raggedright {caption}\par}}\input{{tables/{path.name}}}\par")
    (tmp_path / "paper.tex").write_text("\n".join([*lines, r"\end{document}"]), encoding="utf-8")
    command = ["pdflatex", "-halt-on-error", f"-output-directory={tmp_path}", tmp_path / "paper.tex"]
    done = subprocess.run(
        command, cwd=folder, capture_output=True, text=True, stdin=subprocess.DEVNULL, check=False
    )
    assert done.returncode == 0 and r"Overfull \hbox" not in done.stdout, done.stdout[-2000:]


FAULTS = """() => {
  document.querySelectorAll("details").forEach(details => details.open = true);
  const faults = [];
  for (const node of document.querySelectorAll("html, .frame"))
    if (node.scrollWidth > node.clientWidth + 1) faults.push("scrolls: " + node.innerText.slice(0, 60));
  for (const image of document.images) {
    const svg = atob(image.currentSrc.split(",")[1]);
    const sizes = [...svg.matchAll(/font(?:-size)?: ([\\d.]+)px/g)].map(match => +match[1]);
    const pixels = Math.min(...sizes) * image.width / +svg.match(/viewBox="0 0 ([\\d.]+)/)[1];
    if (!(sizes.length && pixels >= 11)) faults.push(`${pixels} px: ${image.alt}`);
  }
  return faults;
}"""


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_no_cell_is_hidden_and_no_chart_too_small_in_a_browser(report):
    playwright = pytest.importorskip("playwright.sync_api")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=shutil.which("chromium"))
        for width in (1280, 740, 390):
            page = browser.new_page(viewport={"width": width, "height": 800})
            page.goto((report[0] / "index.html").as_uri())
            assert page.evaluate(FAULTS) == []


def test_the_diagram_draws_the_results_bars():
    result = compare(pd.DataFrame([[3, 2, 1]] * 6, columns=list("abc")))
    lines = plots.critical_difference(style.WIDTH, result).axes[0].lines
    assert result.groups == [["a", "b"], ["b", "c"]]
    assert [list(line.get_xdata()) for line in lines if line.get_linewidth() > 2] == [[1, 2], [2, 3]]


@pytest.mark.parametrize("slowest", [1.01, 3, 8, 30, 1e4])
def test_the_trade_off_has_ticks_enough_and_labels_apart(slowest):
    points = pd.DataFrame(
        {"time": [1, 1, 1, 1.01, slowest], "score": [0.5, 0.5, 0.5, 0.501, 0.9]},
        [f"method {i}" for i in range(5)],
    )
    with style.house_style():
        figure = plots.labelled_points(style.COLUMN, points, ("time", str), "score", True)
        figure.draw_without_rendering()
    (ax,) = figure.axes
    low, high = ax.get_xlim()
    assert sum(low <= tick <= high for tick in ax.get_xticks()) >= 2
    boxes = [label.get_bbox_patch().get_window_extent() for label in ax.texts]
    assert len(boxes) == 5 and not any(a.overlaps(b) for a, b in combinations(boxes, 2))


def test_an_earlier_report_is_replaced_and_other_files_stay(tmp_path):
    write_report(grid(dataset=["a", "b"], fs="mi", stability=1), tmp_path)
    assert (tmp_path / "figures/stability.pdf").exists()
    mine = [tmp_path / "figures/mine.pdf", tmp_path / "thesis.tex"]
    for path in mine:
        path.write_text("mine")
    with (tmp_path / "report-files.txt").open("a") as manifest:
        manifest.write("thesis.tex\n")
    write_report(ONE_RUN, tmp_path)
    assert list((tmp_path / "figures").iterdir()) == mine[:1] and mine[1].read_text() == "mine"


def test_somebody_elses_results_are_not_overwritten(tmp_path):
    (tmp_path / "results.csv").write_text("mine")
    with pytest.raises(InputError, match="not from an earlier report"):
        write_report(ONE_RUN, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


@pytest.mark.parametrize(
    ("runs", "words"),
    [
        (pd.DataFrame(), "no runs"),
        (ONE_RUN.assign(status="failed", error="out of memory"), "out of memory"),
        (ONE_RUN.drop(columns="balanced_accuracy"), "no finished run has a metric"),
    ],
)
def test_nothing_to_report(runs, words, tmp_path):
    with pytest.raises(InputError, match=words):
        write_report(runs, tmp_path / "report")
    assert not (tmp_path / "report").exists()
