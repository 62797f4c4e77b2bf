"""Exponentials, logarithms and trigonometry, with narrow results that are the same on every processor.

NumPy picks a routine by the processor, and their float32 results differ in the last bit. Computing in float64 and
rounding once hides that, except where an exact result lies within a float64's last bit of a tie.
"""

import numpy as np

from simt.ir.arithmetic.lanewise import patch
from simt.ir.values import LaneFunction, LaneValues

_WIDEST = {"f": np.dtype(np.float64), "c": np.dtype(np.complex128)}


def rounded_once(function: LaneFunction) -> LaneFunction:
    """The result has the first argument's type."""

    def widened(*args: LaneValues) -> LaneValues:
        dtype = args[0].dtype
        if dtype == (widest := _WIDEST[dtype.kind]):
            return function(*args)
        return function(*(arg.astype(widest) for arg in args)).astype(dtype)

    return widened


sin, cos, tan = map(rounded_once, (np.sin, np.cos, np.tan))
asin, acos, atan, atan2 = map(rounded_once, (np.arcsin, np.arccos, np.arctan, np.arctan2))
sinh, cosh, tanh = map(rounded_once, (np.sinh, np.cosh, np.tanh))
asinh, acosh, atanh = map(rounded_once, (np.arcsinh, np.arccosh, np.arctanh))
exp, exp2, expm1 = map(rounded_once, (np.exp, np.exp2, np.expm1))
log, log2, log10, log1p = map(rounded_once, (np.log, np.log2, np.log10, np.log1p))
cbrt, hypot = map(rounded_once, (np.cbrt, np.hypot))
exp10 = rounded_once(lambda x: np.power(10.0, x))
rsqrt = rounded_once(lambda x: 1 / np.sqrt(x))


@rounded_once
def power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """C's `pow`. For a scalar exponent of 0.5 NumPy takes a square root, which differs at -0.0 and -inf."""
    if not exponent.ndim and exponent == 0.5:
        return patch(np.sqrt(base), (base == 0) | np.isinf(base), abs(base))
    return np.power(base, exponent)
