import numpy as np
import pytest
from problems import fold_rows, make_problem, summary_of
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.datasets import make_classification, make_regression
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import Ridge
from sklearn.metrics import f1_score, make_scorer
from sklearn.model_selection import ShuffleSplit, cross_validate
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from fsbench.classifiers import LDA
from fsbench.errors import InputError
from fsbench.evaluation.metrics import METRICS, recovery, stability
from fsbench.evaluation.scoring import Fit
from fsbench.evaluation.summary import FoldResult, summarise

SCORERS = {
    "log_loss": "neg_log_loss",
    "mcc": "matthews_corrcoef",
    "rmse": "neg_root_mean_squared_error",
    "mae": "neg_mean_absolute_error",
}


def table(n_classes):
    if not n_classes:
        return make_regression(90, 5, noise=50, random_state=0)
    return make_classification(90, 6, n_informative=4, n_classes=n_classes, flip_y=0.2, random_state=0)


def plain_scores(problem, classifier, X, y, scoring):
    pipeline = make_pipeline(StandardScaler(), classifier)
    scores = cross_validate(pipeline, X, y, cv=fold_rows(problem), scoring=scoring, error_score="raise")
    return {name: scores[f"test_{name}"] for name in scoring}


@pytest.mark.parametrize(
    ("n_classes", "classifier", "absent"),
    [
        (2, LDA(), []),
        (2, KNeighborsClassifier(), []),
        (2, SVC(), ["log_loss"]),
        (3, LDA(), []),
        (3, KNeighborsClassifier(), []),
        (0, Ridge(), []),
    ],
)
def test_every_metric_is_scikit_learns(n_classes, classifier, absent):
    X, y = table(n_classes)
    problem = make_problem(X, y, 3)
    summary, names = summary_of(problem, classifier), set(problem.task.metrics) - set(absent)
    assert set(summary.metrics) & set(METRICS) == names
    scorers = SCORERS | ({"roc_auc": "roc_auc_ovr"} if n_classes > 2 else {})
    for name, scores in plain_scores(
        problem, classifier, X, y, {n: scorers.get(n, n) for n in names}
    ).items():
        expected = scores if METRICS[name].larger_is_better else -scores
        assert summary.per_fold[name] == pytest.approx(expected), name
        assert summary.metrics[name] == pytest.approx(expected.mean()), name


def test_probabilities_that_round_to_one_do_not_tie():
    X, y = table(2)
    X[:, 0] = np.where(np.arange(90) == 0, 1 - y, y) * 30 + X[:, 0]
    problem = make_problem(X, y, 3)
    expected = plain_scores(problem, LDA(), X, y, {"roc_auc": "roc_auc"})["roc_auc"]
    assert summary_of(problem, LDA()).per_fold["roc_auc"] == pytest.approx(expected)


def test_scorers_see_the_labels_and_any_splitter_serves():
    X, codes = table(2)
    y = np.array(["no", "yes"])[codes]
    scorers = {"f1_no": make_scorer(f1_score, pos_label="no"), "brier": "neg_brier_score", "auc": "roc_auc"}
    problem = make_problem(X, y, ShuffleSplit(3, test_size=0.3, random_state=1), scorers=scorers)
    found = summary_of(problem, LDA()).per_fold
    expected = plain_scores(problem, LDA(), X, y, {"f1_no": scorers["f1_no"]})
    expected |= plain_scores(problem, LDA(), X, codes, {"brier": "neg_brier_score", "auc": "roc_auc"})
    assert (problem.split, problem.test_train_ratio) == ("custom", pytest.approx(3 / 7))
    for name in scorers:
        assert found[name] == pytest.approx(expected[name])
    with pytest.raises(InputError, match="no metric 'auroc'"):
        make_problem(X, y, scorers={"auroc": "auroc"})


@pytest.mark.parametrize(("labels", "positive"), [(["bad", "good"], 0), (["yes", "no"], 1), ([0, 1], 1)])
def test_the_positive_class_is_1_or_else_the_rarer(labels, positive):
    y = np.repeat(labels, [10, 30])
    assert make_problem(np.arange(40.0)[:, None], y).task.positive == positive


@pytest.mark.parametrize("sizes", [(297, 3), (200, 2, 2, 2), (60, 60, 1)])
def test_a_constant_guess_scores_chance_whatever_the_class_sizes(sizes):
    y = np.repeat(range(len(sizes)), sizes)
    summary = summary_of(make_problem(np.arange(len(y))[:, None] * 1.0, y, 10), DummyClassifier())
    found = summary.metrics
    assert found["balanced_accuracy"] == pytest.approx(1 / len(sizes))
    assert summary.per_fold["balanced_accuracy"] == pytest.approx([1 / len(sizes)] * 10)
    assert (found["roc_auc"], found["mcc"]) == pytest.approx((0.5, 0), abs=0.02)
    assert found["f1_macro"] < 1 / len(sizes)
    shares = np.array(sizes) / len(y)
    assert found["log_loss"] == pytest.approx(-shares @ np.log(shares), abs=0.05)


@pytest.mark.parametrize("classifier", [LDA(), SVC(class_weight="balanced")])
def test_noise_with_a_rare_class_scores_chance(classifier):
    y, rng = np.repeat([0, 1], [97, 3]), np.random.default_rng(0)
    runs = [summary_of(make_problem(rng.normal(size=(100, 3)), y), classifier).metrics for _ in range(12)]
    for name, chance, error in [("balanced_accuracy", 0.5, 0.07), ("roc_auc", 0.5, 0.15), ("mcc", 0, 0.05)]:
        assert np.mean([run[name] for run in runs]) == pytest.approx(chance, abs=error)
    assert np.mean([run["average_precision"] for run in runs]) < 0.12


def test_a_rare_class_counts_as_much_as_any_other():
    problem = make_problem(np.arange(22.0)[:, None], np.repeat([0, 1], [20, 2]), 4)
    recalls = [[1, np.nan], [0.8, 1], [0.6, np.nan], [1, 0]]
    per_fold = problem.scoring.combine([Fit({"balanced_accuracy": np.array(each)}) for each in recalls])
    assert per_fold["balanced_accuracy"].mean() == pytest.approx((0.85 + 0.5) / 2)


@pytest.mark.parametrize("answer", ["yes", "1", 2, -1, 0.5, None, np.nan])
def test_a_prediction_that_is_no_class_is_an_error(answer):
    class Odd(ClassifierMixin, BaseEstimator):
        def fit(self, X, y):
            return self

        def predict(self, X):
            return np.full(len(X), answer)

    with pytest.raises(ValueError, match=f"Odd predicted {answer!r}, which is not one of the class codes"):
        make_problem(*table(2)).fold(0).measure(Odd(), [0])


def test_stability():
    assert stability([[0, 1]] * 3, 3) == 1
    assert stability([[0, 1], [1, 2], [0, 2]], 3) == pytest.approx(-0.5)
    assert stability([[0, 1, 2]] * 3, 3) is None
    assert stability([[]] * 3, 3) is None
    assert stability([[0]], 3) is None


def test_two_copies_of_a_feature_count_once():
    truth = np.array([0, 0, 1, -1, -1])
    assert recovery([0, 1, 3], truth) == {"recovery": 0.5, "n_repeats": 1, "n_irrelevant": 1}


def test_changes_are_positive_when_better_and_never_mix_machines():
    def fit(accuracy, *seconds):
        return Fit({"balanced_accuracy": accuracy}, None, *seconds)

    fast = FoldResult("fast", (0,), 1.0, fit(0.9, 1, 3), fit(0.6, 4, 2))
    slow = FoldResult("slow", (0,), 50.0, fit(0.6, 100, 100), fit(0.6, 100, 100))
    metrics = summarise(make_problem(*table(2)), [fast, slow, slow._replace(machine="slower"), fast]).metrics
    assert metrics["balanced_accuracy_change"] == pytest.approx(0.25)
    assert (metrics["train_time_change"], metrics["predict_time_change"]) == (0.75, -0.5)
    assert metrics["fs_runtime_s"] == 1
