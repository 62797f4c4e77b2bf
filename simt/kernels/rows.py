"""How the kernels see an array: as rows along one axis, whichever axis that is.

Any array can be reshaped, without moving a byte, to (outer, length, inner): the axes before the chosen one, the
chosen one, and the axes after it. It then has outer * inner rows, whose elements lie `inner` apart.
"""

from math import prod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from simt import cuda
from simt.errors import ArgumentError

# Indices are int32, and a sort pads its rows to a power of two.
MAX_LENGTH = 2**30


@cuda.jit(device=True)
def row_count(a: Any) -> int:
    return a.shape[0] * a.shape[2]


@cuda.jit(device=True)
def locate(a: Any, row: int) -> tuple[int, int]:
    """The row is `a[outer, :, inner]`."""
    return row // a.shape[2], row % a.shape[2]


def blocks_for(items: int, per_block: int) -> int:
    return (items + per_block - 1) // per_block


def real_array(a: ArrayLike, name: str) -> np.ndarray:
    """The argument as a contiguous array of a type that a GPU has."""
    try:
        array = np.asarray(a)
    except ValueError as error:
        raise ArgumentError(f"{name} is not an array: {error}") from None
    if array.dtype.kind not in "biuf" or array.dtype.itemsize > 8:
        raise ArgumentError(f"{name} must hold integers or floats of up to 64 bits, not {array.dtype}.")
    if max(array.shape, default=0) > MAX_LENGTH:
        raise ArgumentError(f"{name} has shape {array.shape}; an axis can have at most {MAX_LENGTH:,} elements.")
    return np.asarray(array, array.dtype.newbyteorder("="), order="C")


def as_rows(a: ArrayLike, axis: int | None) -> tuple[np.ndarray, tuple[int, ...], tuple[int, ...]]:
    """The array as (outer, length, inner), with the axes that outer and inner stand for. None flattens it."""
    array = real_array(a, "a")
    if axis is None:
        return as_rows(array.reshape(-1), 0)
    if isinstance(axis, bool) or not isinstance(axis, int | np.integer):
        raise ArgumentError(f"axis must be an integer or None, not {axis!r}.")
    if not -array.ndim <= axis < array.ndim:
        raise ArgumentError(f"An array of shape {array.shape} has no axis {axis}.")
    before, after = array.shape[:axis], array.shape[axis:][1:]
    return array.reshape(prod(before), array.shape[axis], prod(after)), before, after
