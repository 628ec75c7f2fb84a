"""Finds the code behind a selector, so that an edit to it is never answered with a stored result."""

import ast
import importlib.util
import site
import sys
import sysconfig
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any

import joblib

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))
_OURS = ("fsbench", "hydra_plugins", "__main__", "__mp_main__")


def code_fingerprint(targets: Iterable[Any]) -> str:
    """Hash the targets' modules and what they import, down to the versions of installed libraries."""
    parts: dict[str, bytes | str] = {}
    pending = [target.__module__ for target in targets]
    # A package of the user's may be installed, and reinstalled after an edit under the same version.
    own = {name.partition(".")[0] for name in pending} - {"sklearn"}
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        if name in parts or package in sys.stdlib_module_names or (root := _file(package)) is None:
            continue
        if package not in own and _is_installed(root):
            parts[package] = _version(package)
        elif (path := _file(name)) and path.is_file():
            parts[name] = path.read_bytes()
            pending += _imports(name, path)
    return str(joblib.hash(parts))


def user_modules() -> list[ModuleType]:
    """Loaded modules that are not installed, and so may be missing on a worker's machine."""
    return [
        module
        for name, module in list(sys.modules.items())
        if name.partition(".")[0] not in _OURS
        and (file := vars(module).get("__file__") if isinstance(module, ModuleType) else None)
        and file.endswith(".py")
        and Path(file).is_absolute()
        and not _is_installed(Path(file))
        and module.__name__ == name
    ]


def _is_installed(path: Path) -> bool:
    return str(path).startswith(_INSTALLED)


@cache
def _version(package: str) -> str:
    return str(getattr(importlib.import_module(package), "__version__", ""))


@cache
def _file(name: str) -> Path | None:
    with suppress(ImportError, ValueError, AttributeError):  # `name` may be a function within a module
        if spec := importlib.util.find_spec(name):
            return Path(spec.origin or next(iter(spec.submodule_search_locations or [])))
    return None


def _imports(name: str, path: Path) -> Iterator[str]:
    """Also those inside functions."""
    package = name if path.stem == "__init__" else name.rpartition(".")[0]
    for node in ast.walk(ast.parse(path.read_bytes() if path.suffix == ".py" else b"")):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            if node.module:
                yield module
            yield from (f"{module}.{alias.name}" for alias in node.names)
