import csv
import re

import pandas as pd
import pytest
from analysis.simulated_runs import accuracy_runs, failing, grid, recovery_runs

from fsbench.analysis import compare, write_report
from fsbench.errors import InputError
from fsbench.report import diagrams
from fsbench.report.outline import outline

ESSENTIAL = ["dataset", "fs", "classifier", "subset.value", "balanced_accuracy", "baseline_balanced_accuracy"]
ONE_RUN = grid(dataset="d", fs="mi", balanced_accuracy=0.9)


def report_of(runs):
    return outline(runs, "title", 0.05)


def answer_of(runs):
    return " ".join(report_of(runs).answer)


def titles(part):
    return [section.title for section in part.sections]


def test_a_full_study(tmp_path):
    runs = accuracy_runs(10, {"gini": 0, "mrmr": 0.08, "random": -0.08})
    answer = write_report(runs, tmp_path)
    assert "mrmr ranks first of 2 selectors" in answer[0]
    assert "mrmr is significantly more accurate, and random is significantly less accurate" in answer[1]
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert not re.search(r"\bnan\b|(src|href)=\"(?!data:|#)", re.sub('base64,[^"]*', "", page))
    named = re.findall(r'class="file">([^<]+)', page)
    assert len(set(named)) == len(named) and all((tmp_path / name).stat().st_size for name in named)
    expected = ["accuracy-binary-critical-difference", "growth-exponents", "pareto-front", "stability"]
    assert {f"figures/{name}.pdf" for name in expected} <= set(named)


def test_four_runs_on_one_dataset():
    report = report_of(accuracy_runs(1, {"gini": 0, "mrmr": 0.1}, powers=[0.7]))
    assert re.search("most accurate of 4 combinations is mrmr.*is significant", report.answer[0])
    assert titles(report.parts[0]) == [
        "Accuracy",
        "Selection time",
        "Time saved",
        "Accuracy against time",
        "Stability",
    ]


def test_no_claim_without_a_difference_or_enough_datasets():
    same = accuracy_runs(6)[ESSENTIAL].assign(balanced_accuracy=0.5, baseline_balanced_accuracy=0.5)
    assert "significant" not in answer_of(same)
    few = answer_of(accuracy_runs(3)[ESSENTIAL])
    assert "estimate only" in few and "significant" not in few


def test_the_most_accurate_and_fastest_leads_on_both():
    runs = grid(dataset=list("uvwxyz"), fs=["b", "a"]).assign(
        balanced_accuracy=[0.5, 0.9] * 6, fs_runtime_s=[2, 1] * 6
    )
    report = report_of(runs)
    assert "a ranks first" in report.answer[0] and "with a, the quickest" in report.answer[1]
    assert report.parts[0].sections[1].blocks[1].cells["Mean rank"].tolist() == ["1.00", "2.00"]


def test_the_answer_says_which_leads_are_shown_and_which_are_not():
    runs = grid(dataset=range(20), fs=["a", "b", "c"], balanced_accuracy=0.1)
    runs["balanced_accuracy"] = [0.9, 0.8, 0.1] * 11 + [0.8, 0.9, 0.1] * 9
    assert "The lead over c is significant. The lead over b could be chance." in answer_of(runs)


def test_the_answer_gives_the_training_time_saved_without_random_picks():
    runs = grid(dataset="d", fs=["a", "random"], classifier=["knn", "lda"])
    answer = answer_of(runs.assign(train_time_change=[-0.2, 0.5, 0.9, 0.9]))
    assert "takes 50% less time with lda and 20% more time with knn" in answer


def test_random_picks_in_the_lead_are_not_hidden():
    runs = grid(dataset=list("uvw"), fs=["a", "b", "random"]).assign(balanced_accuracy=[0.6, 0.5, 0.9] * 3)
    assert "Random picks do at least as well" in answer_of(runs)


def test_a_metric_that_few_runs_have():
    runs = grid(dataset=["u", "v"], fs=["random", "z"], balanced_accuracy=0.5)
    assert "1 s with random" in answer_of(runs.assign(fs_runtime_s=[1, None, None, 2]))


def test_the_diagram_draws_the_results_bars():
    result = compare(pd.DataFrame([[3, 2, 1]] * 6, columns=list("abc")))
    lines = diagrams.critical_difference(result).axes[0].lines
    assert result.groups == [["a", "b"], ["b", "c"]]
    assert [list(line.get_xdata()) for line in lines if line.get_linewidth() > 2] == [[1, 2], [2, 3]]


@pytest.mark.parametrize("slowest", [1.01, 1.5, 3, 8, 500])
def test_a_time_axis_has_ticks_enough_to_be_read(slowest):
    points = grid(classifier="lda", fs=["a", "b"], balanced_accuracy_gain=0, on_front=True)
    (ax,) = diagrams.pareto(points.assign(relative_time=[1, slowest])).axes
    low, high = ax.get_xlim()
    assert sum(low <= tick <= high for tick in ax.get_xticks()) >= 3


def test_failures_are_counted_and_a_flattered_leader_is_named():
    runs = grid(dataset=list("abcd"), fs=["fragile", "steady"], seed=range(4), status="finished", error="")
    runs["balanced_accuracy"] = runs["fs"].map({"fragile": 0.9, "steady": 0.8})
    answer = answer_of(failing(runs, "fs == 'fragile' and seed == 0", "timed_out"))
    assert "fragile ranks first" in answer and "instead of being left out, steady ranks first" in answer
    assert "Of 32 runs, 4 timed out (with fragile)" in answer


def test_settings_are_parts_and_noise_is_curves():
    accuracy = accuracy_runs(2)[ESSENTIAL].query("classifier == 'knn' and `subset.value` == 0.5")
    recovery = recovery_runs(labels=[0, 0.2]).drop(columns="fs_runtime_s")
    report = report_of(pd.concat([accuracy.assign(folds=5), accuracy.assign(folds=10), recovery]))
    assert [part.title for part in report.parts][1:] == ["10 folds", "5 folds"]
    assert titles(report.parts[0]) == ["Recovery", "Complexity groups", "Label noise"]


def test_noise_without_a_clean_counterpart_is_a_part_of_its_own():
    runs = pd.concat([ONE_RUN, ONE_RUN.assign(dataset="other", **{"noise.labels": 0.2})])
    assert [part.title for part in report_of(runs).parts] == ["all runs", "20% label noise"]


def test_names_stay_text_and_the_csv_reads_back(tmp_path):
    names = ["<b>&_%", "=1+1", r"$\frac$", "[x]"]
    runs = accuracy_runs(["=1+1"], dict.fromkeys(names, 0), ["knn"], [0.5]).assign(**{"@note": "-1"})
    runs = runs.drop(columns=["train_time_s", "train_time_change"])
    answer = write_report(runs, tmp_path, title="<script>")
    page = (tmp_path / "index.html").read_text(encoding="utf-8")
    assert "&lt;b&gt;&amp;_%" in page and "<b>" not in page and "<script>" not in page
    latex = (tmp_path / "tables/accuracy.tex").read_text(encoding="utf-8")
    assert all(
        text in latex for text in [r"\textless{}b\textgreater{}\&\_\%", r"\$\textbackslash frac\$", "{[}x]"]
    )
    with (tmp_path / "results.csv").open(encoding="utf-8", newline="") as file:
        cells = {cell for row in csv.reader(file) for cell in row}
    assert {"'=1+1", "'@note", "-1"} <= cells and not any(cell.startswith(("=", "@")) for cell in cells)
    assert report_of(pd.read_csv(tmp_path / "results.csv")).answer == answer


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
