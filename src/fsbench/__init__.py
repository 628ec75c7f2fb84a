"""Which feature selector, and how many features? Answered with evidence."""

from pathlib import Path

__version__ = "0.1.0"

# A wheel carries conf/ inside the package; a checkout has it at the top.
_PACKAGE = Path(__file__).resolve().parent
CONF = _PACKAGE / "conf" if (_PACKAGE / "conf").is_dir() else _PACKAGE.parents[1] / "conf"
