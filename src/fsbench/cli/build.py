"""Loads the datasets that a config names."""

from fsbench.datasets import Dataset, Unavailable, drop_irrelevant
from fsbench.methods.targets import import_target, options_of, takes

from .grid import Config


def load_datasets(config: Config) -> list[Dataset | Unavailable]:
    return add_noise(read_source(config), config)


def read_source(config: Config) -> list[Dataset | Unavailable]:
    seed = {"seed": config["seed"]} if source_is_seeded(config) else {}
    loaded = import_target(config["dataset"]["_target_"])(**seed | options_of(config["dataset"]))
    return loaded if isinstance(loaded, list) else [loaded]


def source_is_seeded(config: Config) -> bool:
    return takes(import_target(config["dataset"]["_target_"]), "seed")


def add_noise(datasets: list[Dataset | Unavailable], config: Config) -> list[Dataset | Unavailable]:
    share, seed = config["noise"]["drop_irrelevant"], config["seed"]
    return [drop_irrelevant(each, share, seed) if isinstance(each, Dataset) else each for each in datasets]
