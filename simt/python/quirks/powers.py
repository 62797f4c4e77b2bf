"""Raising to an integer power, by repeated squaring and so with a rounding at each step."""

import numpy as np

from simt.ir.arithmetic.conversions import saturate
from simt.ir.arithmetic.floats import by_squaring, powi
from simt.ir.arithmetic.integers import bits
from simt.ir.arithmetic.lanewise import select
from simt.ir.values import LaneFunction, LaneValues

# numba hands larger exponents to the math library's `pow`.
_LARGEST_SQUARED = 0x10000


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
    result = by_squaring(base, bits(abs(exponent)))
    result = _with_huge_exponents(result, base, exponent, lambda x: saturate(x, base.dtype))
    if not np.count_nonzero(exponent < 0):
        return result
    truncated = select(base == 0, np.iinfo(np.int64).min, 0)
    return select((exponent < 0) & (abs(base) != 1), truncated, result)
