"""Conversions between scalar types, as the GPU's `cvt` instruction does them."""

from functools import cache
from operator import methodcaller

import numpy as np

from simt.ir.operation import LaneValues, Operation
from simt.numerics.dtypes import BOOL, FLOAT16, FLOAT64, FLOATS, INTEGERS, SCALARS
from simt.numerics.lanes import LaneFunction, identity, select
from simt.numerics.promotion import Conversion, conversion


@cache
def cast(source: np.dtype, target: np.dtype) -> Operation | None:
    """What `int32(x)` does, or a store into an array. None where numba-cuda cannot compile it."""
    function = _converter(source, target)
    return function and Operation("cast", (source,), target, function)


def converts(source: np.dtype, target: np.dtype) -> bool:
    """Whether numba-cuda makes the conversion unasked: for a store, a signature or an intrinsic's argument."""
    return conversion(source, target) != Conversion.IMPOSSIBLE and cast(source, target) is not None


@cache
def bitcast(source: np.dtype, target: np.dtype) -> Operation | None:
    """What `x.view(target)` does."""
    viewable = INTEGERS + FLOATS
    if source in (*viewable, FLOAT16) and target in viewable and source.itemsize == target.itemsize:
        return Operation("bitcast", (source,), target, methodcaller("view", target))
    return None


def _converter(source: np.dtype, target: np.dtype) -> LaneFunction | None:
    if source == target:
        return identity
    if source not in SCALARS or target not in SCALARS:
        return None
    if (source, target) == (FLOAT16, BOOL) or (source.kind == "c" and target.kind not in "cb"):
        return None
    if source.kind == "f" and target in INTEGERS:
        return _float_to_integer(source, target)
    return methodcaller("astype", target)


def _float_to_integer(source: np.dtype, target: np.dtype) -> LaneFunction:
    if source == FLOAT16:  # alone among the floats, it rounds to nearest
        return lambda x: saturate(np.rint(x.astype(np.float32)), target)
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
