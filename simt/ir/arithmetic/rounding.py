"""Arithmetic and conversions that round in a chosen direction, and bfloat16, which NumPy lacks.

A result narrower than float64 is first found as a float64 that is rounded to odd: exact, or else with its last bit set.
Such a number lies on the same side of every narrower float, and of every tie between two, as the exact one does.
"""

import math
import operator
from collections.abc import Callable
from enum import StrEnum
from fractions import Fraction
from itertools import accumulate

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT32, FLOAT64, UINT16, UINT32
from simt.ir.arithmetic.fma import add_to_odd, add_with_error, fma
from simt.ir.arithmetic.lanewise import lane_by_lane, patch, select
from simt.ir.values import LaneFunction, LaneValues, uniform

SMALL_NAN = 0x7FFF  # The bits of the only NaN that a GPU makes in a 16-bit float.
_BFLOAT16_OVERFLOW = 2.0**128 - 2.0**119
HALF_NAN = np.uint16(SMALL_NAN).view(np.float16)


class Rounding(StrEnum):
    """The values end the names of NVIDIA's functions."""

    NEAREST = "rn"
    TO_ZERO = "rz"
    DOWN = "rd"
    UP = "ru"


TO_WHOLE = {Rounding.NEAREST: np.rint, Rounding.TO_ZERO: np.trunc, Rounding.DOWN: np.floor, Rounding.UP: np.ceil}


def _stepped(nearest: LaneValues, excess: LaneValues, rounding: Rounding) -> LaneValues:
    """Goes from the nearest float to the wanted one. `excess` has the sign of the exact value less the nearest."""
    upward = np.signbit(nearest) if rounding is Rounding.TO_ZERO else uniform(rounding is Rounding.UP, np.bool_)
    wrong = select(upward, excess > 0, excess < 0)
    return patch(nearest, wrong, np.nextafter(nearest, select(upward, np.inf, -np.inf).astype(nearest.dtype)))


def _halves(x: LaneValues) -> tuple[LaneValues, LaneValues]:
    """Two float64s whose exact sum is a 64-bit integer."""
    low = x & 0xFFFFFFFF
    return (x - low).astype(FLOAT64), low.astype(FLOAT64)


def _to_odd(x: LaneValues) -> LaneValues:
    return add_to_odd(*_halves(x)) if x.dtype.kind in "iu" and x.itemsize == 8 else x.astype(FLOAT64)


def convert(x: LaneValues, real: np.dtype, rounding: Rounding) -> LaneValues:
    """A number as a float that may not hold it."""
    if rounding is Rounding.NEAREST:
        return x.astype(real)
    if real == FLOAT64:
        return _stepped(*add_with_error(*_halves(x)), rounding)
    wide = _to_odd(x)
    nearest = wide.astype(real)
    return _stepped(nearest, wide - nearest, rounding)


def to_bfloat16(x: LaneValues, rounding: Rounding = Rounding.NEAREST) -> LaneValues:
    """The bits, as uint16."""
    single = x if x.dtype == FLOAT32 else convert(x, FLOAT32, Rounding.TO_ZERO)
    word = single.view(UINT32) if single is x else single.view(UINT32) | (single != _to_odd(x))
    if rounding is Rounding.NEAREST:
        word = word + 0x7FFF + (word >> 16 & 1)
    elif rounding is not Rounding.TO_ZERO:
        word = word + (np.signbit(single) == (rounding is Rounding.DOWN)) * np.uint32(0xFFFF)
    return patch((word >> 16).astype(UINT16), np.isnan(single), np.uint16(SMALL_NAN))


def from_bfloat16(bits: LaneValues) -> LaneValues:
    return (bits.astype(UINT32) << 16).view(FLOAT32)


# For operands of at most 24 bits. Their quotient or root is exact, or too far from any narrow float to pass for it.
_TO_ODD: dict[str, LaneFunction] = {
    "add": add_to_odd,
    "sub": lambda a, b: add_to_odd(a, -b),
    "mul": operator.mul,
    "div": operator.truediv,
    "rcp": np.reciprocal,
    "sqrt": np.sqrt,
    "fma": lambda a, b, c: add_to_odd(a * b, c),
}
_NEAREST: dict[str, LaneFunction] = _TO_ODD | {"add": operator.add, "sub": operator.sub, "fma": fma}
# A fraction with the sign of the exact result less the first argument.
_EXCESS: dict[str, Callable[..., Fraction]] = {
    "add": lambda result, a, b: a + b - result,
    "sub": lambda result, a, b: a - b - result,
    "mul": lambda result, a, b: a * b - result,
    "div": lambda result, a, b: a / b - result,
    "rcp": lambda result, a: 1 / a - result,
    "sqrt": lambda result, a: a - result * result,
    "fma": lambda result, a, b, c: a * b + c - result,
}


def _narrow_to_odd(name: str, *operands: LaneValues) -> LaneValues:
    return _TO_ODD[name](*(each.astype(FLOAT64) for each in operands))


def in_bfloat16(name: str, *operands: LaneValues) -> LaneValues:
    """One of the operations that `arithmetic` names, to nearest, from bits to bits."""
    return to_bfloat16(_narrow_to_odd(name, *map(from_bfloat16, operands)))


def bfloat16_sums(first: np.ndarray, values: np.ndarray) -> np.ndarray:
    """Running totals, each one rounded. Python's floats take a step far sooner than NumPy's scalars."""

    def add(total: float, value: float) -> float:
        total += value
        if not abs(total) < _BFLOAT16_OVERFLOW:
            return total * math.inf
        split = total * (2.0**45 + 1)  # Veltkamp's way to round to 8 bits.
        return split - (split - total)

    totals = accumulate(from_bfloat16(np.concatenate([first, values])).tolist(), add)
    return to_bfloat16(np.fromiter(totals, FLOAT32)[1:])


def _sign_of_excess(name: str, nearest: float, *operands: float) -> float:
    divides_by_zero = name in ("div", "rcp") and operands[-1] == 0
    if math.isnan(nearest) or divides_by_zero or not all(map(math.isfinite, operands)):
        return 0
    if math.isinf(nearest):
        return -nearest
    excess = _EXCESS[name](Fraction(nearest), *map(Fraction, operands))
    return (excess > 0) - (excess < 0)


def arithmetic(name: str, real: np.dtype, rounding: Rounding) -> LaneFunction:
    """One of add, sub, mul, div, rcp, sqrt and fma, on float32 or float64."""
    if rounding is Rounding.NEAREST:
        return _NEAREST[name]
    if rounding is Rounding.DOWN and name in ("add", "sub", "fma"):
        # Only when rounding down is x - x negative zero. Mirroring the upward sum gives that.
        upward = arithmetic(name, real, Rounding.UP)
        return lambda a, *others: -upward(-a, *others[:-1], -others[-1])
    if real == FLOAT32:
        return lambda *operands: convert(_narrow_to_odd(name, *operands), real, rounding)
    sign_of_excess = lane_by_lane(lambda *values: _sign_of_excess(name, *values))

    def directed(*operands: LaneValues) -> LaneValues:
        nearest = _NEAREST[name](*operands)
        return _stepped(nearest, sign_of_excess(nearest, *operands), rounding)

    return directed
