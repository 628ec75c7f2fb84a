"""How good and how honest `recommend` is, with default settings. Prints the tables of docs/recommend.md."""

import argparse
from pathlib import Path
from time import perf_counter

import numpy as np
import pandas as pd
from sklearn.datasets import make_classification

from fsbench import datasets
from fsbench.evaluation.metrics import recovery
from fsbench.recommend import recommend


def noise(_: Path | None) -> None:
    results = []
    for seed in range(20):
        rng = np.random.default_rng(seed)
        results.append(recommend(rng.normal(size=(60, 200)), rng.permutation(60) % 2, seed=seed))
    print(
        f"60 × 200 noise, 20 seeds: estimate {np.mean([each.balanced_accuracy for each in results]):.3f}, "
        f"score within the search {np.mean([each.choice.mean for each in results]):.3f}, "
        f"{sum(each.verdict[0].startswith('Nothing') for each in results)} say that nothing beats chance"
    )


def synthetic(_: Path | None) -> None:
    print("| Dataset | Classifier | Relevant | Kept | Recovery | Accuracy | All columns |")
    for name, classifier in [("straight_line", "lda"), ("cone", "knn"), ("and_4d", "knn")]:
        dataset = getattr(datasets, name)(seed=0)
        result = recommend(dataset.X, dataset.y, classifier=classifier)
        found = recovery(dataset.X.columns.get_indexer(result.features), dataset.truth)["recovery"]
        print(
            f"| {name} | {classifier} | {dataset.n_relevant} | {result.n_features} | {found:.2f} "
            f"| {result.balanced_accuracy:.3f} | {result.baseline_balanced_accuracy:.3f} |"
        )


def real(folder: Path | None) -> None:
    print("| Dataset | Columns | Kept | Selector | Accuracy | All columns | Change, points |")
    rows = []
    for dataset in datasets.load_file(folder) if folder else []:
        if (width := dataset.X.shape[1]) >= 30:
            result = recommend(dataset.X, dataset.y)
            rows.append({"dropped": 1 - result.n_features / width, "points": 100 * result.change.mean})
            print(
                f"| {dataset.name} | {width} | {result.n_features} | {result.fs} "
                f"| {result.balanced_accuracy:.3f} | {result.baseline_balanced_accuracy:.3f} "
                f"| {rows[-1]['points']:+.1f} |"
            )
    print(pd.DataFrame(rows).agg(["mean", "median"]) if rows else "Give --data.")


def speed(_: Path | None) -> None:
    X, y = make_classification(5000, 200, n_informative=15, n_redundant=15, random_state=0)
    start = perf_counter()
    recommend(X, y)
    print(f"5,000 × 200: {perf_counter() - start:.0f} s")


if __name__ == "__main__":
    parts = {part.__name__: part for part in (noise, synthetic, real, speed)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, help="a folder of tables")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.data)
