"""Carries users' objects to workers, which run the very code that was hashed, without its files."""

import importlib.util
import pickle
import sys
from contextlib import ExitStack, suppress
from functools import cached_property, lru_cache
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from typing import Any

import cloudpickle

from .code import Sources


class Packed:
    """An object that is pickled once, with the user's source files, and unpickled only where it is used.

    Parameters
    ----------
    value : object
    sources : dict
        The modules that it needs and a worker may lack.
    live : bool
        Whether these modules may differ in memory from their files, as in a notebook.
    """

    def __init__(self, value: Any, sources: Sources, *, live: bool) -> None:
        self.value, self._sources, self._live = value, sources, live

    @cached_property
    def value(self) -> Any:
        """The object."""
        return _unpack(self.pickled)

    @cached_property
    def pickled(self) -> bytes:
        """The object and the sources, as bytes."""
        with suppress(Exception), ExitStack() as stack:  # a module that holds a lock, say, goes as its file
            for name in self._sources.keys() & sys.modules if self._live else ():
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            return pickle.dumps((self._sources, cloudpickle.dumps(self.value)))
        return pickle.dumps((self._sources, cloudpickle.dumps(self.value)))

    def __getstate__(self) -> dict[str, bytes]:
        return {"pickled": self.pickled}


@lru_cache(maxsize=64)
def _unpack(packed: bytes) -> Any:
    sources, pickled = pickle.loads(packed)
    if sources:
        sys.meta_path.insert(0, _Importer(sources))
    return pickle.loads(pickled)


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    """cloudpickle alone would miss a module that is imported inside a function."""

    def __init__(self, sources: Sources) -> None:
        self.sources = sources

    def find_spec(self, fullname: str, *_: Any) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(fullname, self) if fullname in self.sources else None

    def get_filename(self, fullname: str) -> str:
        return self.sources[fullname][0]

    def get_data(self, path: str) -> bytes:
        return dict(self.sources.values())[path]
