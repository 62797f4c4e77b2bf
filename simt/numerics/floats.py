"""Floating-point arithmetic where the GPU's answer is not NumPy's."""

import numpy as np

from simt.ir.operation import LaneValues
from simt.numerics.casts import saturate
from simt.numerics.dtypes import INT64
from simt.numerics.fma import fma
from simt.numerics.lanes import patch, select
from simt.numerics.powers import float_power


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


def fmax(a: LaneValues, b: LaneValues) -> LaneValues:
    """The greater, where a NaN loses to any number and 0.0 beats -0.0."""
    return _with_zeros_ordered(np.fmax(a, b), a, b, np.logical_and)


def fmin(a: LaneValues, b: LaneValues) -> LaneValues:
    return _with_zeros_ordered(np.fmin(a, b), a, b, np.logical_or)


def _with_zeros_ordered(winner: LaneValues, a: LaneValues, b: LaneValues, combine_signs: np.ufunc) -> LaneValues:
    tied = a == b
    if not np.count_nonzero(tied):
        return winner
    return patch(winner, tied & (np.signbit(winner) != combine_signs(np.signbit(a), np.signbit(b))), -winner)


def round_to_int64(x: LaneValues) -> LaneValues:
    return saturate(np.rint(x), INT64)


def round_to_digits(x: LaneValues, digits: LaneValues) -> LaneValues:
    """`round(x, digits)`: scale in float64, round by way of an int64, and scale back."""
    wide, ten = x.astype(np.float64), np.float64(10)
    # 1e22 is the last exact power of ten. Scaling in two steps also keeps the factor finite for longer.
    second_factor = select(digits > 22, 1e22, 1.0)
    factor = float_power(ten, select(digits > 22, digits - 22, abs(digits)))
    scaled = select(digits < 0, wide / factor, wide * factor * second_factor)
    whole = round_to_int64(scaled).astype(np.float64)
    rounded = select(digits < 0, whole * factor, whole / second_factor / factor)
    return patch(rounded.astype(x.dtype), ~np.isfinite(x) | np.isinf(scaled), x)
