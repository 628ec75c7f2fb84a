"""Data sources. Each yields a Dataset, or a list in which Unavailable marks what could not be had."""

from fsbench.datasets.bundled import breast_cancer, digits, wine
from fsbench.datasets.characteristics import characteristics
from fsbench.datasets.cleaning.cleaner import Cleaner, fitted_cleaner
from fsbench.datasets.cleaning.frames import conform, from_frame
from fsbench.datasets.dataset import IRRELEVANT, Dataset, Unavailable
from fsbench.datasets.files.load import load_file, load_padded_file
from fsbench.datasets.noise import drop_irrelevant, shift_labels
from fsbench.datasets.openml.sample import load_openml_sample
from fsbench.datasets.openml.sources import load_openml, load_openml_paper, load_openml_suite
from fsbench.datasets.synthetic.generator import generator
from fsbench.datasets.synthetic.padding import add_columns
from fsbench.datasets.synthetic.published import load_synthselect
from fsbench.datasets.synthetic.regression import friedman1, sparse_linear
from fsbench.datasets.synthetic.toolkit import (
    and_4d,
    cone,
    double_spiral,
    hypersphere,
    multicut_5,
    multicut_10,
    straight_line,
    synthetic_suite,
    trigonometric,
    xor_5d,
    yin_yang,
)

__all__ = [
    "IRRELEVANT",
    "Cleaner",
    "Dataset",
    "Unavailable",
    "add_columns",
    "and_4d",
    "breast_cancer",
    "characteristics",
    "cone",
    "conform",
    "digits",
    "double_spiral",
    "drop_irrelevant",
    "fitted_cleaner",
    "friedman1",
    "from_frame",
    "generator",
    "hypersphere",
    "load_file",
    "load_openml",
    "load_openml_paper",
    "load_openml_sample",
    "load_openml_suite",
    "load_padded_file",
    "load_synthselect",
    "multicut_5",
    "multicut_10",
    "shift_labels",
    "sparse_linear",
    "straight_line",
    "synthetic_suite",
    "trigonometric",
    "wine",
    "xor_5d",
    "yin_yang",
]
