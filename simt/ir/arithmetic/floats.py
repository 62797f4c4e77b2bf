"""Floating-point arithmetic where the GPU's answer is not NumPy's."""

import numpy as np

from simt.ir.arithmetic.conversions import saturate
from simt.ir.arithmetic.dtypes import INT64
from simt.ir.arithmetic.integers import bits
from simt.ir.arithmetic.lanewise import patch, select
from simt.ir.patterns import any_of
from simt.ir.values import LaneValues


def fmax(a: LaneValues, b: LaneValues) -> LaneValues:
    """The greater, where a NaN loses to any number and 0.0 beats -0.0."""
    if not (a.ndim or b.ndim) and (a < b or b < a):
        return b if a < b else a
    if any(not (each.ndim or each or np.signbit(each)) for each in (a, b)):  # As in a ReLU, where ties abound.
        return np.fmax(a, b) + a.dtype.type(0)
    return _with_zeros_ordered(np.fmax(a, b), a, b, np.logical_and)


def fmin(a: LaneValues, b: LaneValues) -> LaneValues:
    if not (a.ndim or b.ndim) and (a < b or b < a):
        return a if a < b else b
    return _with_zeros_ordered(np.fmin(a, b), a, b, np.logical_or)


def _with_zeros_ordered(winner: LaneValues, a: LaneValues, b: LaneValues, combine_signs: np.ufunc) -> LaneValues:
    if (not a.ndim and a) or (not b.ndim and b) or not any_of(tied := a == b):
        return winner
    return patch(winner, tied & (np.signbit(winner) != combine_signs(np.signbit(a), np.signbit(b))), -winner)


def round_to_int64(x: LaneValues) -> LaneValues:
    return saturate(np.rint(x), INT64)


def by_squaring(base: LaneValues, count: LaneValues) -> LaneValues:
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
    result = by_squaring(base, bits(abs(exponent)))
    return select(exponent < 0, 1 / result, result) if np.count_nonzero(exponent < 0) else result
