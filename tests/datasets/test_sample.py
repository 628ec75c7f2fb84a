from itertools import product

import pandas as pd
import pytest
from datasets.openml_stand_in import numeric_entry

from fsbench.datasets import Dataset, characteristics, load_file, load_openml, load_openml_sample
from fsbench.datasets.openml.catalogue import family_of
from fsbench.datasets.openml.factors import STUDY_EDGES, factor_code, factors_of
from fsbench.datasets.openml.sample import draw_sample
from fsbench.datasets.openml.selection import draw
from fsbench.datasets.openml.sources import PAPER_DATASETS
from fsbench.errors import InputError

SMALL = {"factors": ["classes", "features"], "per_combination": 1}


@pytest.fixture
def stocked(server):
    """Three datasets for each of: binary or multiclass, few or many features."""
    for id, (sizes, features, _) in enumerate(product(([15, 15], [10, 10, 10]), (2, 20), range(3)), 1):
        server.entries[id] = numeric_entry(f"set{id}", sizes, features)
    return server


def names(datasets):
    return [each.name for each in datasets]


def test_a_sample_covers_each_combination_and_repeats_offline(stocked):
    online = load_openml_sample(**SMALL)
    assert [(each.y.nunique(), each.X.shape[1]) for each in online] == [(2, 2), (2, 20), (3, 2), (3, 20)]
    assert "covers 4 of 4" in online[0].notes[0]
    alone = load_openml(online[1].settings["id"])
    assert (alone.name, alone.settings) == (online[1].name, online[1].settings)
    stocked.stop()
    offline = load_openml_sample(**SMALL)
    assert names(offline) == names(online)
    assert all(isinstance(each, Dataset) for each in offline)


def test_the_cached_catalogue_serves_when_the_server_is_down(stocked):
    online = load_openml_sample(manifest="first.yaml", **SMALL)
    stocked.stop()
    offline = load_openml_sample(manifest="second.yaml", **SMALL)
    assert names(offline) == names(online)
    assert "cached catalogue" in offline[0].notes[0]


def test_a_manifest_outlives_the_catalogue_and_the_seed(stocked):
    first = load_openml_sample(manifest="sample.yaml", **SMALL)
    stocked.entries |= {id: numeric_entry(f"new{id}", [15, 15], 2) for id in range(20, 40)}
    assert names(load_openml_sample(manifest="sample.yaml", seed=5)) == names(first)
    with pytest.raises(InputError, match="per_combination=1, not 3"):
        load_openml_sample(manifest="sample.yaml", per_combination=3)


def test_another_file_is_never_overwritten_by_a_manifest(stocked, tmp_path):
    (tmp_path / "notes.yaml").write_text("mine")
    with pytest.raises(InputError, match="no manifest"):
        load_openml_sample(manifest="notes.yaml")
    assert (tmp_path / "notes.yaml").read_text() == "mine"


def test_a_misjudged_balance_is_replaced_but_a_failed_download_keeps_its_place(server):
    server.entries[1] = numeric_entry("even", [30, 30], 2)
    server.entries[2] = numeric_entry("misjudged", [58, 2], 2, listed_sizes=[30, 30])
    server.entries[3] = numeric_entry("skewed", [57, 3], 2)
    server.entries[4] = numeric_entry("cut", [56, 4], 2)
    server.entries[4].fault = "truncated"
    sample = draw_sample(factors="balance")
    assert [(member.id, member.code) for member in sample.manifest.datasets] == [(3, "0"), (4, "0"), (1, "1")]
    assert list(sample.manifest.passed_over) == [2]
    assert [isinstance(each, Dataset) for each in sample.load()] == [True, False, True]


@pytest.mark.parametrize("seed", range(5))
def test_a_family_goes_where_it_is_needed(seed):
    offers = [("0", "a"), ("0", "b"), ("1", "a"), ("1", "a"), ("2", "b"), ("2", "c")]
    candidates = pd.DataFrame(offers, columns=["code", "family"]).assign(id=range(6), has_text=False)
    drawn = draw(candidates, 2, seed, lambda id: True)
    assert drawn[["code", "family"]].to_numpy().tolist() == [["0", "b"], ["1", "a"], ["2", "c"]]


def test_families():
    names = ["fri_c0_100_5", "fri_c3_250_10", "Wilt", "wilt_seed_3_nrows_2000", "kc1", "kc2"]
    assert pd.factorize(family_of(pd.Series(names)))[0].tolist() == [0, 0, 1, 1, 2, 3]


def test_the_saved_catalogue(reference_data, tmp_path):
    def manifest(seed, name):
        catalogue = reference_data / "openml-catalogue.csv"
        return draw_sample(catalogue=catalogue, manifest=tmp_path / name, download=False, seed=seed).manifest

    first = manifest(0, "a")
    assert first.eligible == 784
    assert {member.code for member in first.datasets} == set(first.candidates)
    assert family_of(pd.Series([member.name for member in first.datasets])).is_unique
    assert manifest(0, "b") == first
    assert manifest(1, "c").datasets != first.datasets


def test_the_study_datasets_have_their_balance_and_codes(reference_data):
    index = pd.read_csv(reference_data / "openml-index.csv", index_col="id", dtype={"factor": str})
    assert index["name"].to_dict() == PAPER_DATASETS
    lost = {}
    for dataset in load_file(reference_data / "openml"):
        row = index.loc[int(dataset.name)]
        assert (len(dataset.y), dataset.y.nunique()) == (row["rows"], row["classes"])
        assert characteristics(dataset)["class_balance"] == pytest.approx(row["class_balance"], abs=1e-4)
        assert factor_code(factors_of(dataset), STUDY_EDGES) == row["factor"]
        if dropped := row["columns_with_target"] - 1 - dataset.X.shape[1]:
            lost[dataset.name] = dropped
    assert lost == {"277": 1, "40666": 2}  # a task id; the names of molecules and conformations


@pytest.mark.parametrize("fault", ["gone", "not UTF-8", "bad row"])
def test_a_file_that_can_never_be_read_is_replaced(server, fault):
    server.entries = {id: numeric_entry(f"set{id}", [15, 15], 2) for id in (1, 2)}
    server.entries[1].fault = fault
    server.entries[1].arff += {"gone": b"", "not UTF-8": b"\n% caf\xe9", "bad row": b"\n1,50%,c0,c1"}[fault]
    manifest = draw_sample(factors="classes").manifest
    assert ([member.id for member in manifest.datasets], list(manifest.passed_over)) == ([2], [1])
