"""`a * b + c` with one rounding, which NumPy does not offer.

The method is Boldo and Melquiond's: keep every rounding error, and round partial sums to odd, so that the
last rounding sees on which side of a tie the exact result lies.
"""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32, FLOAT64, INT64
from simt.ir.arithmetic.lanewise import lane_by_lane, patch, select
from simt.ir.values import LaneValues

# Between these magnitudes no step below overflows, and no error term underflows.
_TINY, _HUGE = 2.0**-450, 2.0**450
_FEW = 96  # Up to so many lanes, searching their bytes is quicker than any call of NumPy's.
_BELOW_A_TIE = np.array((1 << 28) - 1, INT64)  # These bits of a float64 are 0 if it lies halfway between two float32s.
_KEEPS_25_BITS = 2.0**28 + 1


def fma(a: LaneValues, b: LaneValues, c: LaneValues) -> LaneValues:
    return FMA_BY_TYPE[a.dtype](a, b, c)


def _by_float64(a: LaneValues, b: LaneValues, c: LaneValues) -> LaneValues:
    exact_product = a.astype(np.float64) * b
    return add_to_odd(exact_product, c.astype(np.float64)).astype(a.dtype)


def _fma_float32(a: LaneValues, b: LaneValues, c: LaneValues) -> LaneValues:
    """The product is exact in float64. Rounding the sum twice is harmless, unless the first lands on a float32 tie."""
    if not (a.ndim or b.ndim or c.ndim):
        number = float(a) * float(b) + float(c)
        rounded: Any = np.float32(number)
        scaled = number * _KEEPS_25_BITS
        return rounded if scaled - (scaled - number) != number or float(rounded) == number else _by_float64(a, b, c)
    total = np.multiply(a, b, dtype=FLOAT64)
    if total.size <= _FEW:
        total = total + c
        result, raw = total.astype(FLOAT32), total.tobytes()
        if b"\0\0\0" not in raw or result.astype(FLOAT64).tobytes() == raw:
            return result
    else:
        total = np.add(total, c, total if total.shape == c.shape or not c.ndim else None)
        result = total.astype(FLOAT32)
    below_tie = total.view(INT64) & _BELOW_A_TIE
    if below_tie.item(below_tie.argmin()) or not np.count_nonzero(doubtful := total != result):
        return result
    doubtful &= below_tie == 0
    if np.count_nonzero(doubtful):  # Most ties are true ones, as in `x * 0.5 + y`: the sum was exact.
        product = np.multiply(a, b, dtype=FLOAT64)
        doubtful &= (total - product != c) | (total - c != product)
        if np.count_nonzero(doubtful):
            result[doubtful] = _by_float64(*(x[doubtful] for x in np.broadcast_arrays(a, b, c)))
    return result


def _fma_float64(a: LaneValues, b: LaneValues, c: LaneValues) -> LaneValues:
    product, product_error = _multiply_with_error(a, b)
    total, total_error = add_with_error(product, c)
    correction = add_to_odd(total_error, product_error)
    result = select(correction == 0, total, total + correction)  # adding a zero could change a zero's sign

    extreme = _is_extreme(a) | _is_extreme(b) | _is_extreme(c)
    if not np.count_nonzero(extreme):
        return result
    result = np.array(result)
    result[extreme] = _fma_of_fractions(*(x[extreme] for x in np.broadcast_arrays(a, b, c)))
    return result[()]


FMA_BY_TYPE = {FLOAT16: _by_float64, FLOAT32: _fma_float32, FLOAT64: _fma_float64}


def _is_extreme(x: LaneValues) -> LaneValues:
    return ~(abs(x) < _HUGE) | ((abs(x) < _TINY) & (x != 0))


@lane_by_lane
def _fma_of_fractions(a: float, b: float, c: float) -> float:
    if not (a and b and math.isfinite(a) and math.isfinite(b)):
        return a * b + c
    if not math.isfinite(c):
        return c
    exact = Fraction(a) * Fraction(b) + Fraction(c)
    try:
        return float(exact)
    except OverflowError:
        return math.inf if exact > 0 else -math.inf


def add_with_error(a: LaneValues, b: LaneValues) -> tuple[LaneValues, LaneValues]:
    total = a + b
    b_part = total - a
    return total, (a - (total - b_part)) + (b - b_part)


def _multiply_with_error(a: LaneValues, b: LaneValues) -> tuple[LaneValues, LaneValues]:
    (a_high, a_low), (b_high, b_low) = _split(a), _split(b)
    product = a * b
    return product, a_high * b_high - product + a_high * b_low + a_low * b_high + a_low * b_low


def _split(x: LaneValues) -> tuple[LaneValues, LaneValues]:
    """Two floats of 26 bits each, whose products with each other are exact."""
    scaled = x * (2.0**27 + 1)
    high = scaled - (scaled - x)
    return high, x - high


def add_to_odd(a: LaneValues, b: LaneValues) -> LaneValues:
    """The sum if it is exact, else whichever of its two neighbours has an odd last bit."""
    total, error = add_with_error(a, b)
    word = total.view(np.int64)
    rounded_away = np.signbit(error) != np.signbit(total)
    return patch(total, abs(error) > 0, ((word - rounded_away) | 1).view(np.float64))
