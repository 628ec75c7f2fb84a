"""Short, stable names for plain data."""

import hashlib
import json
from typing import Any


def digest(*parts: Any) -> str:
    """Hash plain data.

    Parameters
    ----------
    *parts
        Whatever JSON can hold. Other values count by their text.

    Returns
    -------
    str
        24 hexadecimal digits.
    """
    return hashlib.sha256(json.dumps(parts, sort_keys=True, default=str).encode()).hexdigest()[:24]
