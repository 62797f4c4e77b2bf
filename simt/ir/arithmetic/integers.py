"""Integer arithmetic where the GPU's answer, or the quick way to it, is not NumPy's own operator."""

import numpy as np

from simt.ir.arithmetic.dtypes import unsigned
from simt.ir.arithmetic.lanewise import patch, select
from simt.ir.values import LaneValues

# NumPy divides by a scalar with a multiplication, but has no such trick for `%`. From about this many lanes
# on, getting the remainder from the quotient repays its two further passes.
_MANY_LANES = 512


def minimum(a: LaneValues, b: LaneValues) -> LaneValues:
    """A ufunc takes ten times as long as a comparison of scalars."""
    return np.minimum(a, b) if a.ndim or b.ndim else a if a < b else b


def maximum(a: LaneValues, b: LaneValues) -> LaneValues:
    return np.maximum(a, b) if a.ndim or b.ndim else b if a < b else a


def floordiv(a: LaneValues, b: LaneValues) -> LaneValues:
    """Dividing by 0 gives 0, and so does the one quotient that overflows."""
    if (not b.ndim and b > 0) or b.dtype.kind == "u":
        return a // b
    return patch(a // b, (a == np.iinfo(a.dtype).min) & (b == -1), 0)


def mod(a: LaneValues, b: LaneValues) -> LaneValues:
    if a.size < _MANY_LANES or b.ndim or b <= 0:
        return a % b
    if int(b).bit_count() == 1:
        return a & (b - 1)
    return a - a // b * b


def divide(a: LaneValues, b: LaneValues) -> LaneValues:
    """Rounds towards zero."""
    quotient = a // b
    if a.dtype.kind == "i" and (np.count_nonzero(a < 0) or np.count_nonzero(b < 0)):
        quotient = quotient + (((a ^ b) < 0) & (quotient * b != a))
    return _where_by_zero(quotient, a, b)


def remainder(a: LaneValues, b: LaneValues) -> LaneValues:
    return _where_by_zero(a - divide(a, b) * b, a, b)


def _where_by_zero(result: LaneValues, a: LaneValues, b: LaneValues) -> LaneValues:
    """Dividing by 0 gives all ones. The GPU divides 64-bit numbers that fit in 32 bits as such, and gives 32 ones."""
    if np.count_nonzero(b) == b.size:
        return result
    ones = ~a.dtype.type(0)
    return select(b == 0, select(a >> 32 == 0, a.dtype.type(0xFFFFFFFF), ones) if a.itemsize == 8 else ones, result)


# The GPU reads the low 32 bits of a shift count. Like NumPy, it shifts everything out if they exceed the width.
def lshift(a: LaneValues, count: LaneValues) -> LaneValues:
    return a << (count & 0xFFFFFFFF if count.itemsize == 8 else count)


def rshift(a: LaneValues, count: LaneValues) -> LaneValues:
    return a >> (count & 0xFFFFFFFF if count.itemsize == 8 else count)


def bits(x: LaneValues) -> LaneValues:
    """The same bits, as an unsigned integer."""
    return x.view(unsigned(x.dtype))


def count_ones(x: LaneValues) -> LaneValues:
    return np.bitwise_count(bits(x))


def count_leading_zeros(x: LaneValues) -> LaneValues:
    smeared = bits(x)  # the highest set bit is copied into all below it
    for places in (1, 2, 4, 8, 16, 32):
        smeared = smeared | (smeared >> places)
    return count_ones(~smeared)


def find_first_set(x: LaneValues) -> LaneValues:
    """The position of the lowest set bit, counted from 1; 0 if there is none."""
    return count_ones(x ^ (x - 1)) * (x != 0)


def reverse_bits(x: LaneValues) -> LaneValues:
    word = bits(x).byteswap()
    every_byte = ~word.dtype.type(0) // 0xFF
    for places, pattern in ((4, 0x0F), (2, 0x33), (1, 0x55)):
        mask = every_byte * pattern
        word = ((word & mask) << places) | ((word >> places) & mask)
    return word.view(x.dtype)


def unsigned_multiply_high(a: LaneValues, b: LaneValues) -> LaneValues:
    """The upper half of the double-width product, by long multiplication of half words."""
    half = 4 * a.dtype.itemsize
    mask = (1 << half) - 1
    a_high, a_low, b_high, b_low = bits(a) >> half, bits(a) & mask, bits(b) >> half, bits(b) & mask
    middle = a_high * b_low + ((a_low * b_low) >> half)
    carry = (a_low * b_high + (middle & mask)) >> half
    return (a_high * b_high + (middle >> half) + carry).view(a.dtype)


def multiply_high(a: LaneValues, b: LaneValues) -> LaneValues:
    return unsigned_multiply_high(a, b) - b * (a < 0) - a * (b < 0)
