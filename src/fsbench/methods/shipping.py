"""Pickles that carry the user's source code, so that a worker runs exactly the code that was fingerprinted
and needs none of the user's files."""

import importlib.util
import pickle
import sys
from importlib.abc import MetaPathFinder, SourceLoader
from importlib.machinery import ModuleSpec
from typing import Any

import cloudpickle

from .code import Modules


def pack(value: Any, modules: Modules) -> bytes:
    return pickle.dumps((modules, cloudpickle.dumps(value)))


def unpack(packed: bytes) -> Any:
    modules, pickled = pickle.loads(packed)
    if modules:
        sys.meta_path.insert(0, _Importer(modules))
    return pickle.loads(pickled)


class _Importer(MetaPathFinder, SourceLoader):  # type: ignore[misc]
    def __init__(self, modules: Modules) -> None:
        self.modules = modules

    def find_spec(self, fullname: str, *_: Any) -> ModuleSpec | None:
        return importlib.util.spec_from_loader(fullname, self) if fullname in self.modules else None

    def get_filename(self, fullname: str) -> str:
        return self.modules[fullname][0]

    def get_data(self, path: str) -> bytes:
        return dict(self.modules.values())[path]
