"""Raising to an integer power, by repeated squaring and so with a rounding at each step."""

import numpy as np

from simt.ir.operation import LaneValues
from simt.numerics.casts import saturate
from simt.numerics.integers import bits
from simt.numerics.lanes import LaneFunction, patch, select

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
    return select(exponent < 0, 1 / result, result) if np.count_nonzero(exponent < 0) else result


def _with_huge_exponents(
    result: LaneValues, base: LaneValues, exponent: LaneValues, convert: LaneFunction
) -> LaneValues:
    huge = bits(abs(exponent)) > _LARGEST_SQUARED
    if not np.count_nonzero(huge):
        return result
    return select(huge, convert(np.power(base.astype(np.float64), exponent.astype(np.float64))), result)


def float_power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    return _with_huge_exponents(powi(base, exponent), base, exponent, lambda x: x.astype(base.dtype))


def integer_power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """It wraps on overflow. A negative power is truncated to an integer; for 0 that is the lowest one."""
    result = _by_squaring(base, bits(abs(exponent)))
    result = _with_huge_exponents(result, base, exponent, lambda x: saturate(x, base.dtype))
    if not np.count_nonzero(exponent < 0):
        return result
    truncated = select(base == 0, np.iinfo(np.int64).min, 0)
    return select((exponent < 0) & (abs(base) != 1), truncated, result)


def power(base: LaneValues, exponent: LaneValues) -> LaneValues:
    """C's `pow`. For a scalar exponent of 0.5 NumPy takes a square root, which differs at -0.0 and -inf."""
    if not exponent.ndim and exponent == 0.5:
        return patch(np.sqrt(base), (base == 0) | np.isinf(base), abs(base))
    return np.power(base, exponent)
