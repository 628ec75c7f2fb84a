"""With groups, columns that only tell subjects apart do not pass for a signal."""

import numpy as np
import pytest

from fsbench.selectors import MultiSURF, ReliefF, Synergy


def subjects(seed, numeric):
    """40 subjects of 10 rows and one target each. Ten columns name the subject, and one is the signal."""
    rng = np.random.default_rng(seed)
    groups = np.repeat(np.arange(40), 10)
    y = (rng.normal(0, 0.6, 40) if numeric else np.arange(40) % 2)[groups]
    traits = rng.normal(size=(40, 10))[groups] + rng.normal(0, 0.05, (400, 10))
    return np.c_[traits, 1.5 * y + rng.normal(size=400)], y, groups


@pytest.mark.parametrize("selector", [ReliefF, MultiSURF, Synergy])
@pytest.mark.parametrize("numeric", [False, True])
@pytest.mark.parametrize("seed", range(2))
def test_the_signal_leads(selector, numeric, seed):
    assert selector(1).fit(*subjects(seed, numeric)).order_.tolist() == [10]


def test_synergy_finds_a_core_of_subject_columns_only_without_the_groups():
    X, y, groups = subjects(0, False)
    assert len(Synergy("auto").fit(X[:, :10], y).order_) > 0
    assert len(Synergy("auto").fit(X[:, :10], y, groups).order_) == 0
