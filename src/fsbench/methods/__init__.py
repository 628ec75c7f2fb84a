"""Selectors and classifiers as they are described in YAML files."""

from .build import build_classifier, build_selector, builtin, check_signs
from .method import Method

__all__ = ["Method", "build_classifier", "build_selector", "builtin", "check_signs"]
