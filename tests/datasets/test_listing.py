import pandas as pd
from datasets.openml_stand_in import numeric_entry

from fsbench.cli.datasets import list_datasets
from fsbench.datasets import cone, load_synthselect, sparse_linear


def config(source, output=None, seed=0, labels=0.0, **options):
    dataset = {"_target_": f"fsbench.datasets.{source}", **options}
    noise = {"labels": labels, "drop_irrelevant": 0.0}
    return {"dataset": dataset, "seed": seed, "noise": noise, "output": output and str(output)}


def test_an_export_reads_back_with_its_ground_truth(tmp_path, capsys):
    assert list_datasets([config(name, tmp_path) for name in ("cone", "xor_5d", "multicut_5", "wine")]) == 0
    assert "0101" in capsys.readouterr().out
    assert {file.stem for file in tmp_path.glob("*.png")} == {"cone", "xor_5d", "multicut_5"}
    [back], original = load_synthselect(tmp_path / "cone.csv"), cone()
    pd.testing.assert_frame_equal(back.X, original.X, check_like=True)
    assert dict(zip(back.X, back.truth, strict=True)) == dict(zip(original.X, original.truth, strict=True))
    truth = pd.read_csv(tmp_path / "about/cone-truth.csv")
    assert truth["role"].value_counts().to_dict() == {"irrelevant": 100, "redundant": 20, "relevant": 3}


def test_each_point_of_a_sweep_gets_its_own_files(tmp_path):
    list_datasets([config("trigonometric", tmp_path, labels=share) for share in (0.0, 0.1)])
    clean, noisy = (pd.read_csv(tmp_path / f"trigonometric-labels={share}.csv") for share in (0.0, 0.1))
    assert (clean["Target"] != noisy["Target"]).sum() == 20


def test_an_export_spares_its_source_and_holds_no_formula(tmp_path):
    text = "=1+1,y\n" + "-1.5,=a\n2,b\n" * 3
    (tmp_path / "own.csv").write_text(text)
    list_datasets(
        [config("load_padded_file", tmp_path, path=str(tmp_path / "own.csv"), redundant=0, irrelevant=0)]
    )
    assert (tmp_path / "own.csv").read_text() == text
    assert (tmp_path / "own-export.csv").read_text().splitlines()[:2] == ["'=1+1,y", "-1.5,'=a"]


def test_a_sample_with_a_member_that_cannot_be_had(server, tmp_path, capsys):
    server.entries = {1: numeric_entry("one", [9, 9], 2), 2: numeric_entry("two", [9, 9, 9], 2)}
    server.entries[2].fault = "truncated"
    assert list_datasets([config("load_openml_sample", tmp_path / "out", factors=["classes"])]) == 1
    assert "SKIPPED two_2" in capsys.readouterr().out
    assert (tmp_path / "out/openml_sample-coverage.png").stat().st_size > 0


def test_a_regression_is_listed_and_exported(tmp_path, capsys):
    assert list_datasets([config("sparse_linear", tmp_path, labels=0.1, irrelevant=5)]) == 0
    assert "15 features; the target 'Target' is a number from" in capsys.readouterr().out
    [back] = load_synthselect(tmp_path / "sparse_linear.csv")
    assert (back.task, back.n_relevant) == ("regression", 10)
    assert 15 <= (abs(back.y - sparse_linear(irrelevant=5).y) > 1e-9).sum() <= 20
    assert (tmp_path / "sparse_linear.png").stat().st_size > 0
