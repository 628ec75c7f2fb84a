"""Consensus: the selector to use when you do not know which to use."""

from .selector import Consensus

__all__ = ["Consensus"]
