"""Data sources. Each returns ``Dataset`` objects."""
