"""The arithmetic of shapes and strides behind device arrays. Strides and offsets are in bytes."""

import operator
from functools import lru_cache
from math import prod
from typing import Any

import numpy as np

from simt.errors import ArgumentError, SimtError
from simt.ir.program import c_strides

Shape = tuple[int, ...]
_c_strides = lru_cache(maxsize=256)(c_strides)


class HostIndexError(SimtError, IndexError):
    """Host code indexed a device array out of range."""


def as_shape(shape: Any) -> Shape:
    lengths = _integers(shape)
    if lengths and min(lengths) < 0:
        raise ArgumentError(f"The shape {lengths} has a negative length.")
    return lengths


def _integers(shape: Any) -> Shape:
    try:
        is_many = type(shape) is tuple or (type(shape) is not int and np.iterable(shape))
        return tuple(map(operator.index, shape)) if is_many else (operator.index(shape),)
    except TypeError:
        raise ArgumentError(f"shape must be an integer or tuple of integers, not {shape!r}") from None


def dense_strides(shape: Shape, width: int, order: str = "C") -> Shape:
    if order not in ("C", "F"):
        raise ArgumentError(f"The order must be 'C' or 'F', not {order!r}.")
    return _c_strides(shape, width) if order == "C" else _c_strides(shape[::-1], width)[::-1]


@lru_cache(maxsize=256)
def extent(shape: Shape, strides: Shape, width: int) -> tuple[int, int]:
    """Where an array's bytes start and end, counted from its first element."""
    if 0 in shape:
        return 0, 0
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    return sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches) + width


def contiguity(shape: Shape, strides: Shape, width: int) -> dict[str, bool]:
    return {
        "C_CONTIGUOUS": _is_dense(shape, strides, width, "C"),
        "F_CONTIGUOUS": _is_dense(shape, strides, width, "F"),
    }


@lru_cache(maxsize=512)
def _is_dense(shape: Shape, strides: Shape, width: int, order: str) -> bool:
    axes = zip(shape, strides, dense_strides(shape, width, order), strict=True)
    return 0 in shape or (0 not in strides and all(length == 1 or got == want for length, got, want in axes))


def without_repeats(array: np.ndarray) -> np.ndarray:
    """Drops the axes along which an array is broadcast."""
    if array.size == 0 or 0 not in array.strides:
        return array
    return array[(*(slice(None) if stride else 0 for stride in array.strides), ...)]


def reshaped(size: int, wanted: Any) -> Shape:
    """The shape for `size` elements, with a negative length worked out from the others."""
    lengths = _integers(wanted)
    known = prod(length for length in lengths if length >= 0)
    unknowns = sum(length < 0 for length in lengths)
    if unknowns == 1 and known and size % known == 0:
        return tuple(size // known if length < 0 else length for length in lengths)
    if unknowns or known != size:
        raise ArgumentError(f"Cannot reshape an array of {size} elements to {lengths}.")
    return lengths


def select(shape: Shape, strides: Shape, key: Any) -> tuple[Shape, Shape, int]:
    """The shape, strides and starting byte of `array[key]`."""
    if type(key) is int and shape and 0 <= key < shape[0]:  # As a host loop asks.
        return shape[1:], strides[1:], key * strides[0]
    indices = key if isinstance(key, tuple) else (key,)
    if len(indices) > len(shape):
        raise HostIndexError(f"{len(indices)} indices were given for a {len(shape)}-D device array.")
    lengths, steps, start = [], [], 0
    for index, length, stride in zip(indices, shape, strides, strict=False):
        if isinstance(index, slice):
            chosen = range(length)[index]
            lengths.append(len(chosen))
            steps.append(chosen.step * stride)
            start += chosen.start * stride if chosen else 0
        elif not isinstance(index, (int, np.integer)):
            raise ArgumentError(f"A device array is indexed by integers and slices, not by {type(index).__name__}.")
        elif -length <= index < length:
            start += int(index) % length * stride
        else:
            raise HostIndexError(f"Index {index} is out of bounds for a device array's axis of length {length}.")
    return (*lengths, *shape[len(indices) :]), (*steps, *strides[len(indices) :]), start
