"""What the runner logs is what the analysis needs to keep runs apart or together."""

from functools import partial

import numpy as np
import pandas as pd
import pytest

import fsbench
from fsbench.analysis import dataset_scores, tidy
from fsbench.datasets import load_file, load_padded_file
from fsbench.report.outline import outline

benchmark = partial(fsbench.benchmark, sizes=2, folds=2, workers=0, progress=False)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def table(seed):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(60, 6)).round(3), columns=list("abcdef"))
    return frame.assign(label=np.where(frame["a"] > 0, "yes", "no"))


def test_an_edited_selector_rerun_on_one_dataset_is_two_methods():
    first, second = ({f"d{seed}": (table(seed).iloc[:, :-1], table(seed)["label"])} for seed in (0, 1))
    before = benchmark(first, {"mine": lambda X, y: X.std(axis=0)})
    after = benchmark(second, {"mine": lambda X, y: -X.std(axis=0)})
    assert tidy(pd.concat([after, before]))["fs"].tolist() == ["mine v2", "mine v1"]


def test_a_tables_forms_are_one_block_and_its_copies_one_dataset(tmp_path):
    for name, seed in {"t": 0, "renamed": 0, "other": 1}.items():
        table(seed).to_csv(tmp_path / f"{name}.csv", index=False)
    path = tmp_path / "t.csv"
    copies = [load_file(path), load_file(tmp_path / "renamed.csv"), load_file(path, delimiter="comma")]
    forms = [
        load_file(path, drop=["b"]),
        load_file(path, drop=["c"]),
        load_padded_file(path=path, irrelevant=3),
    ]
    datasets = [*copies, *forms, load_file(tmp_path / "other.csv")]
    runs = tidy(pd.concat([benchmark(dataset, "anova") for dataset in datasets]))
    assert runs["dataset"].nunique() == len(runs) == 5
    assert len(dataset_scores(runs)) == 2


def test_one_datasets_plain_and_safe_splits_are_two_parts():
    repeated = pd.concat([table(0)] * 3)
    data = {"d": (repeated.iloc[:, :-1], repeated["label"])}
    runs = pd.concat([benchmark(data, "anova", split=split) for split in ("plain", "auto")])
    assert "part 2 (the plain split)" in outline(runs, "", 0.05).answer[-1]


def test_a_scorer_chosen_in_the_benchmark_judges_the_report():
    data = {"d": (table(0)[list("abcde")], table(0)["a"] * 1e6 + table(0)["f"])}
    runs = benchmark(data, "anova", classifiers="knn", metric="neg_mean_squared_error")
    page = outline(runs, "", 0.05)
    assert "neg_mean_squared_error" in page.answer[0]
    assert page.sections[0].blocks[1].cells["Gain"].str.fullmatch(r"\+\d\d\.\d%").all()
