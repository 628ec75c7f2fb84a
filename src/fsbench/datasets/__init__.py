"""Data sources. Each yields a Dataset, or a list in which Unavailable marks what could not be had."""

from fsbench.datasets.bundled import breast_cancer, digits, wine
from fsbench.datasets.characteristics import characteristics
from fsbench.datasets.cleaning import from_frame
from fsbench.datasets.dataset import IRRELEVANT, Dataset, Unavailable
from fsbench.datasets.files.load import load_file
from fsbench.datasets.noise import drop_irrelevant, shift_labels
from fsbench.datasets.synthetic.generator import generator
from fsbench.datasets.synthetic.padding import add_columns
from fsbench.datasets.synthetic.published import load_synthselect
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
    "Dataset",
    "Unavailable",
    "add_columns",
    "and_4d",
    "breast_cancer",
    "characteristics",
    "cone",
    "digits",
    "double_spiral",
    "drop_irrelevant",
    "from_frame",
    "generator",
    "hypersphere",
    "load_file",
    "load_synthselect",
    "multicut_5",
    "multicut_10",
    "shift_labels",
    "straight_line",
    "synthetic_suite",
    "trigonometric",
    "wine",
    "xor_5d",
    "yin_yang",
]
