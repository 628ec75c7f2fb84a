"""Maximum, minimum and exponential in forms that LLVM can vectorise.

numba's own maxima keep Python's rules for NaN and its exponential calls the C library, so loops stay scalar.
"""

from math import factorial, log
from typing import Any

import numpy as np
from numba import float64
from numba.extending import intrinsic

from .native import kernel

TAYLOR = np.array([1 / factorial(power) for power in range(13)])
LN2 = log(2)
LN2_HEAD = float(np.float32(LN2))  # short enough that its multiples are exact
LN2_TAIL = -1.904654299957768e-09
ROUNDER = 1.5 * 2**52 + 1023  # adding it leaves the nearest integer's biased exponent in the low bits


def _extreme(comparison: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(builder.fcmp_ordered(comparison, *values, flags=flags), *values, flags=flags)

    return float64(float64, float64), generate


@intrinsic
def larger(typing_context: Any, a: Any, b: Any) -> Any:
    """max(a, b), where neither is NaN."""
    return _extreme(">")


@intrinsic
def smaller(typing_context: Any, a: Any, b: Any) -> Any:
    """min(a, b), where neither is NaN."""
    return _extreme("<")


@kernel(fastmath={"contract"})
def exp(x: float) -> float:
    """exp(x) for x ≤ 0 to the last bit or two."""
    x = larger(x, -700.0)
    rounded = np.float64(x * (1 / LN2) + ROUNDER)
    power = rounded - ROUNDER
    rest = x - power * LN2_HEAD - power * LN2_TAIL
    square = rest * rest
    series = TAYLOR[12]
    for i in range(8, -1, -4):  # four terms at a time, so that the products do not wait on each other
        terms = TAYLOR[i] + TAYLOR[i + 1] * rest + (TAYLOR[i + 2] + TAYLOR[i + 3] * rest) * square
        series = series * (square * square) + terms
    return series * np.int64(rounded.view(np.int64) << 52).view(np.float64)
