"""How numba rates the conversion of one scalar type to another, and the choices it makes by those ratings."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache

import numpy as np

from simt.ir.arithmetic.dtypes import BOOL, FLOAT64, SCALARS, Types, component


class Conversion(IntEnum):
    EXACT = 0
    PROMOTION = 1  # to a wider type of the same kind
    SAFE = 2
    UNSAFE = 3
    IMPOSSIBLE = 4


@cache
def conversion(source: np.dtype, target: np.dtype) -> Conversion:
    if source == target:
        return Conversion.EXACT
    if source not in SCALARS or target not in SCALARS:
        return Conversion.IMPOSSIBLE
    if source.kind == target.kind:
        return Conversion.PROMOTION if source.itemsize < target.itemsize else Conversion.UNSAFE
    if source.kind == "c":
        return Conversion.IMPOSSIBLE
    return Conversion.SAFE if _counts_as_safe(source, component(target)) else Conversion.UNSAFE


def _counts_as_safe(source: np.dtype, target: np.dtype) -> bool:
    if source == BOOL or target == FLOAT64:  # even from int64, which can lose digits
        return True
    if source.kind == "u" and target.kind == "f":  # by way of the signed type of twice the width
        return 2 * source.itemsize < target.itemsize
    return np.can_cast(source, target)


def unify(a: np.dtype, b: np.dtype) -> np.dtype | None:
    """The type of a variable that is `a` on one path and `b` on another."""
    if a in SCALARS and b in SCALARS:
        return np.promote_types(a, b)
    return a if a == b else None


def best_overload(args: Types, candidates: Sequence[Types], worst: Conversion = Conversion.UNSAFE) -> Types | None:
    """The candidate needing fewest unsafe conversions, then safe ones, then promotions. The first wins a tie."""
    ratings = {}
    for params in candidates:
        if len(params) == len(args):
            steps = list(map(conversion, args, params))
            if all(step <= worst for step in steps):
                ratings[params] = [steps.count(kind) for kind in _WORST_FIRST]
    return min(ratings, key=ratings.__getitem__, default=None)


_WORST_FIRST = (Conversion.UNSAFE, Conversion.SAFE, Conversion.PROMOTION)
