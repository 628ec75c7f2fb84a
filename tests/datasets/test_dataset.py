from dataclasses import replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from scipy import sparse

from fsbench.datasets import add_columns, cone, drop_irrelevant, from_frame, wine

rng = np.random.default_rng(0)
X = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x").assign(kind=rng.choice(list("abc"), 60))
y = rng.integers(2, size=60)


def related(one, other):
    return bool(set(one.lineage) & set(other.lineage))


def test_the_fingerprint_is_that_of_stored_runs():
    assert wine().fingerprint == "ceecf49d4f33d3d0"


def test_the_fingerprint_follows_the_content_alone():
    dataset = from_frame(X, y)
    assert from_frame(pa.table(X), y, name="other").fingerprint == dataset.fingerprint
    others = [
        from_frame(X.rename(columns={"x0": "z"}), y),
        from_frame(X.assign(x0=X["x0"] + 1e-9), y),
        from_frame(X, 1 - y),
        from_frame(X, y, task="regression"),
        from_frame(X, y, groups=np.arange(60) // 2),
        from_frame(X, y, time=np.arange(60) // 2),
        replace(dataset, truth=np.arange(9)),
        from_frame(sparse.csr_array(np.eye(60, 9)), y),
        from_frame(sparse.csr_array(np.eye(60, 9, -1)), y),
    ]
    assert len({each.fingerprint for each in [dataset, *others]}) == len(others) + 1


def test_forms_of_one_table_share_a_lineage():
    whole = from_frame(X, y)
    assert related(whole, from_frame(X[["x5"]].to_numpy(), y))
    assert related(whole, from_frame(X[["kind"]], np.array(["no", "yes"])[y], groups=np.arange(60) // 2))
    assert related(whole, add_columns(whole, 5, 500))
    assert related(cone(), drop_irrelevant(cone(irrelevant=300), 0.5, 0))


def test_equal_labels_and_a_constant_column_do_not_relate_two_tables():
    other = pd.DataFrame(rng.normal(size=(60, 8))).add_prefix("x")
    assert not related(from_frame(X.assign(one=1), y), from_frame(other.assign(one=1), y))
    assert not related(cone(seed=0), cone(seed=1))


@pytest.mark.parametrize(
    ("features", "target", "text"),
    [
        (X, np.linspace(-1, 2500.5, 60), r"9 features \(1 categorical\).* from -1 to 2,500.5 \(regression\)"),
        (sparse.eye_array(60, 20), np.arange(60) % 6, r"sparse, 1.7% non-zero.* 4 \(10\) and 1 more"),
    ],
)
def test_the_description(features, target, text):
    assert pd.Series(from_frame(features, target).describe()).str.contains(text).item()
