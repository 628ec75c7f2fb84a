import sys
from itertools import product
from pathlib import Path

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from fsbench import CONF
from fsbench.cli.grid import compose_grid
from fsbench.cli.launch import read_command_line
from fsbench.errors import InputError


def both_ways(axes, folder):
    search = f"hydra.searchpath=['file://{folder}']"
    with initialize_config_dir(str(CONF), version_base="1.3"):
        master = compose("config", [search], return_hydra_config=True)
        lines = [f"{key}={','.join(values)}" for key, values in axes.items()]
        grid = compose_grid(GlobalHydra.instance().config_loader(), master, *lines)
        combinations = product(*([f"{key}={value}" for value in values] for key, values in axes.items()))
        slow = [
            OmegaConf.to_container(compose("config", [search, *each]), resolve=True) for each in combinations
        ]
    ours = ("choices", "overrides", "changed")
    return [{key: value for key, value in config.items() if key not in ours} for config in grid], slow


@pytest.mark.parametrize(
    "yaml",
    [
        "_target_: a.b\nwidth: ${folds}\nother: ${classifier._target_}",
        "# @package _global_\nfs:\n  _target_: a.b\nseed: 7\nnoise:\n  labels: 0.1",
    ],
    ids=["interpolates across groups", "reaches outside its group"],
)
def test_merging_equals_composing_each_cell(yaml, tmp_path):
    (tmp_path / "fs").mkdir()
    (tmp_path / "fs" / "mine.yaml").write_text(yaml)
    axes = {"fs": ["mrmr", "mine"], "classifier": ["knn", "mlp"], "folds": ["3", "4"]}
    fast, slow = both_ways(axes, tmp_path)
    assert fast == slow


def test_each_kind_of_override_applies_as_in_hydra(tmp_path):
    axes = {
        "classifier": ["mlp"],
        "classifier.hidden_layer_sizes.0": ["7"],
        "noise": ["{labels:0.2}"],
        "+extra.deep": ["[1,2]"],
        "++seed": ["3"],
        "~folds": ["10"],
    }
    (fast,), (slow,) = both_ways(axes, tmp_path)
    assert fast == slow


@pytest.fixture
def grid(launch_folder, monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    monkeypatch.setattr(sys, "argv", ["fsbench"])
    return lambda line: read_command_line("config", "", line.split(), reads_runs=False)


def write(path, text):
    Path("my_conf", path).parent.mkdir(parents=True, exist_ok=True)
    Path("my_conf", path).write_text(text)


def test_an_option_applies_to_the_choices_that_have_it(grid):
    configs = grid("fs=relieff,anova fs.n_neighbors=3,5")
    assert [config["fs"].get("n_neighbors") for config in configs] == [3, 5, None]
    assert [config["changed"] for config in configs] == [["fs.n_neighbors"], [], []]
    assert [config["dataset"].get("path") for config in grid("dataset=wine,file dataset.path=t.csv")] == [
        None,
        "t.csv",
    ]
    for line in ("classifier.C=2", "+classifier.C=2"):  # a parameter that the YAML file omits
        assert [config["classifier"].get("C") for config in grid(f"classifier=logistic,knn {line}")] == [
            2,
            None,
        ]
    with pytest.raises(InputError, match=r"no setting fs.n_neighbors. The settings of fs=anova are: none"):
        grid("fs=anova,mrmr fs.n_neighbors=3")


def test_a_range_of_floats_holds_the_numbers_that_one_would_type(grid):
    assert [config["subset"]["value"] for config in grid("subset.value=range(0.1,0.5,0.1)")] == [
        0.1,
        0.2,
        0.3,
        0.4,
    ]
    assert [config["noise"]["labels"] for config in grid("noise.labels=range(0,0.9,0.3)")] == [0, 0.3, 0.6]


def test_names_that_look_like_numbers_stay_as_typed(grid):
    line = "dataset=file dataset.path=1e3 dataset.target=1_2 dataset.groups=null"
    line += " dataset.drop=[1.10,true,'a,1',x1]"
    (dataset,) = (config["dataset"] for config in grid(line))
    assert [dataset[key] for key in ("path", "target", "drop", "groups")] == [
        "1e3",
        "1_2",
        ["1.10", "true", "a,1", "x1"],
        None,
    ]


def test_any_group_may_bring_axes(grid):
    params = (
        "hydra:\n  sweeper:\n    params:\n      fs: mi,gini,relieff\n      seed: 0,1\n      fs.absent: 1,2\n"
    )
    write("experiment/mine.yaml", f"# @package _global_\n{params}")
    assert len(grid("--config-dir my_conf +experiment=mine")) == 6
    assert len(grid("--config-dir my_conf +experiment=mine seed=5")) == 3


def test_a_config_may_refer_to_the_launch_folder_and_its_own_choices(grid, launch_folder):
    write("dataset/mine.yaml", "_target_: a.b\npath: ${hydra:runtime.cwd}/${hydra:runtime.choices.fs}.csv")
    paths = [config["dataset"]["path"] for config in grid("--config-dir my_conf dataset=mine fs=mi,su")]
    assert paths == [f"{launch_folder}/mi.csv", f"{launch_folder}/su.csv"]


@pytest.mark.parametrize(
    ("line", "alternative"),
    [
        ("hydra/launcher=joblib", "workers or scheduler"),
        ("+hydra.job.env_set.A=1", "Export the variables"),
        ("+hydra.callbacks.mine._target_=hydra.experimental.callback.Callback", "fsbench.benchmark"),
        ("output=${hydra:runtime.output_dir}", "runtime.cwd"),
    ],
)
def test_what_needs_hydras_jobs_is_refused_with_the_alternative(grid, line, alternative):
    with pytest.raises(InputError, match=alternative):
        grid(line)
