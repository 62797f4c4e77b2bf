"""Which conversions numba-cuda can compile, and which of them it makes unasked."""

from dataclasses import replace
from functools import cache

import numpy as np

from simt.ir import opcodes
from simt.ir.arithmetic.dtypes import BOOL, FLOAT16, FLOATS, INTEGERS, SCALARS
from simt.ir.opcodes import Operation
from simt.python.numerics.promotion import Conversion, conversion


@cache
def cast(source: np.dtype, target: np.dtype) -> Operation | None:
    """What `int32(x)` does, or a store into an array. None where numba-cuda cannot compile it."""
    if source != target and (source not in SCALARS or target not in SCALARS):
        return None
    if (source, target) == (FLOAT16, BOOL) or (source.kind == "c" and target.kind not in "cb"):
        return None
    truncating = opcodes.conversion(source, target)
    if source == FLOAT16 and target in INTEGERS:  # alone among the floats, it rounds to nearest
        return replace(truncating, function=lambda x: truncating.function(np.rint(x)))
    return truncating


def converts(source: np.dtype, target: np.dtype) -> bool:
    """Whether numba-cuda makes the conversion unasked: for a store, a signature or an intrinsic's argument."""
    return conversion(source, target) != Conversion.IMPOSSIBLE and cast(source, target) is not None


def bitcast(source: np.dtype, target: np.dtype) -> Operation | None:
    """What `x.view(target)` does."""
    viewable = INTEGERS + FLOATS
    if source in (*viewable, FLOAT16) and target in viewable and source.itemsize == target.itemsize:
        return opcodes.bitcast(source, target)
    return None
