"""Maxima that LLVM can vectorise. Those of numba keep Python's rules for NaN, which makes loops scalar."""

from typing import Any

from numba import float64
from numba.extending import intrinsic


def _extreme(comparison: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        flags = ("nnan", "nsz")
        return builder.select(builder.fcmp_ordered(comparison, *values, flags=flags), *values, flags=flags)

    return float64(float64, float64), generate


@intrinsic
def larger(typing_context: Any, a: Any, b: Any) -> Any:
    return _extreme(">")


@intrinsic
def smaller(typing_context: Any, a: Any, b: Any) -> Any:
    return _extreme("<")
