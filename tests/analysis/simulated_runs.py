"""Tables of runs with known effects."""

from itertools import product

import numpy as np
import pandas as pd

FILTERS = ["gini", "relieff", "spec", "cmim", "mrmr", "jmi", "rfs", "cfs"]


def grid(**axes):
    """Every combination of the axes. A double underscore in a name stands for a dot."""
    axes = {name.replace("__", "."): np.atleast_1d(values).tolist() for name, values in axes.items()}
    return pd.MultiIndex.from_product(axes.values(), names=axes).to_frame(index=False)


def accuracy_runs(datasets=8, effects=None, classifiers=("knn", "lda"), powers=(0.5, 0.9), rng=0):
    """Each selector adds its effect to accuracy. Cells of one dataset and selector are correlated.

    Selection takes time ∝ rows × features, or rows² × features for relieff.
    """
    rng = np.random.default_rng(rng)
    effects = effects or {"gini": 0, "mrmr": 0.05, "relieff": 0}
    names = [f"data{i}" for i in range(datasets)] if isinstance(datasets, int) else datasets
    runs = grid(dataset=names, fs=list(effects), classifier=classifiers, subset__value=powers)

    def draw(axes, low, high):
        groups = runs.groupby(axes, sort=False).ngroup()
        return rng.uniform(low, high, groups.max() + 1)[groups]

    rows, features = (np.exp(draw("dataset", *ends)).round() for ends in [(4, 9), (2, 6.5)])
    classes = np.where(runs.groupby("dataset", sort=False).ngroup() % 2, draw("dataset", 3, 10).round(), 2)
    selected = (features ** runs["subset.value"]).round()
    baseline = draw("dataset", 0.6, 0.85) + draw(["dataset", "classifier"], -0.05, 0.05)
    gain = runs["fs"].map(effects) + draw(["dataset", "fs"], -0.02, 0.02) + rng.normal(0, 0.01, len(runs))
    gain += draw("dataset", -0.01, 0.01)
    folds = baseline[:, None] + np.linspace(-0.03, 0.03, 10)
    own_folds = folds + gain.to_numpy()[:, None] + rng.normal(0, 0.01, folds.shape)
    training = 1e-7 * rows * features * draw("classifier", 1, 50)
    work = rows ** np.where(runs["fs"] == "relieff", 2, 1) * features
    runs = runs.assign(
        status="finished",
        machine="host",
        fingerprint="content of " + runs["dataset"],
        subset="power",
        preprocess="binned",
        seed=0,
        folds=10,
        n_instances=rows,
        n_features=features,
        n_classes=classes,
        n_selected=selected,
        dimensionality=features / rows,
        class_balance=draw("dataset", 0.3, 1),
        balanced_accuracy=own_folds.mean(axis=1),
        baseline_balanced_accuracy=baseline,
        fold_balanced_accuracy=own_folds.tolist(),
        fold_baseline_balanced_accuracy=folds.tolist(),
        fs_runtime_s=1e-8 * work * np.exp(draw("fs", 0, 4) + draw(["dataset", "fs"], -0.2, 0.2)),
        baseline_train_time_s=training,
        train_time_s=training * selected / features,
        train_time_change=1 - selected / features,
        stability=draw(["dataset", "fs"], 0.4, 1),
    )
    return runs


def scored_runs(tasks, effects, classifiers=("knn",), sizes=(0.5,), subset="power", folds=3, rng=0):
    """Runs as `benchmark` returns them, a dataset for each of `tasks`. An effect lowers every error.

    The regression targets' scales are 1, 1000, 1000000, and so on.
    """
    rng = np.random.default_rng(rng)
    rows = []
    for number, task in enumerate(tasks):
        scale = 1000.0 ** tasks[:number].count("regression")
        dataset = {"dataset": f"{task}{number}", "task": task, "split": "plain", "lineage": f"key{number}"}
        dataset |= {"fingerprint": f"content{number}", "n_features": 20, "n_instances": 100 * (number + 1)}
        luck = dict(zip(effects, rng.normal(0, 0.01, len(effects)), strict=True))
        for classifier in classifiers:
            baseline = rng.uniform(0.2, 0.3) + rng.normal(0, 0.01, folds)
            for size, (place, (fs, effect)) in product(sizes, enumerate(effects.items())):
                error = baseline * (1 - effect - luck[fs] + rng.normal(0, 0.005, folds))
                own, all_features = _metrics(task, error, scale), _metrics(task, baseline, scale)
                per_fold = own | {f"baseline_{name}": values for name, values in all_features.items()}
                per_fold["fs_runtime_s"] = 0.001 * 4**place * rng.uniform(0.95, 1.05, folds)
                k = max(round(20**size if subset == "power" else 3 * size), 1)
                rows.append(
                    dataset
                    | {"fs": fs, "classifier": classifier, "subset": subset, "subset.value": size}
                    | {name: values.mean() for name, values in per_fold.items()}
                    | {f"fold_{name}": values.tolist() for name, values in per_fold.items()}
                    | {"n_selected": k, "stability": rng.uniform(0.5, 1), "validity": 0.7 + effect}
                    | {"selected": [[f"x{i}" for i in [*range(k - 1), k + f % 2]] for f in range(folds)]}
                )
    same = {"status": "finished", "seed": 0, "folds": folds, "preprocess": "scaled", "protocol_version": 2}
    return pd.DataFrame(rows).assign(**same, machine="host", imported=False, fs_version="a", time_ms=0)


def _metrics(task, error, scale):
    if task == "regression":
        return {"rmse": error * scale, "r2": 1 - error**2}
    return {"balanced_accuracy": 1 - error, "roc_auc": 1 - error / 2, "log_loss": 2 * error}


def recovery_runs(ease=(1, 0.95, 0.55, 0.5, 0.1, 0.05), selectors=FILTERS[:5], labels=(0,), seeds=(0,)):
    """Recovery near each dataset's `ease`, falling with label noise."""
    ease = {f"shape{i}": value for i, value in enumerate(ease)}
    runs = grid(dataset=list(ease), fs=selectors, subset__value=[1, 2], noise__labels=labels, seed=seeds)
    rng = np.random.default_rng(0)
    skill = rng.uniform(-0.15, 0.15, len(selectors))[pd.factorize(runs["fs"])[0]]
    recovery = (runs["dataset"].map(ease) + skill + rng.normal(0, 0.03, len(runs))) * (
        1 - runs["noise.labels"]
    )
    return runs.assign(
        status="finished",
        classifier="none",
        subset="relevant",
        preprocess="scaled",
        folds=10,
        fingerprint=runs["dataset"] + runs["seed"].astype(str),
        recovery=recovery.clip(0, 1),
        n_repeats=rng.integers(0, 3, len(runs)),
        fs_runtime_s=rng.uniform(0.01, 0.1, len(runs)),
    )


def failing(runs, where, status="failed", error="ValueError: no luck"):
    """`runs` with the rows of the query `where` failed, and so without their metrics."""
    runs, rows = runs.copy(), runs.eval(where)
    runs.loc[
        rows, runs.filter(regex="accuracy|auc|loss|rmse|r2|time_|recovery|stability|selected").columns
    ] = np.nan
    runs.loc[rows, ["status", "error"]] = [status, error]
    return runs
