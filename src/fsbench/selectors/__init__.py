"""Feature selectors as scikit-learn estimators."""

from .baselines import Entropy, RandomSubset
from .boruta import Boruta
from .cfs import CFS
from .consensus import Consensus
from .criteria import CMIM, DISR, JMI, JMIM, MRMR, GainRatio, MutualInfo, SymmetricalUncertainty
from .gini import Gini
from .relief import MultiSURF, ReliefF
from .rfs import RFS
from .spec import SPEC
from .synergy import Synergy
from .wrappers import SBS, SFS, Genetic

__all__ = [
    "CFS",
    "CMIM",
    "DISR",
    "JMI",
    "JMIM",
    "MRMR",
    "RFS",
    "SBS",
    "SFS",
    "SPEC",
    "Boruta",
    "Consensus",
    "Entropy",
    "GainRatio",
    "Genetic",
    "Gini",
    "MultiSURF",
    "MutualInfo",
    "RandomSubset",
    "ReliefF",
    "SymmetricalUncertainty",
    "Synergy",
]
