"""Finds the source files and library releases behind some modules, without importing any."""

import ast
import hashlib
import importlib.util
import site
import sys
from collections.abc import Collection, Iterable, Iterator
from contextlib import suppress
from functools import cache
from importlib import metadata
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from typing import NamedTuple

from fsbench.digest import digest

Sources = dict[str, tuple[str, bytes]]  # path and content, by module name

# Known by their release even where a target lies in them, since they are too large to read.
_LARGE_LIBRARIES = {"sklearn": "scikit-learn", "numpy": "numpy", "scipy": "scipy", "pandas": "pandas"}
_distributions_by_package = cache(metadata.packages_distributions)


class Code(NamedTuple):
    """The code that some modules depend on.

    Attributes
    ----------
    sources : dict
        The files of fsbench, of the user, and of the packages that hold a target.
    releases : dict
        The release of every other library that these import.
    """

    sources: Sources
    releases: dict[str, str]

    @property
    def source_hash(self) -> str:
        """Hash of the files' content, wherever they lie."""
        return digest({name: hashlib.sha256(text).hexdigest() for name, (_, text) in self.sources.items()})

    @property
    def user_sources(self) -> Sources:
        """The files that are not installed, and so may be missing on a worker's machine."""
        return {
            name: source
            for name, source in self.sources.items()
            if source[0].endswith(".py") and is_user_module(name)
        }


def find_code(modules: Iterable[str], targets: Collection[str] = ()) -> Code:
    """Follow the imports of ``modules``, down to the releases of installed libraries.

    Parameters
    ----------
    modules : iterable of str
        Module names. Others, such as a function's dotted path, stand for the modules they lie in.
    targets : collection of str
        Dotted paths whose packages are read even if installed, as their author may be editing them.

    Returns
    -------
    Code
    """
    read_anyway = {"fsbench", *map(_package, targets)} - set(_LARGE_LIBRARIES)
    code, pending, seen = Code({}, {}), list(modules), set()
    while pending:
        name = pending.pop()
        if name in seen or (package := _package(name)) in sys.stdlib_module_names:
            continue
        seen.add(name)
        if package not in read_anyway and (release := _release(package)):
            code.releases[package] = release
            continue
        if path := _file(_find(name)):
            code.sources[name] = str(path), path.read_bytes() if path.is_file() else b""
            pending += _imports(name, *code.sources[name])
        if package != "fsbench":  # importing a module runs its parents; ours only list what they hold
            pending.append(name.rpartition(".")[0] or name)
    return code


def is_user_module(name: str) -> bool:
    """Return whether a module is a notebook or a loose file, rather than fsbench or a library.

    Parameters
    ----------
    name : str

    Returns
    -------
    bool
    """
    package = _package(name)
    return package != "fsbench" and package not in sys.stdlib_module_names and not _release(package)


def _package(name: str) -> str:
    return name.partition(".")[0]


def _release(package: str) -> str | None:
    """Name the installed release of a package, wherever on the path it is installed."""
    if not (spec := _find(package)) or not (path := _file(spec)):
        return None
    folder = path.parent if spec.submodule_search_locations is None else path.parent.parent
    return _release_in(folder, package, folder.stat().st_mtime_ns if folder.is_dir() else 0)


@cache
def _release_in(folder: Path, package: str, changed: int) -> str | None:
    """The time at which the folder ``changed`` makes the cache notice an install."""
    # A checkout can hold an .egg-info folder, but only an installer writes .dist-info.
    if str(folder) not in site.getsitepackages() and not any(folder.glob("*.dist-info")):
        return None
    found = list(metadata.distributions(name=_LARGE_LIBRARIES.get(package, package), path=[str(folder)]))
    found = found or [metadata.distribution(name) for name in _distributions_by_package().get(package, [])]
    # What was installed from a folder or from git can change under one version, and its list of hashes tells.
    return " ".join(
        each.read_text("RECORD") or "" if each.read_text("direct_url.json") else each.version
        for each in found
    )


def _find(name: str) -> ModuleSpec | None:
    parent, _, child = name.rpartition(".")
    if not parent:
        with suppress(ValueError):  # a notebook's module has no spec
            return None if name == "__main__" else importlib.util.find_spec(name)
    elif (spec := _find(parent)) and spec.submodule_search_locations:
        return PathFinder.find_spec(child, list(spec.submodule_search_locations))
    return None


def _file(spec: ModuleSpec | None) -> Path | None:
    if spec and spec.has_location:
        return Path(str(spec.origin))
    folders = list((spec and spec.submodule_search_locations) or [])  # a package without __init__.py
    return Path(folders[0], "__init__.py") if folders else None


@cache
def _imports(name: str, path: str, source: bytes) -> list[str]:
    package = name if Path(path).stem == "__init__" else name.rpartition(".")[0]
    return list(_imported_names(ast.parse(source if path.endswith(".py") else b""), package))


def _imported_names(node: ast.AST, package: str) -> Iterator[str]:
    """Also those inside functions."""
    if isinstance(node, ast.Import):
        yield from (alias.name for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        with suppress(ImportError):  # a relative import that is only a fallback
            module = importlib.util.resolve_name("." * node.level + (node.module or ""), package)
            yield from [module, *(f"{module}.{alias.name}" for alias in node.names)]
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imported_names(child, package)
