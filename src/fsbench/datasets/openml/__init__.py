"""Datasets from OpenML, and representative samples of its catalogue."""
