"""Datasets whose relevant features are known (Mitra et al. 2024)."""
