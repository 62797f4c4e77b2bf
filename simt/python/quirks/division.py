"""`//`, `%` and `round` of floats, by the formulas that numba-cuda compiles."""

import numpy as np

from simt.ir.arithmetic.floats import round_to_int64
from simt.ir.arithmetic.fma import fma
from simt.ir.arithmetic.lanewise import patch, select
from simt.ir.values import LaneValues, uniform
from simt.python.quirks.powers import float_power


def _truncated_remainder(a: LaneValues, b: LaneValues) -> LaneValues:
    """What the compiler puts in the place of C's `fmod`. It is wrong once the quotient is too big to be exact."""
    magnitude = fma(-np.floor(abs(a) / abs(b)), abs(b), abs(a))
    return select(a < 0, -magnitude, magnitude)


def _has_wrong_sign(remainder: LaneValues, b: LaneValues) -> LaneValues:
    return (remainder != 0) & ((remainder < 0) != (b < 0))


def mod(a: LaneValues, b: LaneValues) -> LaneValues:
    remainder = _truncated_remainder(a, b)
    remainder = patch(remainder, _has_wrong_sign(remainder, b), remainder + b)
    return patch(remainder, remainder == 0, np.copysign(0, b))


def floordiv(a: LaneValues, b: LaneValues) -> LaneValues:
    remainder = _truncated_remainder(a, b)
    nearly_whole = (a - remainder) / b - _has_wrong_sign(remainder, b)
    whole = np.floor(nearly_whole)
    whole = whole + (nearly_whole - whole > 0.5)
    whole = patch(whole, nearly_whole == 0, 0 * a / b)
    return patch(whole, b == 0, a / b)


def round_to_digits(x: LaneValues, digits: LaneValues) -> LaneValues:
    """`round(x, digits)`: scale in float64, round by way of an int64, and scale back."""
    wide, ten = x.astype(np.float64), uniform(10, np.float64)
    # 1e22 is the last exact power of ten. Scaling in two steps also keeps the factor finite for longer.
    second_factor = select(digits > 22, 1e22, 1.0)
    factor = float_power(ten, select(digits > 22, digits - 22, abs(digits)))
    scaled = select(digits < 0, wide / factor, wide * factor * second_factor)
    whole = round_to_int64(scaled).astype(np.float64)
    rounded = select(digits < 0, whole * factor, whole / second_factor / factor)
    return patch(rounded.astype(x.dtype), ~np.isfinite(x) | np.isinf(scaled), x)
