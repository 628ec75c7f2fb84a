import json
import os
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from commands import stored
from scipy import sparse
from sklearn.metrics import roc_auc_score

from fsbench.errors import InputError
from fsbench.recommend import api, recommend
from fsbench.tracking.model import save_model

pytestmark = pytest.mark.filterwarnings("ignore")
QUICK = {"fs": "mrmr", "classifier": "lda", "trials": 6, "workers": 0, "progress": False}


@pytest.fixture
def rng():
    return np.random.default_rng(0)


@pytest.fixture
def one_judge(monkeypatch):
    """Spares the fits of the default classifiers."""
    monkeypatch.setattr(api, "default_candidates", lambda group: ["lda"])


def shop(rng, n=600):
    X = pd.DataFrame(rng.normal(size=(n, 8))).add_prefix("noise ")
    X = X.assign(price=rng.normal(size=n), colour=rng.choice(["red", "green", "<b>blue"], n), shop=1.0)
    X = X.assign(cents=100 * X["price"], tag=X["price"] + rng.normal(size=n) / 10)
    X.insert(0, "order_id", [f"order{number}" for number in range(n)])
    return X, np.where(X["price"] + 2 * (X["colour"] == "green") + rng.normal(size=n) / 3 > 1, "big", "small")


def test_every_column_gets_a_reason(rng, one_judge, tmp_path):
    X, y = shop(rng)
    result = recommend(X.rename(columns={"noise 0": "=1+1"}), y, keep="noise 3", **QUICK)
    table = result.columns.set_index("column")
    assert len(table) == X.shape[1]
    assert result.features[0] == "noise 3"
    assert sorted(result.features[1:]) in (["colour", "price"], ["colour", "tag"])
    (kept,) = {"price", "tag"} & set(result.features)
    assert table["reason"][["order_id", "shop", "cents", "noise 1"]].tolist() == [
        "identifier",
        "constant",
        f"redundant with {kept}",
        "no evidence of signal",
    ]
    assert "cents" in table["interchangeable_with"][kept]
    assert table["importance"][["colour", kept]].min() > 0.1 > table["importance"]["noise 3"]
    assert (result.metric, result.beats_chance, table["frequency"]["colour"]) == ("roc_auc", True, 1)
    assert result.interval[0] < result.balanced_accuracy < result.interval[1]
    assert "Keep 3 of 13" in result._repr_html_()
    assert result.plot().axes[0].get_ylabel() == "ROC AUC"
    assert result.plot()._repr_png_().startswith(b"\x89PNG")
    result.save(tmp_path)
    assert "'=1+1" in (tmp_path / "columns.csv").read_text()
    assert f"redundant with {kept}" in (tmp_path / "index.html").read_text()


def test_a_leak_comes_first(rng, one_judge):
    X, y = shop(rng, 200)
    result = recommend(X.assign(refund=(y == "big") * 1), y, **QUICK)
    assert result.verdict[0].startswith("Likely leak: column 'refund'")
    assert (result.columns["column"][0], result.score) == ("refund", 1)


def test_on_noise_nothing_is_recommended(rng, one_judge):
    X = rng.normal(size=(60, 200))
    result = recommend(X, np.arange(60) % 2, **QUICK)
    assert result.verdict[0].startswith("Nothing beats chance")
    assert (result.features, result.fs, result.beats_chance) == ([], "none", False)
    assert len(set(result.model.predict(X))) == 1


def test_a_market_index_beats_no_chance_and_the_date_is_no_column(rng, one_judge):
    index = rng.normal(size=1560).cumsum()
    X = pd.DataFrame(
        {"date": pd.date_range("2018", periods=1560), "close": index, "volume": rng.random(1560)}
    )
    result = recommend(X[:-60], index[60:] > index[:-60], **QUICK)
    assert (result.problem.split, result.features, result.names) == ("time", [], ["close", "volume"])


def test_a_weak_signal_in_a_rare_class_is_found(rng, one_judge):
    X, y = rng.normal(size=(1500, 10)), rng.random(1500) < 0.06
    X[:, 0] += 0.87 * y
    result = recommend(X, y, **QUICK)
    assert (result.beats_chance, result.features[0]) == (True, "0")
    assert result.score == pytest.approx(0.73, abs=0.06)


def test_a_weak_model_is_called_weak_rather_than_the_table_noise(rng):
    X = rng.normal(size=(300, 4))
    result = recommend(X, X[:, 0] * X[:, 1] > 0, **QUICK | {"trials": 2})
    assert result.beats_chance
    assert "lda is far weaker here than boosting" in result.verdict[-1]


def test_few_rows_never_read_as_lossless(rng, one_judge):
    X, y = rng.normal(size=(40, 12)), np.arange(40) % 2
    result = recommend(X + 2 * y[:, None], y, **QUICK)
    assert "too uncertain to tell" in " ".join(result.verdict)
    assert result.n_features >= 6


def test_regression_on_a_sparse_table_by_a_scorer(rng, one_judge):
    X = sparse.random_array((300, 20), density=0.3, format="csr", rng=0)
    y = X[:, [2, 7]] @ np.array([500, -300]) + rng.normal(size=300)
    result = recommend(X, y, metric="neg_median_absolute_error", **QUICK | {"classifier": "linear"})
    assert (sorted(result.features), result.balanced_accuracy) == (["2", "7"], None)
    assert result.metrics["r2"] > 0.99
    assert np.abs(result.model.predict(X) - y).mean() < 2


def test_a_selector_that_hangs_crashes_or_raises_is_dropped_and_named(rng, one_judge):
    faulty = {
        "hangs": lambda X, y: time.sleep(1000),
        "exits": lambda X, y: os._exit(3),
        "raises": lambda X, y: 1 / 0,
    }
    options = {"fs": faulty | {"mrmr": "mrmr"}, "workers": 1, "time_limit": 2}
    result = recommend(*shop(rng), **QUICK | options)
    assert result.fs == "mrmr"
    assert [failure.split()[0] for failure in result.failures] == ["fs=hangs", "fs=exits", "fs=raises"]
    assert all(why in " ".join(result.failures) for why in ("time_limit", "exit code 3", "ZeroDivisionError"))


def test_a_timeout_ends_the_search_and_names_what_was_not_tried(rng, one_judge):
    result = recommend(*shop(rng, 100), **QUICK | {"fs": lambda X, y: X[0], "trials": None, "timeout": 1e-3})
    assert (result.fs, len(result.final.trials)) == ("all", 1)
    assert "budget ran out" in result.notes[0]
    assert recommend(*shop(rng, 100), **QUICK | {"fs": lambda X, y: X[0], "timeout": 1000}).failures == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"keep": ["prize"]}, "Did you mean 'price'"),
        ({"keep": [0]}, "left out as identifier"),
        ({"metric": "rmse"}, "not for a binary task"),
        ({"metric": "log_loss", "classifier": "svm"}, "needs predict_proba"),
        ({"max_loss": -1}, "max_loss=-1"),
        ({"classifier": "multinomial_nb"}, "preprocess=binned"),
    ],
)
def test_what_cannot_work_is_refused(rng, options, message):
    with pytest.raises(InputError, match=message):
        recommend(*shop(rng, 60), **QUICK | options)


def test_the_command_gives_a_page_and_models_predict_raw_rows_without_fsbench(fsbench, rng, one_judge):
    X, y = shop(rng, 240)
    X.loc[::40, ["colour", "price", "cents", "tag"]] = None
    X.assign(size=y).to_csv("table.csv", index=False)
    line = "recommend dataset=file dataset.path=table.csv fs=mrmr,jmi fs.n_bins=6 classifier=lda trials=7"
    outcome = fsbench(f"{line} keep=[colour] workers=0")
    assert outcome.status == 0
    answer = json.loads(Path("recommendation/recommendation.json").read_text())
    assert (answer["features"][0], answer["fs_options"]) == ("colour", {})
    assert answer["roc_auc"] == answer["score"] > 0.9
    assert Counter(run.data.tags["fsbench.kind"] for run in stored()) == {"trial": 7, "recommendation": 1}
    assert "no benchmark runs" in fsbench("report").text

    for name in ("linear", "boosting"):
        model = recommend(X, y, **QUICK | {"classifier": name, "trials": 1, "folds": 2}).model
        assert roc_auc_score(y, model.predict_proba(X)[:, 1]) > 0.9
        save_model(model, Path(name), [])
    load = outcome.text[outcome.text.index("mlflow.pyfunc") :].splitlines()[0]
    script = (
        "import sys; sys.modules['fsbench'] = None\n"
        "import mlflow, pandas; table = pandas.read_csv('table.csv'); y = table.pop('size')\n"
        f"models = [{load}, *map(mlflow.pyfunc.load_model, ['linear', 'boosting'])]\n"
        "print(min((model.predict(table) == y).mean() for model in models))"
    )
    assert float(subprocess.check_output([sys.executable, "-c", script])) > 0.85
