import pytest

from fsbench.experiment.settings import Subset


@pytest.mark.parametrize(
    ("rule", "value", "size"),
    [
        ("power", 0.7, 29),
        ("fraction", 0.25, 30),
        ("fraction", 0.001, 1),
        ("count", 500, 122),
        ("relevant", 2, 6),
    ],
)
def test_subset_size(rule, value, size):
    assert Subset(rule=rule, value=value).size(122, 3) == size


@pytest.mark.parametrize(
    ("n_features", "sizes"), [(13, [3, 5, 7, 9, 11]), (60, [10, 20, 30, 40, 50]), (729, [3, 9, 27, 81, 243])]
)
def test_the_arenas_sizes(n_features, sizes):
    assert [Subset(rule="arena", value=step).size(n_features, None) for step in range(1, 6)] == sizes
