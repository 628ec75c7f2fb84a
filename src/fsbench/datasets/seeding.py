"""Random numbers that repeat under a seed."""

import numpy as np


def stream(purpose: str, seed: int) -> np.random.Generator:
    """A stream of its own for each purpose, so that two datasets under one seed share no numbers."""
    return np.random.default_rng([seed, *purpose.encode()])
