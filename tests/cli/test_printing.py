"""The plan, the table of results and the config, as they reach the terminal."""

from itertools import product
from pathlib import Path
from unittest.mock import Mock

import pytest
import yaml

from fsbench.cli.summary import print_results
from fsbench.record import Record


def test_a_plan_names_each_value_once_within_the_terminal(fsbench, monkeypatch):
    monkeypatch.setenv("COLUMNS", "80")
    text = fsbench("run study=arena dataset=wine,breast_cancer subset.value=1,2 dry_run=true").text
    plan = text[text.index("208 cells:") :]
    assert max(map(len, plan.splitlines())) <= 80
    assert plan.count("consensus") == 1
    assert "  dataset       wine, breast_cancer\n" in plan and "  subset.value  1, 2\n" in plan


def test_a_plan_lists_only_what_is_missing(fsbench):
    fsbench("run dataset=wine fs=anova classifier=none")
    text = fsbench(
        "run dataset=wine,breast_cancer fs=anova,mi fs.n_bins=4,5 classifier=none dry_run=true"
    ).text
    words = " ".join(text.split())
    assert "2 cells: dataset wine fs mi subset power subset.value 0.7 classifier none fs.n_bins 4, 5" in words
    assert "3 cells: dataset breast_cancer fs anova, mi" in words


def printed_results(capsys, metric, task, selectors, sizes=(("arena", "1"), ("arena", "2"))):
    results = {}
    for dataset, fs, classifier, (rule, size) in product("de", range(selectors), "xy", sizes):
        labels = {"dataset": dataset, "fs": f"selector_{fs}", "classifier": classifier}
        cell = Mock(labels=labels | {"subset": rule, "subset.value": size})
        cell.problem.task.name = task
        others = ["fs_runtime_s", "balanced_accuracy_change", "train_time_change", "recovery", "validity"]
        metrics = dict.fromkeys([f"baseline_{metric}", *others], 0.5) | {"n_selected": 12345}
        results[cell] = Record("", metrics=metrics | {metric: 0.25 if dataset == "d" else 0.75})
    print_results(results, metric)
    return capsys.readouterr().out


def test_the_results_of_a_large_sweep_fit_on_a_screen(capsys):
    text = printed_results(capsys, "balanced_accuracy", "binary", 26)
    rows = [line.split() for line in text.splitlines() if line.startswith("selector_")]
    assert len(rows) == 26 and rows[0][:5] == ["selector_0", "12,345", "500", "ms", "0.500"]
    assert max(map(len, text.splitlines())) <= 100
    assert "Means over datasets, sizes, classifiers." in text


def test_a_scorers_errors_are_not_averaged_over_datasets(capsys):
    assert "Means over sizes." in printed_results(capsys, "neg_mean_squared_error", "regression", 10)


def test_a_size_left_to_the_selector_has_no_value(capsys):
    text = printed_results(capsys, "r2", "regression", 1, [("auto", "0"), ("count", "3"), ("count", "4")])
    assert "auto 12,345" in (words := " ".join(text.split())) and "count 3 12,345" in words


@pytest.mark.parametrize("flag", ["--cfg job", "-c all --resolve", "--help", "--info config"])
def test_no_view_of_the_config_shows_a_password(fsbench, flag):
    Path("my_conf/study").mkdir(parents=True)
    Path("my_conf/study/mine.yaml").write_text("# @package _global_\nscheduler: tcp://bo:hunter2@dask\n")
    outcome = fsbench(f"run {flag} -cd my_conf study=mine tracking.uri=postgresql://ann:hunter2@db/runs")
    assert outcome.status == 0
    assert "postgresql://ann:***@db/runs" in outcome.text and "hunter2" not in outcome.text


def test_the_config_shown_is_the_one_that_would_run(fsbench):
    line = "run --cfg job dataset=file 'dataset.target=Größe (cm)' classifier=logistic,knn classifier.C=2"
    text = fsbench(line).text
    config = yaml.safe_load(text)
    assert text.startswith("# The first of 2 combinations")
    assert (config["dataset"]["target"], config["classifier"]["C"]) == ("Größe (cm)", 2)
    assert yaml.safe_load(fsbench(f"{line} -p classifier").text) == config["classifier"]
