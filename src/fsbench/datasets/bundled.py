"""The small real datasets that ship with scikit-learn."""

from fsbench.datasets.checks import checked
from fsbench.datasets.dataset import Dataset


def breast_cancer() -> Dataset:
    """Wisconsin diagnostic breast cancer: 569 rows, 30 features, 2 classes.

    Returns
    -------
    Dataset
    """
    return _load("breast_cancer")


def wine() -> Dataset:
    """Chemical analyses of wines: 178 rows, 13 features, 3 classes.

    Returns
    -------
    Dataset
    """
    return _load("wine")


def digits() -> Dataset:
    """Handwritten digits of 8 × 8 pixels: 1,797 rows, 64 features, 10 classes.

    Returns
    -------
    Dataset
    """
    return _load("digits")


def _load(name: str) -> Dataset:
    from sklearn import datasets

    bunch = getattr(datasets, f"load_{name}")(as_frame=True)
    labels = bunch.target.map(dict(enumerate(bunch.target_names.tolist())))
    return checked(Dataset(name, bunch.data.astype(float).rename(columns=str), labels))
