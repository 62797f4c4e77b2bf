"""A launch's arguments with the types that numba gives them, taken apart into the scalars that the machine takes."""

import enum
from collections.abc import Sequence
from functools import lru_cache
from math import gcd
from typing import Any

import numpy as np

from simt.errors import ArgumentError
from simt.python.frontend.freezing import number_type
from simt.python.frontend.times import Time
from simt.python.frontend.values import ArrayType, CompositeType, Type, is_element_type, unit_of
from simt.python.host.arrays import ArgHint, Out, uploaded
from simt.python.host.device_array import DeviceNDArray, DeviceRecord, device_view
from simt.python.host.layout import contiguity
from simt.python.host.mapped import MappedNDArray, PinnedNDArray
from simt.runtime.arguments import Arguments, Placement, integer
from simt.runtime.mirrors import mirrored


class TypedArguments(Arguments):
    confined = True

    def __init__(self, args: Sequence[Any], names: Sequence[str]) -> None:
        super().__init__()
        types: list[Type] = []
        try:
            for arg in args:
                types.append(self._add(arg))
        except ArgumentError as error:
            name = names[len(types)] if len(types) < len(names) else f"number {len(types) + 1}"
            raise ArgumentError(f"The argument {name}: {error}") from None
        self.types = tuple(types)

    def extend(self, captured: Sequence[Any]) -> None:
        """Adds the device arrays that the kernel names as globals."""
        for array in captured:
            self._add(array)

    def _add(self, value: Any) -> Type:
        kind = type(value)
        if kind is DeviceNDArray:
            self.add_device_array(value)
            return self._array_type(self.arrays[-1], kind, False)
        if kind is PinnedNDArray:
            value, kind = np.asarray(value), np.ndarray
        if kind is np.ndarray and (flags := value.flags).c_contiguous:
            placement = len(self.buffers), 0, value.shape, value.strides, value.dtype
            of = self._array_type(placement, kind, not flags.writeable)  # First, as it refuses some dtypes.
            self.add_host_array(value)
            return of
        if kind is not int and kind is not float:
            if isinstance(value, enum.Enum):
                return CompositeType(kind, (self._add(value.value),))
            if isinstance(value, (np.datetime64, np.timedelta64)):
                return CompositeType(Time(value.dtype), (self._add(value.view(np.int64)),))
        if (dtype := number_type(value)) is not None:
            self.scalars.append(integer(value, dtype) if dtype.kind in "iu" else dtype.type(value))
            return dtype
        if isinstance(value, tuple):
            return CompositeType(type(value) if hasattr(value, "_fields") else tuple, tuple(map(self._add, value)))
        if isinstance(value, ArgHint):
            return self._add_hinted(value)
        view = mirrored(value) if isinstance(value, MappedNDArray) else device_view(value)  # The first is quicker.
        host = None
        if view is None:
            if not isinstance(value, np.ndarray | np.void) or isinstance(value, np.ma.MaskedArray):
                raise ArgumentError(_refusal(value))
            host = self.staged(np.asarray(value))
            view = uploaded(host, isinstance(value, np.void))
        self.add_device_array(view, host)
        return self._array_type(
            self.arrays[-1], type(view), isinstance(value, np.ndarray) and not value.flags.writeable
        )

    def _add_hinted(self, hint: ArgHint) -> Type:
        value = hint.value
        if not isinstance(value, np.ndarray) or device_view(value) is not None:
            self.always_waits |= isinstance(value, np.void) and hint.returns
            return self._add(hint.on_device())
        view = type(hint)(self.staged(value, hint.returns)).on_device()
        if isinstance(hint, Out):
            self.outputs.append(view)
        return self._add(view)

    def _array_type(self, placement: Placement, kind: type, readonly: bool) -> ArrayType:
        of, scalars = _described(placement, kind, readonly)
        self.scalars += scalars
        return of


@lru_cache(maxsize=1024)
def _described(placement: Placement, kind: type, readonly: bool) -> tuple[ArrayType, tuple[np.int64, ...]]:
    """The same array gets the same scalars, so the machine can tell that it has seen them before."""
    number, offset, shape, strides, dtype = placement
    if not is_element_type(dtype):
        hint = " Its byte order is not the machine's." if not dtype.isnative else ""
        raise ArgumentError(f"a kernel cannot use an array of {dtype}.{hint}")
    flags = contiguity(shape, strides, dtype.itemsize)
    layout = "C" if kind is np.ndarray or flags["C_CONTIGUOUS"] else "F" if flags["F_CONTIGUOUS"] else "A"
    unit = gcd(unit_of(dtype), offset, *strides)
    scalars = tuple(map(np.int64, (number, offset // unit, *shape, *(stride // unit for stride in strides))))
    return ArrayType(dtype, len(shape), layout, unit, readonly, issubclass(kind, DeviceRecord)), scalars


def type_of(value: Any) -> Type:
    return TypedArguments([value], []).types[0]


def _refusal(value: Any) -> str:
    if isinstance(value, int):
        return f"{value} does not fit in 64 bits."
    if hasattr(value, "cuda"):
        return f"this {type(value).__name__} is on the CPU, which a kernel cannot reach. Move it with .cuda()."
    hint = " Convert it with np.array()." if isinstance(value, list | range) else ""
    return f"a kernel takes arrays, numbers and tuples of them, not {type(value).__name__}.{hint}"
