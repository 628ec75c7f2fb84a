"""Feature selectors as scikit-learn estimators."""

from .relieff import ReliefF
from .rfs import RFS
from .simple import Entropy, RandomSubset
from .spec import SPEC

__all__ = [
    "RFS",
    "SPEC",
    "Entropy",
    "RandomSubset",
    "ReliefF",
]
