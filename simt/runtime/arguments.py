"""A launch's arguments as the machine takes them: types to compile for, scalars, and buffers."""

import enum
from collections.abc import Collection, Sequence
from math import gcd
from typing import Any

import numpy as np

from simt.errors import ArgumentError
from simt.frontend.freezing import number_type
from simt.frontend.times import Time
from simt.frontend.values import ArrayType, CompositeType, Type, is_element_type, unit_of
from simt.machine.memory import Buffer
from simt.runtime.device_array import DeviceNDArray, DeviceRecord, device_view, to_device


class Arguments:
    """A host array is copied to the device, as on a GPU, so two arguments never alias through the host."""

    def __init__(self, args: Sequence[Any], names: Sequence[str]) -> None:
        self.scalars: list[Any] = []
        self.buffers: list[Buffer] = []
        # For each array, its buffer's number and then its offset, shape and strides in bytes, and its dtype.
        self.arrays: list[tuple[int, int, tuple[int, ...], tuple[int, ...], np.dtype]] = []
        self._borrowed: dict[int, np.ndarray] = {}  # Host arrays that are still their own buffers, by number.
        self._copies: dict[int, tuple[np.ndarray, Any]] = {}
        types = []
        for number, arg in enumerate(args):
            try:
                types.append(self._add(arg))
            except ArgumentError as error:
                name = names[number] if number < len(names) else f"number {number + 1}"
                raise ArgumentError(f"The argument {name}: {error}") from None
        self.types = tuple(types)

    def extend(self, captured: Sequence[Any]) -> None:
        """Adds the device arrays that the kernel names as globals."""
        for array in captured:
            self._add(array)

    def _add(self, value: Any) -> Type:
        readonly = isinstance(value, np.ndarray) and not value.flags.writeable
        if type(value) is np.ndarray and value.flags.c_contiguous:
            self._borrowed[len(self.buffers)] = value
            buffer = Buffer.holding(value) if is_element_type(value.dtype) else None
            return self._add_array(buffer, 0, value, "C", readonly)
        if isinstance(value, enum.Enum):
            return CompositeType(type(value), (self._add(value.value),))
        if isinstance(value, np.datetime64 | np.timedelta64):
            return CompositeType(Time(value.dtype), (self._add(value.view(np.int64)),))
        if (dtype := number_type(value)) is not None:
            self.scalars.append(dtype.type(value))
            return dtype
        if isinstance(value, tuple):
            return CompositeType(type(value) if hasattr(value, "_fields") else tuple, tuple(map(self._add, value)))
        view = device_view(value)
        if view is None:
            if not isinstance(value, np.ndarray | np.void) or isinstance(value, np.ma.MaskedArray):
                raise ArgumentError(_refusal(value))
            view = _uploaded(value)
            self._copies[len(self.buffers)] = np.asarray(value), view.window()
        flags = view.flags
        layout = "C" if flags["C_CONTIGUOUS"] else "F" if flags["F_CONTIGUOUS"] else "A"
        return self._add_array(view.buffer, view.offset, view, layout, readonly)

    def _add_array(self, buffer: Buffer | None, offset: int, view: Any, layout: str, readonly: bool) -> ArrayType:
        dtype, shape, strides = view.dtype, view.shape, view.strides
        if buffer is None or not is_element_type(dtype):
            hint = " Its byte order is not the machine's." if not dtype.isnative else ""
            raise ArgumentError(f"a kernel cannot use an array of {dtype}.{hint}")
        if buffer not in self.buffers:
            self.buffers.append(buffer)
        number, unit = self.buffers.index(buffer), gcd(unit_of(dtype), offset, *strides)
        self.arrays.append((number, offset, shape, strides, dtype))
        self.scalars += map(np.int64, (number, offset // unit, *shape, *(stride // unit for stride in strides)))
        return ArrayType(dtype, len(shape), layout, unit, readonly, isinstance(view, DeviceRecord))

    def upload(self, written: Collection[int]) -> None:
        """Copies the host arrays whose buffers the kernel may write, or that overlap one. Others are only read."""
        changing = [
            self._copies[number][0] if number in self._copies else self.buffers[number].bytes for number in written
        ]
        for number, host in self._borrowed.items():
            if number in written or any(np.may_share_memory(host, other) for other in changing):
                self._copies[number] = host, (copy := host.copy())
                self.buffers[number] = Buffer.holding(copy)

    def copy_back(self) -> None:
        for _, (host, device) in sorted(self._copies.items()):
            if host.flags.writeable:
                host[...] = device


def _uploaded(host: Any) -> Any:
    """Unlike `to_device`, a launch also takes an array whose axes have merely been reordered."""
    axes = np.argsort([-stride for stride in host.strides], kind="stable")
    if host.flags.forc or not host.transpose(axes).flags.c_contiguous:
        return to_device(host)
    return DeviceNDArray(host.shape, host.strides, host.dtype, gpu_data=to_device(host.transpose(axes)).gpu_data)


def type_of(value: Any) -> Type:
    return Arguments([value], []).types[0]


def _refusal(value: Any) -> str:
    if isinstance(value, int):
        return f"{value} does not fit in 64 bits."
    hint = " Convert it with np.array()." if isinstance(value, list | range) else ""
    return f"a kernel takes arrays, numbers and tuples of them, not {type(value).__name__}.{hint}"
