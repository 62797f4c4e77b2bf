"""Values that no right answer holds. They stand in for memory that nothing has written."""

from functools import lru_cache, reduce
from math import gcd

import numpy as np
from numpy.typing import DTypeLike

from simt.ir.patterns import any_of
from simt.runtime.arrays import DeviceArray

# Quiet NaNs with a payload that no arithmetic produces, by the width of the float.
POISONED_FLOATS = {2: 0x7EA5, 4: 0x7FC5A5A5, 8: 0x7FF8A5A5A5A5A5A5}
POISONED_BYTE = 0xA5
# For memory of unknown type. It is NaN as a float and, twice over, as a double; bytes of 0xA5 would pass for 0 there.
_POISONED_WORD = np.array([0x7FF8A5A5], np.uint32).view(np.uint8)


def poison(shape: int | tuple[int, ...], dtype: DTypeLike) -> np.ndarray:
    array = np.empty(shape, dtype)
    array.reshape(-1).view(np.uint8).fill(POISONED_BYTE)
    _poison_floats(array)
    return array


@lru_cache(maxsize=64)
def _one_poisoned(dtype: np.dtype) -> np.ndarray:
    return poison(1, dtype)


def _poison_floats(array: np.ndarray) -> None:
    if array.dtype.kind == "c":
        _poison_floats(array.real)
        _poison_floats(array.imag)
    elif array.dtype.kind == "f" and array.itemsize in POISONED_FLOATS:
        array.view(f"u{array.itemsize}").fill(POISONED_FLOATS[array.itemsize])
    for name in array.dtype.names or ():
        _poison_floats(array[name])


def is_poison(array: np.ndarray) -> np.ndarray:
    bits = f"V{array.itemsize}"
    return array.view(bits) == _one_poisoned(array.dtype).view(bits)[0]


def is_opaque(dtype: np.dtype) -> bool:
    return dtype.kind == "V" and not dtype.names


def poison_unwritten(array: DeviceArray) -> np.ndarray | None:
    """Puts poison in the bytes that nothing has written, which stay undefined.

    Returns flags for the wholly unwritten cells, or for the bytes if the cells are opaque. None if there are none.
    """
    if array.buffer.undefined is None or not array.size or not any_of(flags := array.undefined_flags()):
        return None
    width, parts = array.dtype.itemsize, flags.shape[-1]
    opaque = is_opaque(array.dtype)
    unit = np.dtype(np.uint8 if opaque else f"u{gcd(width // parts, 8)}")  # The wider, the quicker.
    count = width // unit.itemsize
    memory = array.buffer.window(array.offset, (*array.shape, count), (*array.strides, unit.itemsize), unit)
    unwritten = flags.repeat(count // parts, axis=-1) if 1 < parts < count or opaque else flags
    if opaque:
        words = np.tile(np.roll(_POISONED_WORD, -array.offset), memory.size // _POISONED_WORD.size + 1)
        np.copyto(memory, words[: memory.size].reshape(memory.shape), where=unwritten)
        return unwritten.ravel()
    np.copyto(memory, _one_poisoned(array.dtype).view(unit), where=unwritten)
    cells = np.atleast_1d(reduce(np.logical_and, flags.T).T)  # `all` is slow along a short axis.
    return cells if any_of(cells) else None
