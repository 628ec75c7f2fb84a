"""How much memory this process may still take, and sparing it the garbage collector."""

import gc
import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from types import ModuleType

import psutil

_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# By the controller's name, which version 2 leaves empty: the files of the limit and the use, and the entry of
# memory.stat for the cached files that the system would give up.
_CGROUP_FILES = {
    "": ("memory.max", "memory.current", "inactive_file"),
    "memory": ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"),
}


def available_memory() -> int:
    """Return the free bytes of the machine, or fewer if a container or a SLURM job allows fewer.

    Returns
    -------
    int
    """
    return max(min([psutil.virtual_memory().available, *_cgroup_room(), *_slurm_room()]), 0)


def _cgroup_room() -> Iterator[int]:
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else []:
        _, controller, group = line.split(":", 2)
        if controller not in _CGROUP_FILES:
            continue
        limit, used, cached = _CGROUP_FILES[controller]
        for level in (Path(group), *Path(group).parents):  # a limit on any parent holds too
            folder = _CGROUPS / controller / level.relative_to("/")
            with suppress(OSError, ValueError, KeyError):  # not mounted here, or "max"
                room = int((folder / limit).read_text()) - int((folder / used).read_text())
                yield room + int(
                    dict(map(str.split, (folder / "memory.stat").read_text().splitlines()))[cached]
                )


def _slurm_room() -> Iterator[int]:
    """Some clusters enforce a job's memory by watching it, with no cgroup."""
    per_core = int(os.environ.get("SLURM_MEM_PER_CPU", 0)) * int(os.environ.get("SLURM_CPUS_ON_NODE", 1))
    if megabytes := int(os.environ.get("SLURM_MEM_PER_NODE", per_core)):
        yield (megabytes << 20) - psutil.Process().memory_info().rss


def import_and_freeze_gc(name: str) -> ModuleType:
    """Import a module, and exempt all objects so far from garbage collection.

    Libraries make a million objects that never become garbage. Left to itself, the collector walks them
    again and again: while importing, in the middle of timed fits, and at exit.

    Parameters
    ----------
    name : str

    Returns
    -------
    module
    """
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        return import_module(name)
    finally:
        gc.freeze()
        if was_enabled:
            gc.enable()


@contextmanager
def frozen_gc() -> Iterator[None]:
    """Exempt all objects so far from garbage collection for the length of a block, in a user's process.

    Yields
    ------
    None
    """
    was_frozen = gc.get_freeze_count() > 0
    gc.freeze()
    try:
        yield
    finally:
        if not was_frozen:
            gc.unfreeze()
