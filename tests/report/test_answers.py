"""What the report says, and which runs it says it of."""

import re

import numpy as np
import pandas as pd
import pytest
from analysis.simulated_runs import accuracy_runs, failing, grid, recovery_runs, scored_runs

from fsbench.errors import InputError
from fsbench.report.document import exhibits
from fsbench.report.outline import outline

ESSENTIAL = ["dataset", "fs", "classifier", "subset.value", "balanced_accuracy", "baseline_balanced_accuracy"]


def page_of(runs, **options):
    page = outline(runs, "title", 0.05, **options)
    assert 1 <= len(page.answer) <= 5 and not any(
        re.search(r"\. [A-Z]|\bnan\b", text) for text in page.answer
    )
    return page


def answer_of(runs, **options):
    return " ".join(page_of(runs, **options).answer)


def titles(page):
    return [section.title for section in page.sections]


def table(page, name):
    (found,) = [item for item in exhibits(page.sections) if item.name == name and hasattr(item, "cells")]
    return found


def cells(page, name):
    return table(page, name).cells.pipe(lambda own: own.set_index(own.columns[0]))


def scores(values, datasets, column="balanced_accuracy"):
    return grid(dataset=range(datasets), fs=list(values)).assign(
        **{column: lambda runs: runs["fs"].map(values)}
    )


def test_four_runs_on_one_dataset():
    page = page_of(accuracy_runs(1, {"gini": 0, "mrmr": 0.1}, powers=[0.7]))
    assert re.search("best of 4 combinations is mRMR.*a clear difference", page.answer[0])
    assert "mRMR ranks first; the lead over Gini is clear" in page.answer[1]
    assert not {"Leaderboard", "How many features", "What to use", "Options"} & set(titles(page))


def test_no_claim_without_a_difference_or_enough_datasets():
    same = accuracy_runs(9)[ESSENTIAL].assign(balanced_accuracy=0.5, baseline_balanced_accuracy=0.5)
    assert "No selector is clearly better or worse" in answer_of(same) and "is clear." not in answer_of(same)
    few = answer_of(accuracy_runs(3)[ESSENTIAL])
    assert "needs at least 8 datasets" in few and "clear" not in few


def test_a_test_that_cannot_reject_says_how_many_datasets_it_needs():
    def answer(datasets):
        values = dict.fromkeys("abcde", 0.8) | {"loser": 0.5}
        return answer_of(scores(values, datasets).assign(baseline_balanced_accuracy=0.8))

    assert (
        "A test against keeping all features needs at least 8 datasets; loser did worse on all 5."
        in answer(5)
    )
    assert "loser is clearly worse" in answer(8)


def test_the_answer_says_which_leads_are_shown_and_which_are_not():
    runs = grid(dataset=range(20), fs=["a", "b", "c"])
    runs["balanced_accuracy"] = [0.9, 0.8, 0.1] * 11 + [0.8, 0.9, 0.1] * 9
    assert "The lead over c is clear, but over b it could be chance." in answer_of(runs)


def test_random_picks_in_the_lead_are_not_hidden():
    assert "picking at random does at least as well" in answer_of(
        scores({"a": 0.6, "b": 0.5, "random": 0.9}, 3)
    )


def test_mixed_tasks_are_ranked_together_and_averaged_apart():
    runs = scored_runs(["binary"] * 4 + ["regression"] * 4, {"good": 0.2, "poor": -0.2}, sizes=[0.5, 0.7])
    page = page_of(runs, metric={"binary": "log_loss", "regression": "rmse"})
    assert page.answer[0] == "On 8 datasets, good ranks first of 2 selectors, judged by log loss or RMSE."
    assert "good is clearly better than keeping all features, and poor is clearly worse" in page.answer[2]
    assert list(cells(page, "selectors-ranking")) == ["Mean rank", "W/T/L", "p"]
    assert re.fullmatch(r"\+(19|20)\.\d%", cells(page, "gain-by-size-rmse").loc["good", "m^0.5"])
    assert re.fullmatch(r"\+0\.(09|10)\d", cells(page, "gain-by-size-log_loss").loc["good", "m^0.5"])


def test_errors_of_different_scales_are_compared_as_shares():
    answer = answer_of(scored_runs(["regression"] * 3, {"good": 0.2, "poor": 0}), metric="rmse")
    assert re.search(
        r"good ranks first .* its RMSE is on average (19|20)\.\d% better than with all features", answer
    )


def test_a_missing_baseline_costs_the_selectors_no_dataset():
    runs = scored_runs(["binary"] * 9, {"good": 0.2, "poor": -0.2})
    runs.loc[runs["dataset"] == "binary0", runs.filter(like="baseline").columns] = np.nan
    answer = answer_of(runs)
    assert answer.startswith("On 9 datasets, good ranks first")
    assert "good is clearly better than keeping all features (which could be scored on 8 datasets)" in answer
    assert "all features" not in answer_of(runs.query("dataset == 'binary0'"))


def test_old_and_new_scores_are_never_pooled():
    new = scores({"a": 0.6, "b": 0.5}, 2).assign(protocol_version=2)
    page = page_of(pd.concat([scores({"a": 0.1, "b": 0.9}, 3).assign(protocol_version=1), new]))
    assert (
        "On 2 datasets, a ranks first of 2 selectors: its mean balanced accuracy is 0.600" in page.answer[0]
    )
    assert "part 2 (scores of protocol version 1)" in page.answer[-1]


def test_an_edited_selector_is_not_averaged_with_its_former_self():
    runs = scored_runs(["binary"] * 2, {"mine": 0.1, "mrmr": 0, "gini": 0})
    runs.loc[runs.eval("fs == 'mine' and dataset == 'binary1'"), ["fs_version", "time_ms"]] = ["b", 1]
    page = page_of(runs, control="mine")
    assert page.answer[1].startswith("mine v2 ") and "On binary1" in page.answer[0]
    assert any("mine was edited between runs" in str(block) for block in page.sections[-1].blocks)


def test_the_control_is_corrected_over_its_own_comparisons_only():
    runs = scores({"mine": 0.9, "a": 0.8, "b": 0.7, "c": 0.95}, 7)
    page = page_of(runs, control="mine", names={"mine": "Ours"})
    assert page.answer[1] == "Ours clearly beats a and b; it clearly loses to c."
    assert cells(page, "control").loc["a"].tolist() == ["7/0/0", "+0.100", "+0.100", "0.047*"]  # 3 × 2 / 2^7
    assert "needs at least 7 datasets" in answer_of(runs.query("dataset < 6"), control="mine")


@pytest.mark.parametrize(
    ("options", "words"),
    [({"control": "mrnr"}, "Did you mean mrmr"), ({"names": {"mine": "mRMR"}}, "taken for another")],
)
def test_bad_options(options, words):
    with pytest.raises(InputError, match=words):
        page_of(scores({"mine": 0.5, "mrmr": 0.5}, 1), **options)


def test_an_option_tried_on_some_datasets_gets_a_curve_and_leaves_the_ranking_alone():
    runs = recovery_runs(selectors=["gini", "mi", "mine"]).drop(columns="fs_runtime_s")
    runs["fs.alpha"] = np.where(runs["fs"] == "mine", 1, np.nan)
    some = runs.query("fs == 'mine' and dataset != 'shape0'")
    page = page_of(pd.concat([runs, *(some.assign(**{"fs.alpha": a, "recovery": 1.0}) for a in (0, 4))]))
    assert cells(page, "recovery-by-dataset").equals(cells(page_of(runs), "recovery-by-dataset"))
    assert cells(page, "options-mine").index.tolist() == ["alpha=0", "alpha=4"]
    (chart,) = [item for item in exhibits(page.sections) if item.name == "option-mine-alpha"]
    expected = {0: 1, 1: pytest.approx(some["recovery"].mean()), 4: 1}
    assert dict(chart.draw(3.3).axes[0].lines[0].get_xydata()) == expected


def test_the_ranked_variant_is_the_default_and_not_the_luckiest():
    runs = grid(dataset=["d", "e"], fs="relieff", fs__k=[3, 5, 9])
    answer = answer_of(runs.assign(r2=[0.9, 0.5, 0.7] * 2, fs_default=["false", "true", "false"] * 2))
    assert "mean R² is 0.500" in answer and "ReliefF is ranked with k=5" in answer


def test_further_seeds_for_some_selectors_get_a_whole_heading():
    wide = scores(dict.fromkeys(["cfs", "gini", "mi", "su"], 0.5), 2).assign(seed=0)
    page = page_of(pd.concat([wide, wide.query("fs in ['cfs', 'gini']").assign(seed=1)]))
    assert "Part 2: CFS and Gini with their further runs" in titles(page)


def test_the_arena_opens_with_its_leaderboard():
    tasks = ["binary", "multiclass", "regression"] * 2
    page = page_of(
        scored_runs(tasks, {"good": 0.1, "fair": 0.01, "random": -0.01}, ["a", "b"], [1, 2], "arena")
    )
    assert page.answer[0].startswith("On 6 datasets, good wins most often of 2 selectors")
    board = cells(page, "leaderboard")
    assert list(board) == ["Elo", "95% interval", "Validity", "Stability", "Median time"]
    assert board.loc["Random", "Elo"] == "1000" and "All features" in board.index
    assert list(cells(page, "leaderboard-by-task")) == ["Binary", "Multiclass", "Regression"]
    assert [len(cells(page, f"leaderboard-by-{view}").columns) for view in ("model", "size")] == [2, 2]


def timed(seconds, rng, datasets=1):
    """Each selector's folds share a shift of up to a tenth, as on a real machine."""
    runs = scores(dict.fromkeys(seconds, 0.5), datasets).assign(machine="here")
    shifts = runs["fs"].map(seconds).to_numpy() * rng.uniform(1, 1.1, len(runs))
    folds = shifts[:, None] * rng.uniform(1, 1.02, (len(runs), 10))
    return runs.assign(fs_runtime_s=np.median(folds, axis=1), fold_fs_runtime_s=folds.tolist())


@pytest.mark.parametrize("datasets", [1, 9])
def test_times_are_tested_and_a_tie_is_called_a_tie(datasets):
    rng = np.random.default_rng(0)
    for _ in range(2):
        assert "The selectors tie on time" in answer_of(timed({"a": 1, "b": 1.1}, rng, datasets))
        answer = answer_of(timed({"a": 1, "b": 1.1, "c": 9}, rng, datasets))
        assert re.search(r"(a and b|b and a) tie as the quickest .*, and c is the slowest", answer)


def test_a_selector_in_the_middle_is_neither_quickest_nor_slowest():
    answer = answer_of(timed({"a": 1, "b": 1.7, "c": 3}, np.random.default_rng(0)))
    assert "a is clearly quicker than c" in answer and "est" not in answer.partition("One selection")[2]


def test_times_without_a_test_or_from_another_machine_get_no_verdict():
    runs = timed({"mine": 1, "theirs": 9}, np.random.default_rng(0))
    assert "no selector is clearly quicker than another" in answer_of(runs.drop(columns="fold_fs_runtime_s"))
    page = page_of(runs.assign(machine=["here", "there"], imported=[False, True]))
    assert "on different machines, so none is called quickest" in page.answer[-1]
    assert cells(page, "selection-time")["Time"].str.endswith("†").to_dict() == {
        "mine": False,
        "theirs": True,
    }


def test_times_are_not_compared_when_each_selector_met_each_machine_on_other_data():
    runs = timed({"a": 1, "b": 9}, np.random.default_rng(0), 8)
    answer = answer_of(runs.assign(machine=["here", "there", "there", "here"] * 4))
    assert "none is called quickest" in answer


def test_the_trade_off_has_a_sentence():
    page = page_of(scored_runs(["binary"] * 2, {"quick": 0, "good": 0.2}, folds=10))
    (section,) = [section for section in page.sections if section.title == "Selection time"]
    assert re.search(
        r"good, the best choice is quick: it is (4|3\.9|4\.1) times as quick and scores 0\.0\d\d worse",
        section.findings[1],
    )


def test_training_time_is_tested_too():
    runs = grid(dataset=range(6), fs=["a", "random"], classifier=["knn", "lda"]).assign(
        baseline_train_time_s=1
    )
    runs["train_time_s"] = [1.1, 0.5, 0.1, 0.1] * 6
    answer = answer_of(runs.assign(train_time_change=1 - runs["train_time_s"]))
    assert "cuts the training time of LDA by 50%, and makes no clear difference to" in answer


def test_a_papers_table_has_deviations_the_best_in_bold_and_mean_ranks():
    runs = grid(dataset=["d10", "d9"], fs=["mine", "mrmr"], classifier="svm", subset="count", subset__value=5)
    runs = runs.assign(
        fold_rmse=[[1, 3], [3, 5], [900, 1100], [700, 700]], rmse=[2, 4, 1000, 700], task="regression"
    )
    found = table(page_of(runs), "scores-svm-5")
    assert found.cells.to_numpy().tolist() == [
        ["d9", "1000 ± 141", "700 ± 0"],
        ["d10", "2.000 ± 1.414", "4.000 ± 1.414"],
        ["Mean rank", "1.50", "1.50"],
    ]
    assert found.bold[:, 1:].tolist() == [[False, True], [True, False], [True, True]]
    assert found.caption.startswith("RMSE of SVM with 5 features: mean ± standard deviation over folds.")


def test_each_dataset_names_the_chosen_columns():
    page = page_of(scored_runs(["binary"] * 2, {"mine": 0, "random": 0}, sizes=[0.3, 0.5, 0.7]))
    assert cells(page, "dataset-binary1-columns").to_dict() == {
        "Columns": {"mine": "100%: x0, x1, x2; 67%: x4; 33%: x5"}
    }
    (chart,) = [item for item in exhibits(page.sections) if item.name == "dataset-binary1"]
    (ax,) = chart.draw(3.3).axes
    assert ax.get_xticks().tolist() == [2, 4, 8] and len(ax.collections) == 1


def test_failures_are_counted_and_a_flattered_leader_is_named():
    runs = grid(dataset=list("abcd"), fs=["fragile", "steady"], seed=range(4), status="finished", error="")
    runs["balanced_accuracy"] = runs["fs"].map({"fragile": 0.9, "steady": 0.8})
    answer = answer_of(failing(runs, "fs == 'fragile' and seed == 0", "timed_out"))
    assert "fragile ranks first" in answer and "if failed runs count as last, steady ranks first" in answer
    assert "Of 32 runs, 4 timed out (with fragile)" in answer


def test_a_metric_that_few_runs_have():
    runs = grid(dataset=["u", "v"], fs=["random", "z"], balanced_accuracy=0.5)
    assert "with Random takes 1 s" in answer_of(runs.assign(fs_runtime_s=[1, None, None, 2]))


def test_settings_are_parts_and_noise_is_curves():
    accuracy = accuracy_runs(2)[ESSENTIAL].query("classifier == 'knn' and `subset.value` == 0.5")
    recovery = recovery_runs(labels=[0, 0.2]).drop(columns="fs_runtime_s")
    found = titles(page_of(pd.concat([accuracy.assign(folds=5), accuracy.assign(folds=10), recovery])))
    assert found[:2] == ["Recovery", "Label noise"]
    assert [title for title in found if title.startswith("Part")] == ["Part 2: 10 folds", "Part 3: 5 folds"]


def test_sizes_by_different_rules_are_parts_that_the_answer_names():
    sizes = {"count": 1, "fraction": 0.5, "auto": 0}
    runs = scored_runs(["binary"], {"mine": 0}, sizes=[0.5])
    page = page_of(pd.concat(runs.assign(subset=rule, **{"subset.value": sizes[rule]}) for rule in sizes))
    assert page.answer[-1] == (
        "The above covers only part 1 (1 feature); runs that cannot be averaged with it are in "
        "part 2 (50% of the features) and part 3 (as many features as the selector chooses)."
    )
    assert "asked for" not in table(page, "part3-dataset-binary0-columns").caption


def test_a_size_that_one_selector_has_alone_gets_no_leaderboard():
    runs = grid(dataset=range(5), fs=list("abc"), subset="count", subset__value=[1, 2], recovery=0.5)
    page = page_of(runs.query("fs == 'a' or `subset.value` == 1"))
    assert list(cells(page, "leaderboard-by-size")) == ["1"]


def test_a_failure_on_one_dataset_does_not_make_times_foreign():
    runs = scored_runs(["binary"] * 2, {"a": 0.1, "b": 0, "c": 0}, sizes=[1], subset="arena")
    page = page_of(failing(runs, "fs == 'c' and dataset == 'binary0'"))
    assert not cells(page, "leaderboard")["Median time"].str.contains("†").any()


def test_noise_without_a_clean_counterpart_is_a_part_of_its_own():
    clean = scores({"mi": 0.9}, 1)
    assert "Part 2: 20% label noise" in titles(
        page_of(pd.concat([clean, clean.assign(dataset="other", **{"noise.labels": 0.2})]))
    )
