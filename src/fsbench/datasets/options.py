"""Checks on the options of a source, which arrive from a command line as any kind of value."""

from collections.abc import Callable
from functools import wraps
from inspect import signature
from pathlib import Path
from typing import Annotated, Any, ParamSpec, TypeVar, get_type_hints

from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, TypeAdapter, ValidationError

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


def validated(function: Callable[P, R]) -> Callable[P, R]:
    """Convert the arguments to the annotated types, or raise an InputError that names the option."""
    parameters = signature(function)

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        try:
            bound = parameters.bind(*args, **kwargs)
        except TypeError as error:
            raise InputError(f"{function.__name__}: {error}.") from None
        hints = get_type_hints(function, include_extras=True)
        for name, value in bound.arguments.items():
            if parameters.parameters[name].kind.name != "VAR_KEYWORD":
                bound.arguments[name] = _convert(name, value, hints.get(name, Any))
        return function(*bound.args, **bound.kwargs)

    return call


def _convert(name: str, value: Any, kind: Any) -> Any:
    try:
        return TypeAdapter(list[kind], config=ConfigDict(arbitrary_types_allowed=True)).validate_python(
            [value]
        )[0]
    except ValidationError as error:
        rule = error.errors()[0]["msg"].removeprefix("Value error, ")
        raise InputError(
            f"The option {name}={value!r} is not allowed: {rule[0].lower()}{rule[1:]}."
        ) from None
