"""Two standard regression problems whose relevant features are known."""

from dataclasses import replace
from typing import Annotated

import numpy as np
import pandas as pd
from numpy.random import Generator
from pydantic import Field

from fsbench.datasets.dataset import IRRELEVANT, Dataset
from fsbench.datasets.noise import random_stream
from fsbench.datasets.options import NUMBER, Count, Positive, validated
from fsbench.datasets.synthetic.generator import DECIMALS, Draw, Rows, generator
from fsbench.datasets.synthetic.padding import add_columns, check_size

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False), NUMBER]


@generator(rows=500, redundant=0, irrelevant=95, task="regression")
def friedman1(rng: Generator, rows: int, noise: Amount = 1.0) -> Draw:
    """10 sin(π F1 F2) + 20 (F3 − ½)² + 10 F4 + 5 F5 plus normal noise, on the unit cube (Friedman 1991).

    Parameters
    ----------
    rows, redundant, irrelevant, seed : int
    noise : float
        Its standard deviation.

    Returns
    -------
    Dataset
    """
    from sklearn.datasets import make_friedman1

    F, y = make_friedman1(rows, n_features=5, noise=noise, random_state=int(rng.integers(2**32)))
    return F, y.round(DECIMALS)


@validated
def sparse_linear(
    *,
    rows: Rows = 200,
    relevant: Positive = 10,
    redundant: Count = 0,
    irrelevant: Count = 190,
    correlation: Annotated[float, Field(ge=0, lt=1), NUMBER] = 0.5,
    signal_to_noise: Annotated[Amount, Field(gt=0)] = 4.0,
    seed: Count = 0,
) -> Dataset:
    """The sum of a few columns, evenly spaced in a chain of correlated normal ones, plus normal noise.

    An irrelevant column is correlated with the target, but says nothing once the relevant ones are known.

    Parameters
    ----------
    rows, relevant, redundant, irrelevant : int
    correlation : float
        Columns i and j of the chain have this correlation to the power of ``abs(i - j)``.
    signal_to_noise : float
        The variance of the sum over that of the noise.
    seed : int

    Returns
    -------
    Dataset

    Examples
    --------
    >>> dataset = sparse_linear(relevant=3, irrelevant=7)
    >>> dataset.X.shape, dataset.n_relevant, dataset.task
    ((200, 10), 3, 'regression')
    """
    columns = relevant + irrelevant
    check_size(rows, columns + redundant)
    rng = random_stream("sparse_linear", seed)
    chain = rng.normal(size=(columns, rows))
    for position in range(1, columns):
        chain[position] = correlation * chain[position - 1] + np.sqrt(1 - correlation**2) * chain[position]
    positions = ((np.arange(relevant) + 0.5) * columns / relevant).astype(int)
    variance = sum((correlation ** np.abs(positions - position)).sum() for position in positions)
    y = chain[positions].sum(axis=0) + rng.normal(0, np.sqrt(variance / signal_to_noise), rows)

    truth = np.full(columns, IRRELEVANT)
    truth[positions] = np.arange(relevant)
    names = [f"F{n}_Irr" if source == IRRELEVANT else f"F{n}" for n, source in enumerate(truth, 1)]
    X = pd.DataFrame(chain.T, columns=names, copy=False)
    core = Dataset(
        "sparse_linear", X, pd.Series(y.round(DECIMALS), name="Target"), truth=truth, task="regression"
    )
    counts = {"rows": rows, "relevant": relevant, "redundant": redundant, "irrelevant": irrelevant}
    settings = counts | {"correlation": correlation, "signal_to_noise": signal_to_noise}
    return replace(add_columns(core, redundant, 0, seed), settings=settings)
