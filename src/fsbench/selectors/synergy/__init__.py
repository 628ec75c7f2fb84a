"""Synergy: a selector for columns that matter only together."""

from .selector import Synergy

__all__ = ["Synergy"]
