"""Loads the datasets that a config names."""

from dataclasses import replace

from fsbench.datasets import Dataset, Unavailable, drop_irrelevant
from fsbench.methods.sections import Section, import_target, options_of, takes

from .settings import Config


def load_datasets(config: Config) -> list[Dataset | Unavailable]:
    """Return what the config's source yields, with its share of irrelevant columns dropped.

    Parameters
    ----------
    config : dict

    Returns
    -------
    list of Dataset or Unavailable
    """
    return add_noise(read_source(config["dataset"], config["seed"]), config)


def read_source(section: Section, seed: int) -> list[Dataset | Unavailable]:
    """Return what the source of a ``dataset`` section yields. The seed goes to a source that takes one.

    Parameters
    ----------
    section : dict
    seed : int

    Returns
    -------
    list of Dataset or Unavailable
    """
    source = import_target(section["_target_"])
    seeds = {"seed": seed} if takes(source, "seed") else {}
    loaded = source if isinstance(source, Dataset) else source(**seeds | options_of(section))
    if isinstance(loaded, Dataset):
        loaded = [replace(loaded, name=section.get("_name_", loaded.name))]  # a Python caller's name for it
    return [each.memory_mapped() if isinstance(each, Dataset) else each for each in loaded]


def add_noise(datasets: list[Dataset | Unavailable], config: Config) -> list[Dataset | Unavailable]:
    """Drop the config's share of irrelevant columns from each dataset.

    Parameters
    ----------
    datasets : list of Dataset or Unavailable
    config : dict

    Returns
    -------
    list of Dataset or Unavailable
    """
    share, seed = config["noise"]["drop_irrelevant"], config["seed"]
    return [drop_irrelevant(each, share, seed) if isinstance(each, Dataset) else each for each in datasets]
