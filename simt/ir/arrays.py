"""Where the arrays that a user has named lie in their buffers."""

from typing import Any, NamedTuple

import numpy as np

from simt.ir.program import Space


class NamedArray(NamedTuple):
    """An array that the kernel takes or declares, and where it lies in a buffer. Offset and strides are in bytes."""

    name: str
    space: Space
    buffer: int
    offset: int
    shape: tuple[int, ...]
    strides: tuple[int, ...]
    dtype: np.dtype


def indices_at(array: Any, bytes_: np.ndarray) -> tuple[list[np.ndarray], np.ndarray] | None:
    """For bytes of an array's buffer, the index on each axis, and how far into its element each byte is.

    None unless they all lie in elements. The array is anything with an offset, a shape, strides and a dtype.
    """
    axes = list(zip(array.shape, array.strides, strict=True))
    rest = bytes_ - array.offset - sum((extent - 1) * stride for extent, stride in axes if stride < 0)
    indices = [np.zeros_like(rest)] * len(axes)
    for axis, (extent, stride) in sorted(enumerate(axes), key=lambda each: -abs(each[1][1])):
        if extent > 1 and stride:
            steps, rest = np.divmod(rest, abs(stride))
            indices[axis] = steps if stride > 0 else extent - 1 - steps
    limits = zip([*indices, rest], [*array.shape, array.dtype.itemsize], strict=True)
    return (indices, rest) if all(values.min() >= 0 and values.max() < limit for values, limit in limits) else None
