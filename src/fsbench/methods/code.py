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
from typing import Any, NamedTuple

from fsbench.digest import digest

_INSTALLED = (*site.getsitepackages(), site.getusersitepackages(), sysconfig.get_path("stdlib"))

Modules = dict[str, tuple[str, bytes]]  # path and source, by name


class Code(NamedTuple):
    fingerprint: str
    user_modules: Modules  # those that are not installed, and so may be missing on a worker's machine


def find_code(targets: Iterable[Any]) -> Code:
    """Follow the imports of the targets' modules, down to the versions of installed libraries."""
    modules: Modules = {}
    versions: dict[str, str] = {}
    pending = [target.__module__ for target in targets]
    # A package of the user's may be installed, and reinstalled after an edit under the same version.
    own = {name.partition(".")[0] for name in pending} - {"sklearn"}
    while pending:
        name = pending.pop()
        package = name.partition(".")[0]
        if name in modules or package in sys.stdlib_module_names or (root := _file(package)) is None:
            continue
        if package not in own and root.startswith(_INSTALLED):
            versions[package] = str(getattr(importlib.import_module(package), "__version__", ""))
        elif path := _file(name):
            modules[name] = path, Path(path).read_bytes() if Path(path).is_file() else b""
            pending += _imports(name, *modules[name])
            if package != "fsbench":  # importing a module runs its parents; ours only list what they hold
                pending.append(name.rpartition(".")[0] or name)
    shipped = {
        name: (path, source)
        for name, (path, source) in modules.items()
        if path.endswith(".py") and not path.startswith(_INSTALLED) and name.partition(".")[0] != "fsbench"
    }
    return Code(digest(versions, {name: source for name, (_, source) in modules.items()}), shipped)


def _file(name: str) -> str | None:
    with suppress(ImportError, ValueError, AttributeError):  # `name` may be a function within a module
        if spec := importlib.util.find_spec(name):
            return spec.origin or str(Path(next(iter(spec.submodule_search_locations or [])), "__init__.py"))
    return None


@cache
def _imports(name: str, path: str, source: bytes) -> list[str]:
    """Also those inside functions."""
    package = name if Path(path).stem == "__init__" else name.rpartition(".")[0]
    nodes = ast.walk(ast.parse(source if path.endswith(".py") else b""))
    return [imported for node in nodes for imported in _names(node, package)]


def _names(node: ast.AST, package: str) -> Iterator[str]:
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):  # a relative import that is only a fallback
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from [module, *(f"{module}.{alias.name}" for alias in node.names)]
