"""Selectors that search for the subset on which an estimator scores best."""

from .genetic import Genetic
from .sequential import SBS, SFS

__all__ = ["SBS", "SFS", "Genetic"]
