"""Hashes an estimator or a function so that every process agrees, and every edit shows."""

import dis
import hashlib
import uuid
from collections.abc import Iterator
from functools import cache
from types import CodeType, FunctionType, ModuleType, SimpleNamespace
from typing import Any

import cloudpickle

from .code import is_user_module

# Bookkeeping, which differs with a class's place in its file or with whether it was ever pickled.
_NOT_BEHAVIOUR = {"__dict__", "__weakref__", "__firstlineno__", "__slotnames__", "_abc_impl"}


def hash_object(value: Any, *, live: bool) -> tuple[str, set[str]]:
    """Hash an object, and list the modules that it draws on.

    Parameters
    ----------
    value : object
    live : bool
        Whether it comes from a running program, whose functions and classes may have no file, or differ from
        it. These are then hashed by their bytecode and all that they refer to, and otherwise by name.

    Returns
    -------
    hash : str
        One that matches nothing, if the object cannot be read.
    modules : set of str
    """
    hasher = _Hasher(live)
    try:
        hasher.dump(value)
    except Exception:  # it holds something like a lock or a connection: when in doubt, recompute
        return uuid.uuid4().hex, hasher.modules
    return hasher.hash.hexdigest(), hasher.modules


class _Hasher(cloudpickle.Pickler):
    """A plain pickle will not do: it holds file names, line numbers, random ids and sets in any order."""

    def __init__(self, live: bool) -> None:
        self.hash = hashlib.sha256()
        super().__init__(SimpleNamespace(write=self.hash.update))
        self.fast = True  # or equal values would be written differently according to their identity
        self.modules: set[str] = set()
        self._seen: dict[Any, int] = {}
        self._is_live = cache(lambda module: live and is_user_module(module))

    def persistent_id(self, value: Any) -> Any:
        """Return what is pickled in place of ``value``, or None to pickle it as it is."""
        if isinstance(value, set | frozenset):
            return sorted(value, key=repr)
        if isinstance(value, CodeType):
            return value.co_code, value.co_consts, value.co_names, value.co_varnames, value.co_exceptiontable
        if isinstance(value, ModuleType):
            self.modules.add(value.__name__)
            return value.__name__
        if isinstance(value, type | FunctionType):
            if value in self._seen:
                return self._seen[value]
            self._seen[value] = len(self._seen)
            return self._class(value) if isinstance(value, type) else self._function(value)
        if callable(value) and "__wrapped__" in getattr(value, "__dict__", ()):  # compiled, or cached
            return type(value), value.__wrapped__, self._is_live(type(value).__module__) and vars(value)
        return None

    def _class(self, kind: type) -> tuple:
        self.modules.add(kind.__module__)
        if not self._is_live(kind.__module__):
            return kind.__module__, kind.__qualname__
        return kind.__bases__, sorted(item for item in vars(kind).items() if item[0] not in _NOT_BEHAVIOUR)

    def _function(self, function: FunctionType) -> tuple:
        module = function.__globals__.get("__name__") or "__main__"  # a decorator copies __module__
        self.modules.add(module)
        if not self._is_live(module):
            is_decorator = "<locals>" in function.__code__.co_qualname
            return module, function.__code__.co_qualname, is_decorator and function.__closure__
        steps = list(_instructions(function.__code__))
        self.modules.update(_imported_names(steps))
        names = sorted({step.argval for step in steps if step.opcode in dis.hasname})
        scopes = [function.__globals__]
        scopes += [
            vars(module)
            for name in names
            if isinstance(module := scopes[0].get(name), ModuleType) and self._is_live(module.__name__)
        ]
        used = [(name, scope[name]) for scope in scopes for name in names if name in scope]
        return function.__code__, function.__defaults__, function.__kwdefaults__, function.__closure__, used


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


def _imported_names(steps: list[dis.Instruction]) -> Iterator[str]:
    module = ""
    for step in steps:
        if step.opname == "IMPORT_NAME":
            yield (module := step.argval)
        elif step.opname == "IMPORT_FROM":
            yield f"{module}.{step.argval}"
