"""Feature selectors as scikit-learn estimators."""

from .cfs import CFS
from .criteria import CMIM, JMI, MRMR, MutualInfo, SymmetricalUncertainty
from .genetic import Genetic
from .gini import Gini
from .relieff import ReliefF
from .rfs import RFS
from .simple import Entropy, RandomSubset
from .spec import SPEC
from .synergy import Synergy
from .wrappers import SBS, SFS

__all__ = [
    "CFS",
    "CMIM",
    "JMI",
    "MRMR",
    "RFS",
    "SBS",
    "SFS",
    "SPEC",
    "Entropy",
    "Genetic",
    "Gini",
    "MutualInfo",
    "RandomSubset",
    "ReliefF",
    "SymmetricalUncertainty",
    "Synergy",
]
