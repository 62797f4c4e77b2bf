"""Raising to an integer power, by repeated squaring and so with a rounding at each step."""

import numpy as np

from simt.ir.operation import LaneValues
from simt.numerics.casts import saturate
from simt.numerics.integers import bits
from simt.numerics.lanes import patch, select

# numba hands larger exponents to the math library's `pow`.
_LARGEST_SQUARED = 0x10000


def _by_squaring(base: LaneValues, count: LaneValues) -> LaneValues:
    result = base.dtype.type(1)
    for place in range(int(count.max(initial=0)).bit_length()):
        if place:
            base = base * base
        wanted = (count >> place) & 1
        if wanted.ndim:
            result = select(wanted, result * base, result)
        elif wanted:
            result = result * base
    return result


def powi(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """libdevice's power of a float, which squares however large the exponent is."""
    result = _by_squaring(base, bits(abs(exponent)))
    return patch(result, exponent < 0, 1 / result)


def _power_as_float64(base: LaneValues, exponent: LaneValues) -> LaneValues:
    count = bits(abs(exponent))
    result = _by_squaring(base, np.minimum(count, _LARGEST_SQUARED)).astype(np.float64)
    if np.count_nonzero(exponent < 0):
        result = select(exponent < 0, 1 / result, result)
    if np.count_nonzero(count > _LARGEST_SQUARED):
        result = select(count > _LARGEST_SQUARED, power(base.astype(np.float64), exponent.astype(np.float64)), result)
    return result


def float_power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    return _power_as_float64(base, exponent).astype(base.dtype)


def integer_power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """numba's integer power passes through a float64 on its way out, so it keeps only 53 bits."""
    result = _power_as_float64(base, exponent)
    if np.count_nonzero(exponent < 0):
        result = select((exponent < 0) & (base != 1) & (base != -1), select(base == 0, -np.inf, 0.0), result)
    return saturate(result, base.dtype)


def power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """C's `pow`. For a scalar exponent of 0.5 NumPy takes a square root, which differs at -0.0 and -inf."""
    if not exponent.ndim and exponent == 0.5:
        return patch(np.sqrt(base), (base == 0) | np.isinf(base), abs(base))
    return np.power(base, exponent)
