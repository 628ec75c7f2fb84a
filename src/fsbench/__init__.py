"""Which feature selector, and how many features? Answered with evidence."""

__version__ = "0.1.0"
