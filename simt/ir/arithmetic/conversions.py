"""Conversions between scalar types, as the GPU's `cvt` instruction does them."""

from functools import cache
from operator import methodcaller

import numpy as np

from simt.ir.arithmetic.dtypes import FLOAT16, FLOAT32, FLOAT64
from simt.ir.arithmetic.lanewise import identity, select
from simt.ir.values import LaneFunction, LaneValues


def converter(source: np.dtype, target: np.dtype) -> LaneFunction:
    if source == target:
        return identity
    if np.can_cast(source, target) and target.kind in "iuf":
        one = target.type(1)  # A scalar's `astype` takes ten times as long as a product.
        return lambda x: x.astype(target) if x.ndim else one * x
    if source.kind in "iu" and target.kind in "iu":
        zero, (lowest, highest) = target.type(0), _range(target)
        return lambda x: zero + int(x) if not x.ndim and lowest <= x <= highest else x.astype(target)
    if source.kind in "iu" and target.kind == "b":
        nothing = source.type(0)
        return lambda x: x.astype(target) if x.ndim else x != nothing
    if source.kind != "f" or target.kind not in "iu":
        return methodcaller("astype", target)
    if source == FLOAT16:
        return lambda x: saturate(x.astype(FLOAT32), target)
    if target.itemsize == 1:  # there are no 8-bit registers: it saturates to 16 bits, then wraps
        register = np.dtype(f"{target.kind}2")
        return lambda x: saturate(x, register).astype(target)
    return lambda x: saturate(x, target)


def saturate(x: LaneValues, target: np.dtype) -> LaneValues:
    """Truncate floats to integers, clamping those that do not fit."""
    lowest, highest = _range(target)
    fits = (x >= lowest) & (x < highest + 1)
    if np.count_nonzero(fits) == fits.size:
        return x.astype(target)
    top_bit = target.type(lowest or highest // 2 + 1)
    for_nan = top_bit if x.dtype == FLOAT64 or target.itemsize == 8 else target.type(0)
    clamped = select(x > 0, target.type(highest), target.type(lowest))
    return select(fits, x.astype(target), select(np.isnan(x), for_nan, clamped))


@cache
def _range(dtype: np.dtype) -> tuple[int, int]:
    limits = np.iinfo(dtype)
    return limits.min, limits.max
