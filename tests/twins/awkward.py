"""Small tables full of what fast code gets wrong, for comparing it with its twin."""

import numpy as np
from hypothesis import strategies as st


@st.composite
def awkward_tables(draw, max_rows=150, max_columns=40):
    """Ties, heavy tails, constants, copied rows and columns and rare classes, in any precision and order."""
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    n, m = rng.integers(3, max_rows), rng.integers(1, max_columns)
    y = rng.permutation(np.r_[0, 1, rng.geometric(draw(st.sampled_from([0.9, 0.5, 0.1])), n - 2) - 1])
    X = rng.standard_t(3, size=(n, m)) + np.outer(y, rng.random(m) < 0.3)
    if levels := draw(st.sampled_from([0, 2, 10, 18])):
        X = np.floor(X * levels / 4) % levels
    if draw(st.booleans()):
        X = X[rng.integers(n, size=n)][:, rng.integers(m, size=m)]
        X[:, rng.random(m) < 0.2] = 2.5
    return np.array(X, dtype=draw(st.sampled_from("df")), order=draw(st.sampled_from("CF"))), y
