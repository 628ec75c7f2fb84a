import subprocess
import sys
from pathlib import Path

import pytest
from commands import free_port, write_selector


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run fs=mrmr,mrmrr", "Choose from: anova, boosting"),
        ("run study=nope", "filter_impact"),
        ("run flods=3", "folds"),
        ("run fs=anova,relieff fs.n_bins=5", "fs=relieff are: robust, n_neighbors"),
        ("run fs.n_bins=0", "n_bins"),
        ("run classifier=knn classifier.n_neighbors=-1", "n_neighbors"),
        ("run folds=1", "folds=1"),
        ("run folds=500", "Lower folds"),
        ("run subset.value=7", "subset=count"),
        ("run noise.labels=2", "noise.labels=2"),
        ("run workers=1,2", "one value"),
        ("run study=label_noise,first_look", "one study"),
        ("run hydra.mode=RUN", "its own sweeper"),
        ("run tracking.uri=sqlite:///table.csv", "not a database"),
        ("run metric=auc", "roc_auc"),
        ("run fs.n_features_to_select=3", "no setting"),
        ("run mrmr", "key=value"),
        ("run classifier=multinomial_nb", "preprocess=binned"),
        ("run dataset=wine subset=relevant", "known relevant features"),
        ("run dataset=file", "dataset.path="),
        ("run dataset=file dataset.path=absent.csv", "absent.csv"),
        ("run dataset=file dataset.path=table.csv 'dataset.target=Größe (cm)'", "Größe (cm)"),
        ("run dataset=file dataset.path=table.csv", "class"),
        ("run tracking.uri=somewhere", "sqlite:///"),
        ("recommend classifier=none", "classifier"),
        ("recommend seed=1,2", "one table"),
        ("recommend subset=count", "searches for the size"),
        ("recommend subset.value=0.5", "searches for the size"),
        ("recommend output=table.csv", "not a folder"),
        ("report", "no experiment 'fsbench'"),
    ],
)
def test_one_clear_message_and_nothing_written(fsbench, line, message):
    Path("table.csv").write_text("a,b,label\n" + "".join(f"{i % 7}.5,{i % 3},yes\n" for i in range(30)))
    outcome = fsbench(line)
    assert outcome.status == 1
    assert message in outcome.text
    assert "Traceback" not in outcome.text
    assert not Path("mlruns/artifacts").exists()


def test_a_dead_tracking_server_is_named(fsbench):
    assert "does not answer" in fsbench(f"run tracking.uri=http://127.0.0.1:{free_port()}").text


def test_a_users_file_cannot_hide_behind_a_built_in(fsbench):
    write_selector("mrmr", "")
    assert "name of a built-in" in fsbench("run --config-dir my_conf").text


@pytest.mark.parametrize("line", ["--help", "run --help", "run fs=typo", "run folds=0"])
def test_help_and_typos_load_no_heavy_library(line):
    script = (
        "import sys, atexit; from fsbench.cli import main\n"
        "atexit.register(lambda: print({'numpy', 'mlflow'} & set(sys.modules)))\nmain()"
    )
    output = subprocess.run(
        [sys.executable, "-c", script, *line.split()], capture_output=True, text=True
    ).stdout
    assert output.endswith("set()\n")
