import logging

import numpy as np
import pandas as pd
import pytest
from datasets.openml_stand_in import Entry, StandIn, numeric_entry

from fsbench.datasets import Dataset, Unavailable, load_openml, load_openml_paper, load_openml_suite
from fsbench.datasets.openml.downloads import Downloads
from fsbench.datasets.openml.sources import READY_LISTS
from fsbench.errors import InputError

MIXED = """@relation mixed
@attribute key numeric
@attribute leak numeric
@attribute 'other leak' numeric
@attribute größe numeric
@attribute grade {3,1,2}
@attribute class {yes,no,unused}
@data
7,1,1,1.5,3,yes
9,0,0,?,1,no
4,1,1,2.5,?,yes
5,0,0,0.5,2,no
6,0,0,0.5,2,?
"""
SPARSE = """@relation sparse
@attribute a integer
@attribute b integer
@attribute class {no,yes}
@data
{0 2, 2 yes}
{1 3}
{2 yes}
{}
"""


def test_nominal_ignored_and_missing_cells(server):
    fields = {"row_id_attribute": "key", "ignore_attribute": ["leak", "other leak"], "version": 3}
    server.entries[5] = Entry("mixed", MIXED.encode(), fields=fields)
    dataset = load_openml(np.int64(5))
    assert (dataset.name, dataset.settings) == ("mixed_5", {"id": 5, "version": 3, "target": "class"})
    assert dataset.X.dtypes.astype(str).to_dict() == {"größe": "float64", "grade": "category"}
    assert dataset.y.tolist() == ["yes", "no", "yes", "no"]
    assert "'key', 'leak', 'other leak'" in dataset.notes[1]
    assert "data row 5" in dataset.notes[0]


def test_sparse_arff(server):
    server.entries[6] = Entry("sparse", SPARSE.encode(), fields={"format": "Sparse_ARFF"})
    assert load_openml(6).fingerprint == (dataset := load_openml(6)).fingerprint
    assert dataset.X.toarray().tolist() == [[2, 0], [0, 3], [0, 0], [0, 0]]
    assert dataset.y.tolist() == ["yes", "no", "yes", "no"]


@pytest.mark.parametrize(("folder", "id", "rows"), [("anneal-2", 2, 898), ("iris-61", 61, 150)])
def test_recorded_replies(server, reference_data, folder, id, rows):
    replies = reference_data / "openml-replies" / folder
    description = (replies / "description.xml").read_text(encoding="utf-8")
    server.entries[id] = Entry(
        folder, (replies / "dataset.arff").read_bytes(), recorded_description=description
    )
    assert len(load_openml(id).y) == rows


def test_a_cached_dataset_loads_without_the_server(server):
    server.entries[5] = Entry("mixed", MIXED.encode())
    online = load_openml(5)
    server.stop()
    offline = load_openml(5)
    assert offline.X.equals(online.X)
    assert offline.y.equals(online.y)
    assert (offline.name, offline.settings, offline.notes) == (online.name, online.settings, online.notes)


def test_a_damaged_cache_is_downloaded_again(server, tmp_path):
    server.entries[1] = numeric_entry("one", [10, 10], 2)
    first = load_openml(1, cache=tmp_path / "cache")
    [file] = (tmp_path / "cache").rglob("*.parquet")
    content = bytearray(file.read_bytes())
    content[60] ^= 0xFF
    file.write_bytes(content)
    assert load_openml(1, cache=tmp_path / "cache").X.equals(first.X)


@pytest.mark.parametrize("fault", ["truncated", "hung up"])
def test_a_cut_download_is_refused_and_not_cached(server, tmp_path, fault):
    server.entries[1] = numeric_entry("one", [10, 10], 2)
    server.entries[1].fault = fault
    with pytest.raises(InputError, match=r"dataset 1 .* checksum.* again"):
        load_openml(1, cache=tmp_path / "cache")
    assert not list((tmp_path / "cache").rglob("*.*"))
    server.entries[1].fault = None
    assert len(load_openml(1, cache=tmp_path / "cache").y) == 20


def test_unknown_deactivated_and_targetless_ids(server):
    server.entries[1] = numeric_entry("old", [10, 10], 2, status="deactivated")
    server.entries[2] = numeric_entry("open", [10, 10], 2, default_target_attribute=None)
    with pytest.raises(InputError, match=r"dataset 99.*Unknown dataset"):
        load_openml(99)
    assert load_openml(1, deactivated=True).name == "old_1"
    with pytest.raises(InputError, match="is deactivated"):
        load_openml(1)
    with pytest.raises(InputError, match=r"dataset\.target"):
        load_openml(2)
    assert load_openml(2, target="class").y.nunique() == 2


def test_a_suite_goes_on_past_what_cannot_be_had(server):
    for id in (277, 375, 377):
        server.entries[id] = numeric_entry("set", [10, 10], 2)
    server.entries[277].fault = "silent"
    server.entries[375].fault = "truncated"
    suite = load_openml_paper(timeout=0.5)
    assert [each.name for each in suite if isinstance(each, Dataset)] == ["set_377"]
    assert sum(isinstance(each, Unavailable) for each in suite) == 31


def test_a_silent_server_is_not_asked_for_every_member(server):
    server.mood = "silent"
    with pytest.raises(InputError, match=r"did not answer within 0\.2 s"):
        load_openml_paper(timeout=0.2)
    assert len(server.requests) == 2


def test_a_dead_server_and_a_foreign_reply(server):
    server.mood = "html"
    with pytest.raises(InputError, match="not OpenML's"):
        load_openml(1)
    server.stop()
    with pytest.raises(InputError, match="cannot be reached"):
        load_openml(1)


def test_the_client_is_left_as_it_was_and_its_key_stays_with_its_server(server, monkeypatch):
    import openml

    monkeypatch.setattr(openml.config, "server", f"{server.origin}/another/api/v1/xml")
    monkeypatch.setattr(openml.config, "apikey", "abc123")
    before = (openml.config.server, openml.config.connection_n_retries, list(logging.root.handlers))
    server.entries[1] = numeric_entry("one", [10, 10], 2)
    server.suites["5"] = [1]
    load_openml_suite(5, server=server.url)
    assert not any("abc123" in request for request in server.requests)
    assert before == (openml.config.server, openml.config.connection_n_retries, logging.root.handlers)


def test_a_listing_of_several_pages_ends_at_no_results(server):
    server.entries = dict.fromkeys(range(1, 10_001), Entry("same", b""))  # exactly one full page
    listing, _ = Downloads(None, None, 20).catalogue()
    assert listing["did"].tolist() == list(range(1, 10_001))
    assert server.requests[-1].endswith("/offset/10000")


def test_an_empty_catalogue(server):
    with pytest.raises(InputError, match="lists no datasets"):
        Downloads(None, None, 20).catalogue()


def test_the_key_does_not_follow_a_file_to_another_server(server, monkeypatch):
    import openml

    monkeypatch.setattr(openml.config, "apikey", "abc123")
    files = StandIn()
    try:
        files.entries[1] = numeric_entry("one", [10, 10], 2)
        server.entries[1] = numeric_entry(
            "one", [10, 10], 2, url=f"{files.origin}/data/v1/download/1/data.arff"
        )
        load_openml(1)
    finally:
        files.stop()
    assert (server.requests, files.requests) == (
        ["/api/v1/xml/data/1?api_key=abc123"],
        ["/data/v1/download/1/data.arff"],
    )


@pytest.mark.parametrize("load", [load_openml_paper, lambda: load_openml_suite("CC18")])
def test_a_stale_key_is_named_once_and_never_shown(server, monkeypatch, load):
    import openml

    monkeypatch.setattr(openml.config, "apikey", "stale")
    with pytest.raises(InputError, match="does not accept the API key") as error:
        load()
    assert "stale" not in str(error.value)
    assert len(server.requests) == 1


def test_suites_by_name_and_id_repeat_offline(server):
    grades = "@relation r\n@attribute x real\n@attribute class integer\n@data\n" + "0.5,3\n1.5,7\n" * 5
    server.entries = {1: numeric_entry("one", [10, 10], 2), 2: Entry("grades", grades.encode())}
    server.suites = {"99": [1, 3], "353": [2], "mine": [2, 1]}
    assert [(each.name, type(each)) for each in load_openml_suite("OpenML-CC18")] == [
        ("one_1", Dataset),
        ("openml_3", Unavailable),
    ]
    assert (load_openml_suite("ctr23")[0].task, load_openml(2).task) == ("regression", "classification")
    assert [each.name for each in load_openml_suite("mine")] == ["grades_2", "one_1"]
    with pytest.raises(InputError, match=r"suite other.*Unknown study"):
        load_openml_suite("other")
    server.stop()
    assert load_openml_suite(353)[0].name == "grades_2"


def test_a_ready_list_needs_no_listing(server):
    server.entries[1458] = numeric_entry("arcene", [5, 5], 20)
    assert [each.name for each in load_openml_suite("wide") if isinstance(each, Dataset)] == ["arcene_1458"]


def test_the_ready_lists_match_the_catalogue(reference_data):
    catalogue = pd.read_csv(reference_data / "openml-catalogue.csv", index_col="did")
    wide, regression = (catalogue.loc[list(members)] for members in READY_LISTS.values())
    assert [wide["name"].to_dict(), regression["name"].to_dict()] == list(READY_LISTS.values())
    assert {*wide["status"], *regression["status"]} == {"active"}
    assert wide.eval("NumberOfFeatures > NumberOfInstances and NumberOfClasses > 1").all()
    assert regression.eval("NumberOfFeatures > 20 and NumberOfClasses == 0").all()


def test_the_next_clients_listing(server, monkeypatch):
    import openml

    monkeypatch.setattr(openml.datasets, "list_datasets", lambda: pd.DataFrame({"did": [4]}))
    assert Downloads(None, None, 20).catalogue()[0]["did"].tolist() == [4]


def test_a_client_that_hangs_is_left_behind(server):
    with pytest.raises(InputError, match="did not answer"):
        Downloads(None, None, 0.05).connection.through_client("the catalogue", server.stopping.wait)
