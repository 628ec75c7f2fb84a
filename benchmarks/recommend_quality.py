"""How good, how honest and how fast `recommend` is. Prints the tables of its docs page.

Times are CPU seconds on one thread, but for `speed`, which gives wall time with the default workers.
The parts `real` and `unseen` need LightGBM, as an independent judge.
"""

import argparse
import warnings
from pathlib import Path
from time import perf_counter, process_time

import joblib
import numpy as np
import pandas as pd
from sklearn.compose import make_column_selector, make_column_transformer
from sklearn.datasets import make_classification
from sklearn.ensemble import RandomForestClassifier, RandomForestRegressor
from sklearn.feature_selection import RFECV
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LassoCV, LogisticRegressionCV, RidgeCV
from sklearn.metrics import get_scorer, roc_auc_score
from sklearn.model_selection import train_test_split
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from threadpoolctl import threadpool_limits

from fsbench.datasets import load_file
from fsbench.recommend import recommend
from fsbench.selectors import Boruta

QUIET = {"workers": 0, "progress": False}
LIGHT = QUIET | {"fs": "cmim", "classifier": "linear", "trials": 5}  # for the many runs of a simulation
MAX_ROWS = 6000
TABLES = {
    "business/mlc_churn.parquet": {},
    "business/lending_club.parquet": {},
    "wide/madelon.parquet": {},
    "wide/colon.parquet": {},
    "openml/1061.parquet": {},
    "openml/834.parquet": {},
    "openml/995.parquet": {},
    "openml/1021.parquet": {},
    "tables/penguins_raw.csv": {"target": "Species"},
    "regression/ames.parquet": {"task": "regression"},
    "regression/communities_crime.parquet": {"task": "regression"},
    "regression/permeability.parquet": {"task": "regression"},
}
# The other binary tables of ten columns or more, on which nothing of the method was chosen.
UNSEEN = [f"openml/{number}.parquet" for number in (793, 1004, 41158, 41966)]
UNSEEN += [f"wide/{name}.parquet" for name in ("arcene", "leukemia", "prostate")]


def halves(path: Path, options: dict) -> list:
    dataset = load_file(str(path), **options)
    X = dataset.X.sample(min(len(dataset.y), MAX_ROWS), random_state=0)
    is_numeric = dataset.task == "regression"
    y = dataset.y[X.index].to_numpy() if is_numeric else pd.factorize(dataset.y[X.index], sort=True)[0]
    return train_test_split(X, y, test_size=0.5, random_state=0, stratify=None if is_numeric else y)


def encoder():
    numbers = make_pipeline(SimpleImputer(strategy="median", keep_empty_features=True), StandardScaler())
    return make_column_transformer(
        (numbers, make_column_selector(dtype_exclude="category")),
        (OneHotEncoder(handle_unknown="ignore"), make_column_selector(dtype_include="category")),
        sparse_threshold=0,
        verbose_feature_names_out=False,
    )


def judge(data: list, columns: list[str]) -> dict[str, float]:
    """The score of LightGBM and of a linear model on the other half: ROC AUC, or R²."""
    from lightgbm import LGBMClassifier, LGBMRegressor

    X, X_test, y, y_test = data
    is_numeric, columns = y.dtype.kind == "f", [name for name in X if name in set(columns)]
    if not columns:
        return dict.fromkeys(["trees", "linear"], 0.0 if is_numeric else 0.5)
    trees = (LGBMRegressor if is_numeric else LGBMClassifier)(verbose=-1, n_jobs=1)
    ridge = RidgeCV(np.logspace(-2, 5, 15))
    logistic = LogisticRegressionCV(Cs=np.logspace(-4, 2, 7), cv=3, scoring="neg_log_loss")
    scorer = get_scorer("r2" if is_numeric else "roc_auc" if y.max() == 1 else "roc_auc_ovr")
    train, test = (
        each[columns].set_axis(range(len(columns)), axis=1).rename(columns=str) for each in (X, X_test)
    )
    models = {"trees": trees, "linear": make_pipeline(encoder(), ridge if is_numeric else logistic)}
    return {name: scorer(model.fit(train, y), test, y_test) for name, model in models.items()}


def select(method: str, X: pd.DataFrame, y: np.ndarray) -> list[str]:
    is_numeric = y.dtype.kind == "f"
    task = "regression" if is_numeric else "classification"
    if method == "recommend":
        return recommend(X, y, task=task, **QUIET).features
    if method == "Boruta":
        return list(X.columns[Boruta(task=task).fit(X, y).get_support()])
    codes = X.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
    if method == "RFECV":
        forest = (RandomForestRegressor if is_numeric else RandomForestClassifier)(
            50, max_features="sqrt", random_state=0
        )
        scoring = "r2" if is_numeric else "roc_auc_ovr"
        return list(X.columns[RFECV(forest, step=0.1, cv=3, scoring=scoring).fit(codes, y).support_])
    encode = encoder().fit(X)
    lasso = LogisticRegressionCV(
        Cs=np.logspace(-3, 1, 7),
        cv=3,
        l1_ratios=[1],
        solver="liblinear" if y.max() == 1 else "saga",
        scoring="neg_log_loss",
    )
    weights = (LassoCV(alphas=20, cv=3) if is_numeric else lasso).fit(encode.transform(X), y).coef_
    used = encode.get_feature_names_out()[np.atleast_2d(weights).any(axis=0)]
    return [
        name
        for name in X
        if name in used or (X[name].dtype == "category" and any(each.startswith(f"{name}_") for each in used))
    ]


def outcome(path: Path, options: dict, method: str) -> dict:
    data = halves(path, options)
    start = process_time()
    columns = list(data[0]) if method == "all" else select(method, data[0], data[2])
    facts = {"seconds": process_time() - start, "kept": len(columns), "columns": data[0].shape[1]}
    return facts | judge(data, columns) | {"is_binary": len(set(data[2])) == 2}


def real(folder: Path, cache: joblib.Memory, tables: dict = TABLES) -> None:
    """Select on half the rows. The loss is on the other half, by the better of the two judges."""
    rows = []
    for name, options in tables.items():
        whole = cache.cache(outcome)(folder / name, options, "all")
        for method in ("recommend", "Boruta", "RFECV", "L1"):
            found = cache.cache(outcome)(folder / name, options, method)
            losses = {each: whole[each] - found[each] for each in ("trees", "linear")}
            best = max(whole["trees"], whole["linear"]) - max(found["trees"], found["linear"])
            rows.append(found | losses | {"table": Path(name).stem, "method": method, "loss": best})
    table = pd.DataFrame(rows).assign(share=lambda rows: rows["kept"] / rows["columns"])
    print(
        table.pivot(index=["table", "columns"], columns="method", values=["kept", "loss"])
        .round(3)
        .to_string()
    )
    for is_binary, part in table.groupby("is_binary"):
        figures = dict.fromkeys(["loss", "trees", "linear"], ("mean", "max")) | {
            "share": "mean",
            "seconds": "median",
        }
        print(
            "Binary" if is_binary else "Other",
            part.groupby("method").agg(figures).round(3).to_string(),
            sep="\n",
        )


def unseen(folder: Path, cache: joblib.Memory) -> None:
    real(folder, cache, {name: {} for name in UNSEEN})


def coverage(*_: object, repeats: int = 90) -> None:
    """How often the interval holds the saved model's score on fresh rows."""
    covered = []
    for seed in range(repeats):
        n_rows, signal = [(80, 1.5), (200, 0.7), (400, 1.0)][seed % 3]
        X, y = make_classification(n_rows + 20_000, 20, n_informative=4, class_sep=signal, random_state=seed)
        result = recommend(X[:n_rows], y[:n_rows], seed=seed, **LIGHT)
        if result.features:
            low, high = result.score_interval
            covered.append(
                low <= roc_auc_score(y[n_rows:], result.model.predict_proba(X[n_rows:])[:, 1]) <= high
            )
    print(f"{sum(covered)} of {len(covered)} intervals hold the ROC AUC on fresh rows; {repeats} tables")


def noise(*_: object, repeats: int = 60) -> None:
    results = []
    for seed in range(repeats):
        rng = np.random.default_rng(seed)
        results.append(recommend(rng.normal(size=(100, 50)), rng.permutation(100) % 2, seed=seed, **LIGHT))
    print(
        f"100 × 50 noise, {repeats} seeds: estimate {np.mean([each.score for each in results]):.3f}, "
        f"score within the search {np.mean([each.choice.mean for each in results]):.3f}, "
        f"{sum(not each.features for each in results)} recommend nothing, "
        f"{sum(each.beats_chance for each in results)} claim to beat chance"
    )


def speed(*_: object) -> None:
    for n_rows in (5000, 50_000):
        X, y = make_classification(n_rows, 200, n_informative=15, n_redundant=15, random_state=0)
        start = perf_counter()
        result = recommend(X, y, progress=False)
        print(f"{n_rows:,} × 200: {perf_counter() - start:.0f} s. {result}", flush=True)


if __name__ == "__main__":
    parts = {part.__name__: part for part in (real, unseen, coverage, noise, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parser.add_argument("--data", type=Path, help="the folder of real tables")
    parser.add_argument("--cache", help="a folder in which to keep the results on them")
    arguments = parser.parse_args()
    warnings.simplefilter("ignore")
    with threadpool_limits(1):
        parts[arguments.part](arguments.data, joblib.Memory(arguments.cache, verbose=0))
