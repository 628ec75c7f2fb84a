from itertools import product

import pytest
from hydra import compose, initialize_config_dir
from hydra.core.global_hydra import GlobalHydra
from omegaconf import OmegaConf

from fsbench import CONF
from fsbench.cli.grid import compose_grid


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
    return [{k: v for k, v in config.items() if k not in ("choices", "overrides")} for config in grid], slow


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
    fast, slow = both_ways(
        {"fs": ["mrmr", "mine"], "classifier": ["lda", "mlp"], "folds": ["3", "4"]}, tmp_path
    )
    assert fast == slow
