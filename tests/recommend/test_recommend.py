import json
import subprocess
import sys
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import stored

from fsbench.datasets import Dataset, straight_line
from fsbench.evaluation.problem import Problem
from fsbench.methods import build_classifier, build_selector, builtin
from fsbench.recommend import recommend
from fsbench.recommend.copies import are_copies
from fsbench.recommend.nested import _inner_folds
from fsbench.recommend.scorer import FoldScorer
from fsbench.recommend.search import Budget, Trial, choose, search
from fsbench.recommend.space import Candidate, Space
from fsbench.selectors.base import Selector


@pytest.fixture
def space():
    selectors = {name: build_selector(name, builtin("fs", name), 0) for name in ("mrmr", "anova")}
    return Space(selectors, {"lda": build_classifier("lda", builtin("classifier", "lda"), 0)}, 122)


def test_the_choice_is_the_smallest_within_one_standard_error():
    scores = {50: [0.8, 1.0], 10: [0.81, 0.81], 2: [0.79, 0.79], 1: []}
    trials = [Trial(Candidate("fs", (), size, "lda"), {}, each, 0) for size, each in scores.items()]
    assert choose(trials).candidate.size == 10


def test_a_resumed_search_equals_an_uninterrupted_one_and_repeats_nothing(space, tmp_path):
    scored = []

    def score(candidate):
        scored.append(candidate)
        if len(scored) == 9 + 16:
            raise KeyboardInterrupt
        return [min(candidate.size, 5) / 5 - 0.01, min(candidate.size, 5) / 5]

    def run(journal):
        return search(space, score, Budget(16, None), 3, journal, lambda share: None)

    whole = run(None)
    with pytest.raises(KeyboardInterrupt):
        run(tmp_path / "journal")
    assert [trial.candidate for trial in run(tmp_path / "journal")] == [trial.candidate for trial in whole]
    assert len(set(scored)) == 16
    assert len(scored) == 16 + 16 + 1
    assert choose(whole).candidate.size == 5


def test_no_ranking_is_computed_twice(space, monkeypatch):
    calls, original = Counter(), Selector.search
    monkeypatch.setattr(
        Selector, "search", lambda self, *rest: calls.update([repr(self)]) or original(self, *rest)
    )
    scorer = FoldScorer(Problem(straight_line(seed=0), "scaled", 3, 0, 0).fold(0), space)
    search(space, lambda each: [scorer.accuracy(each), 0.5], Budget(20, None), 0, None, lambda share: None)
    assert len(calls) >= 2
    assert set(calls.values()) == {1}


def test_affine_copies_are_found_and_near_copies_are_not():
    x, other = np.random.default_rng(0).normal(size=(2, 50))
    X = np.column_stack([x, other, 3 - 2.54 * x, x + 0.01 * other, x**3, other])
    assert list(np.flatnonzero(are_copies(X, np.zeros(6, dtype=bool)))) == [2, 5]


def test_groups_and_held_out_rows_stay_out_of_inner_folds():
    groups = np.arange(120) // 6
    dataset = Dataset("t", pd.DataFrame({"a": np.arange(120.0)}), pd.Series(groups % 2), groups)
    problem = Problem(dataset, "scaled", 4, 0, 0)
    inner = _inner_folds(problem, 1)
    assert (np.flatnonzero(inner == -1) == problem.folds.tests[1]).all()
    assert pd.Series(inner).groupby(groups).nunique().max() == 1


def test_a_tall_table_is_thinned_for_the_search_but_a_rare_class_is_not():
    y = np.r_[np.zeros(50_000, dtype=int), np.ones(30, dtype=int)]
    problem = Problem(
        Dataset("t", pd.DataFrame({"a": np.arange(len(y)) * 1.0}), pd.Series(y)), "scaled", 5, 0, 0
    )
    seen = np.bincount(y[_inner_folds(problem, 5) >= 0])
    assert (seen[0], seen[1]) == (pytest.approx(10_000, rel=0.05), 30)


def test_on_noise_nothing_beats_chance():
    rng = np.random.default_rng(0)
    result = recommend(rng.normal(size=(60, 200)), np.arange(60) % 2, fs=["mrmr", "anova"], trials=10)
    assert result.choice.mean > result.balanced_accuracy
    assert result.verdict[0].startswith("Nothing beats chance")


def test_the_command_gives_columns_and_a_model_that_predicts_from_raw_rows(fsbench):
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(240, 6)).round(2)).add_prefix("noise ")
    table.insert(0, "id", [f"row{i}" for i in range(240)])
    table["colour"], table["count"] = rng.choice(["red", "green", "blue"], 240), rng.integers(0, 20, 240)
    table["kind"] = np.where(table["count"] + 12 * (table["colour"] == "green") > 14, "big", "small")
    table.loc[::40, ["colour", "noise 0"]] = None
    table.to_csv("table.csv", index=False)
    outcome = fsbench(
        "recommend dataset=file dataset.path=table.csv fs=mrmr,jmi fs.n_bins=6 trials=10 folds=3"
    )
    assert outcome.status == 0
    answer = json.loads(Path("recommendation/recommendation.json").read_text())
    assert {"colour", "count"} <= set(answer["features"])
    assert len(answer["features"]) == answer["n_features"] < 5
    assert answer["fs_options"] == {}
    assert Counter(run.data.tags["fsbench.kind"] for run in stored()) == {"trial": 10, "recommendation": 1}
    assert "no benchmark runs" in fsbench("report").text

    load = outcome.text[outcome.text.index("mlflow.pyfunc") :].splitlines()[0]
    script = (
        "import sys; sys.modules['fsbench'] = None\n"
        f"import mlflow, pandas; t = pandas.read_csv('table.csv'); model = {load}\n"
        "print((model.predict(t.drop(columns='kind')) == t.kind).mean())"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.9
