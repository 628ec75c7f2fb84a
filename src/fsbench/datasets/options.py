"""Checks on the options of a source, which arrive from a command line as any kind of value."""

from collections.abc import Callable
from functools import cache, wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, Literal, ParamSpec, TypeVar

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, ValidationError, validate_call

from fsbench.errors import InputError

P = ParamSpec("P")
R = TypeVar("R")


def _no_boolean(value: Any) -> Any:
    if isinstance(value, bool):
        raise ValueError("input should be a number")
    return value


def _text(value: Any) -> Any:
    return str(value) if isinstance(value, int | float) else value


def _listed(value: Any) -> Any:
    if value is None:
        return []
    return [value] if isinstance(value, str | int | float) else value


def _absolute(path: Path) -> Path:
    """A link to a file keeps its own name, which is the one with the telling suffix."""
    path = path.expanduser()
    return path.resolve() if path.is_dir() else path.parent.resolve() / path.name


NUMBER = BeforeValidator(_no_boolean)
TEXT = BeforeValidator(_text)
ONE_OR_MORE = BeforeValidator(_listed)

Count = Annotated[int, Field(ge=0), NUMBER]
Positive = Annotated[int, Field(ge=1), NUMBER]
Share = Annotated[float, Field(ge=0, le=1), NUMBER]
Name = Annotated[str, TEXT]
Names = Annotated[list[Name] | tuple[Name, ...], ONE_OR_MORE]
Location = Annotated[Path, TEXT, AfterValidator(_absolute)]
TaskOption = Literal["auto", "classification", "regression"]


def validated(function: Callable[P, R]) -> Callable[P, R]:
    """Convert a function's arguments to their annotated types, or raise an InputError that names the option.

    Parameters
    ----------
    function : callable

    Returns
    -------
    callable
    """
    # Built at the first call: a schema for every source would slow each command's start.
    checked = cache(lambda: validate_call(config=ConfigDict(arbitrary_types_allowed=True))(function))

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            return checked()(*args, **kwargs)
        except ValidationError as error:
            first = error.errors()[0]
            name = first["loc"][0]
            name = list(signature(function).parameters)[name] if isinstance(name, int) else name
            given = "" if first["type"].startswith("missing") else f"={first['input']!r}"
            rule = first["msg"].removeprefix("Value error, ")
            raise InputError(f"Cannot take the option {name}{given}: {rule[0].lower()}{rule[1:]}.") from None

    return call


def changed(options: Any) -> dict[str, Any]:
    """List the fields of a dataclass that are not at their defaults.

    Parameters
    ----------
    options : dataclass

    Returns
    -------
    dict
    """
    return {
        name: value
        for name, value in vars(options).items()
        if value not in (getattr(type(options), name), [])
    }
