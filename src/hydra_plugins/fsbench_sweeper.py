"""A Hydra sweeper that hands the whole grid to the task in one call, so that its cells can share work."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from hydra.core.config_store import ConfigStore
from hydra.plugins.sweeper import Sweeper
from hydra.types import HydraContext
from omegaconf import DictConfig

from fsbench.cli.grid import compose_grid


@dataclass
class GridSweeper(Sweeper):
    """The sweeper ``hydra/sweeper=grid``.

    Parameters
    ----------
    params : dict
        A study's axes. ``compose_grid`` reads them from each config that it composes.
    """

    params: dict[str, str] = field(default_factory=dict)

    def setup(self, *, hydra_context: HydraContext, task_function: Callable, config: DictConfig) -> None:
        """Keep what composing needs."""
        self.loader, self.task, self.master = hydra_context.config_loader, task_function, config

    def sweep(self, arguments: list[str]) -> Any:
        """Call the task with a function from any further overrides to the grid."""
        return self.task(partial(compose_grid, self.loader, self.master, *arguments))


@dataclass
class _Config:
    _target_: str = f"{__name__}.GridSweeper"
    params: dict[str, str] = field(default_factory=dict)


ConfigStore.instance().store(group="hydra/sweeper", name="grid", node=_Config, provider="fsbench")
