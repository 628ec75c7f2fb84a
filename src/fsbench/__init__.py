"""Which feature selector, and how many features? Answered with evidence."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from fsbench.experiment.benchmark import benchmark

__all__ = ["benchmark"]
__version__ = "0.2.0"

# A wheel carries conf/ inside the package; a checkout has it at the top.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"


def __getattr__(name: str) -> Any:
    """Import ``benchmark`` on first use, so that the command's help and the selectors load without it."""
    if name != "benchmark":
        raise AttributeError(f"module 'fsbench' has no attribute {name!r}")
    from fsbench.memory import frozen_gc, import_and_freeze_gc

    with frozen_gc():
        globals()[name] = import_and_freeze_gc("fsbench.experiment.benchmark").benchmark
    return globals()[name]


def __dir__() -> list[str]:
    return [*globals(), *__all__]
