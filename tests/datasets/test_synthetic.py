import inspect
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import yaml
from scipy import sparse, stats

from fsbench import datasets
from fsbench.datasets import IRRELEVANT, add_columns, drop_irrelevant, from_frame, shift_labels
from fsbench.datasets.openml.sample import draw_sample
from fsbench.errors import InputError

FIVE = {
    1: [(-65, -45), (-35, -30)],
    2: [(-40, -35), (0, 5)],
    3: [(-30, -20), (-45, -40)],
    4: [(-20, -10)],
    5: [(-10, 0)],
}
TEN_STARTS = [(-65, -45), (-60, -10), (-55, -5), (-50, 0), (-40, 5), (-35,), (-30,), (-25,), (-20,), (-15,)]
TEN = {label: [(low, low + 5) for low in starts] for label, starts in enumerate(TEN_STARTS, 1)}


def multicut(classes, F1, F2, F3, F4, F5, F6):
    f = F1 - 2 * F2 + 5 * F3 - 4 * F4 + 8 * F5 - 7 * F6
    [label] = [label for label, spans in classes.items() if any(low <= f < high for low, high in spans)]
    return label


def spiral(F1, F2, F3):
    [label] = [n for n in (0, 1) if np.isclose(F1 + 1j * F2, F3 * np.exp(6j * (F3 + n * np.pi / 2)))]
    return label


def symbol(x, y):
    assert abs(x + 1j * y) <= 1
    for centre, colour in ((0.5j, 0), (-0.5j, 1)):
        if (distance := abs(x + 1j * y - centre)) < 0.5:
            return 1 - colour if distance < 1 / 6 else colour
    return x > 0


# relevant, redundant, irrelevant, rows, the label of one row
TOOLKIT = {
    "straight_line": (2, 20, 100, 200, lambda a, b: b > a),
    "trigonometric": (2, 5, 50, 200, lambda a, b: b > 5 * np.sin(a)),
    "hypersphere": (3, 20, 100, 400, lambda a, b, c: a * a + b * b + c * c < 900),
    "cone": (3, 20, 100, 400, lambda a, b, c: a * a + b * b < c * c),
    "double_spiral": (3, 30, 120, 200, spiral),
    "multicut_5": (6, 20, 100, 500, lambda *F: multicut(FIVE, *F)),
    "multicut_10": (6, 20, 100, 500, lambda *F: multicut(TEN, *F)),
    "yin_yang": (2, 10, 50, 600, symbol),
    "and_4d": (4, 8, 100, 100, lambda a, b, c, d: (a and b) or (c and d)),
    "xor_5d": (5, 10, 100, 100, lambda *F: F.count(1) % 2),
}


@pytest.mark.parametrize("name", TOOLKIT)
def test_labels_shapes_and_ground_truth(name):
    relevant, redundant, irrelevant, rows, rule = TOOLKIT[name]
    dataset = getattr(datasets, name)(seed=3)
    X, sources = dataset.X, [f"F{n + 1}" for n in range(relevant)]
    assert (dataset.name, dataset.n_relevant) == (name, relevant)
    assert X.shape == (rows, relevant + redundant + irrelevant)
    assert (dataset.truth == IRRELEVANT).sum() == irrelevant
    assert dataset.y.tolist() == [rule(*row) for row in X[sources].to_numpy().tolist()]
    assert list(X.columns[:relevant]) != sources
    for column, source in zip(X, dataset.truth, strict=True):
        if source != IRRELEVANT:
            assert abs(X[column].corr(X[sources[source]])) == pytest.approx(1)


def test_irrelevant_columns_are_independent_of_the_label():
    p_values = []
    for dataset in datasets.synthetic_suite(rows=2000, redundant=0, irrelevant=30):
        noise = dataset.X.loc[:, dataset.truth == IRRELEVANT]
        p_values += list(stats.f_oneway(*(part for _, part in noise.groupby(dataset.y))).pvalue)
    assert stats.kstest(p_values, "uniform").pvalue > 0.01
    assert min(p_values) > 0.01 / len(p_values)


def test_seeds_and_counts():
    assert datasets.cone(seed=1).X.equals(datasets.cone(seed=1).X)
    assert not datasets.cone(seed=1).X["F1"].equals(datasets.cone(seed=2).X["F1"])
    assert not datasets.cone().X["F1"].equals(datasets.hypersphere().X["F1"])
    assert datasets.cone(irrelevant=3).y.equals(datasets.cone().y)
    assert datasets.xor_5d(rows=50, relevant=3, redundant=1, irrelevant=2).X.shape == (50, 6)
    assert datasets.synthetic_suite()[8].settings == datasets.and_4d(relevant=4).settings


@pytest.mark.parametrize(
    "options",
    [
        {"rows": 0},
        {"rows": "many"},
        {"rows": True},
        {"redundant": -1},
        {"seed": 1.5},
        {"rows": 10**10},
        {"row": 5},
    ],
)
def test_bad_counts(options):
    with pytest.raises(InputError, match=next(iter(options))):
        datasets.straight_line(**options)


def test_padding_a_table_of_ones_own():
    own = from_frame({"size": [1.5, 2, np.nan, 7], "F4_Irr": list("abca")}, [0, 1, 0, 1])
    padded = add_columns(own, redundant=1, irrelevant=2)
    assert padded.X.shape == (4, 5)
    assert padded.X[list(own.X)].equals(own.X)
    copies = add_columns(own, redundant=8)
    for column, source in zip(copies.X, copies.truth, strict=True):
        assert pd.factorize(copies.X[column])[0].tolist() == pd.factorize(own.X.iloc[:, source])[0].tolist()


def test_label_noise_moves_an_exact_share_to_the_next_class():
    codes = np.arange(200) % 4
    little, much = shift_labels(codes, 0.1, 0), shift_labels(codes, 0.3, 0)
    assert ((little != codes).sum(), (much != codes).sum()) == (20, 60)
    assert set((much - codes) % 4) == {0, 1}
    assert (much != codes)[little != codes].all()
    assert shift_labels(np.array([0, 1]), 1, 0, n_classes=3).tolist() == [1, 2]
    with pytest.raises(InputError, match="share"):
        shift_labels(codes, 30, 0)


def test_dropping_irrelevant_columns():
    full = datasets.cone()
    fewer = drop_irrelevant(full, 0.3, 0)
    assert fewer.X.shape[1] == 123 - 30
    assert fewer.X.columns.str.endswith("_Irr").tolist() == (fewer.truth == IRRELEVANT).tolist()
    assert (fewer.truth != IRRELEVANT).sum() == 23
    wine = datasets.wine()
    assert drop_irrelevant(wine, 0, 0) is wine
    with pytest.raises(InputError, match="no ground truth"):
        drop_irrelevant(wine, 0.1, 0)


def test_truth_from_column_names(tmp_path):
    names = ["x", "y", "x_red_1", "x_red_1_red_2", "F5_Irr", "F5_Irr_red_3"]
    table = pd.DataFrame(np.random.default_rng(0).random((6, 6)), columns=names).assign(Target=[0, 1] * 3)
    table.to_csv(tmp_path / "Cone.csv", index=False)
    [cone] = [each for each in datasets.load_synthselect(tmp_path) if isinstance(each, datasets.Dataset)]
    assert pd.Series(cone.truth, cone.X.columns)[names].tolist() == [0, 1, 0, 0, IRRELEVANT, IRRELEVANT]
    with pytest.raises(InputError, match="none of the toolkit's files"):
        datasets.load_synthselect(tmp_path / "elsewhere")


def test_the_published_files(reference_data):
    suite = datasets.load_synthselect(reference_data / "synthselect")
    assert {each.name: each.n_relevant for each in suite} == {name: row[0] for name, row in TOOLKIT.items()}


@pytest.mark.parametrize(
    "file", sorted((Path(__file__).parents[2] / "conf/dataset").glob("*.yaml")), ids=lambda f: f.stem
)
def test_each_config_lists_every_option_at_its_default(file):
    config = yaml.safe_load(file.read_text(encoding="utf-8"))
    module, _, name = config.pop("_target_").rpartition(".")
    source = draw_sample if name == "load_openml_sample" else getattr(import_module(module), name)
    for option, parameter in inspect.signature(source).parameters.items():
        if option not in ("seed", "options"):
            default = {(): [], parameter.empty: "???", '"': "double"}.get(
                parameter.default, parameter.default
            )
            assert config[option] == (list(default) if isinstance(default, tuple) else default)


@pytest.mark.parametrize("name", ["yin_yang", "double_spiral"])
def test_the_last_bit_of_a_sine_does_not_reach_the_fingerprint(name, monkeypatch):
    usual, sin = getattr(datasets, name)().fingerprint, np.sin
    monkeypatch.setattr(np, "sin", lambda x: np.nextafter(sin(x), 2))
    assert getattr(datasets, name)().fingerprint == usual


def test_friedman1():
    dataset = datasets.friedman1(noise=0, redundant=3)
    F1, F2, F3, F4, F5 = (dataset.X[f"F{n}"] for n in range(1, 6))
    np.testing.assert_allclose(
        dataset.y, 10 * np.sin(np.pi * F1 * F2) + 20 * (F3 - 0.5) ** 2 + 10 * F4 + 5 * F5
    )
    assert (dataset.task, dataset.X.shape, dataset.n_relevant) == ("regression", (500, 103), 5)
    assert (datasets.friedman1().y - dataset.y).std() == pytest.approx(1, abs=0.1)


def test_the_sparse_linear_model():
    dataset = datasets.sparse_linear(rows=20_000, relevant=3, irrelevant=9, correlation=0.7)
    weights, [residual], *_ = np.linalg.lstsq(dataset.X, dataset.y)
    np.testing.assert_allclose(weights, dataset.truth != IRRELEVANT, atol=0.05)
    assert dataset.y.var() / (residual / 20_000) - 1 == pytest.approx(4, rel=0.05)
    assert dataset.X["F3"].corr(dataset.X["F5_Irr"]) == pytest.approx(0.7**2, abs=0.02)


def test_a_sparse_table_is_padded_as_its_dense_form():
    X, y = sparse.random_array((20, 4), density=0.5, rng=0), np.linspace(0, 1, 20)
    padded, dense = (add_columns(from_frame(form, y), 2, 3) for form in (X, X.toarray()))
    assert (padded.fingerprint, padded.task) == (dense.fingerprint, "regression")
