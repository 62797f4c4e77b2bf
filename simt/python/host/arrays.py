"""The ways to allocate an array (device, pinned, mapped, managed) and to say how an argument travels."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from simt.errors import ArgumentError
from simt.python.host.device_array import DeviceNDArray, DeviceRecord, device_view, from_cuda_array_interface, to_device
from simt.python.host.layout import Shape, as_shape, dense_strides
from simt.python.host.mapped import ManagedNDArray, MappedNDArray
from simt.runtime.device import DEVICE, DevicePointer


def device_array(
    shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C", stream: Any = 0
) -> DeviceNDArray:
    """Device memory that holds nothing yet: using a cell before writing it is a fault."""
    strides = strides or dense_strides(as_shape(shape), np.dtype(dtype).itemsize, order)
    return DeviceNDArray(shape, strides, dtype, stream)


def pinned_array(shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C") -> np.ndarray:
    return device_array(shape, dtype, strides, order).window()


def mapped_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
    portable: bool = False,
    wc: bool = False,
) -> MappedNDArray:
    return _shared_with_host(device_array(shape, dtype, strides, order, stream), MappedNDArray)


def managed_array(
    shape: Any,
    dtype: Any = np.float64,
    strides: Any = None,
    order: str = "C",
    stream: Any = 0,
    attach_global: bool = True,
) -> MappedNDArray:
    return _shared_with_host(device_array(shape, dtype, strides, order, stream), ManagedNDArray)


def _shared_with_host(array: DeviceNDArray, kind: type[MappedNDArray]) -> MappedNDArray:
    array.buffer.undefined = None
    shared = array.window().view(kind)
    shared.allocation, shared.stream = array.buffer, array.stream
    return shared


def device_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    return device_array(ary.shape, ary.dtype, _strides_like(ary), stream=stream)


def pinned_array_like(ary: Any) -> np.ndarray:
    return pinned_array(ary.shape, ary.dtype, _strides_like(ary))


def mapped_array_like(ary: Any, stream: Any = 0, portable: bool = False, wc: bool = False) -> MappedNDArray:
    return mapped_array(ary.shape, ary.dtype, _strides_like(ary), stream=stream)


def _strides_like(ary: Any) -> Shape:
    """Strides without gaps that keep the axes in the same order in memory."""
    if ary.flags["C_CONTIGUOUS"] or ary.flags["F_CONTIGUOUS"]:
        return dense_strides(ary.shape, ary.dtype.itemsize, "C" if ary.flags["C_CONTIGUOUS"] else "F")
    axes = sorted(range(ary.ndim), key=lambda axis: ary.strides[axis])
    packed = dense_strides(tuple(ary.shape[axis] for axis in axes), ary.dtype.itemsize, "F")
    return tuple(packed[axes.index(axis)] for axis in range(ary.ndim))


def _in_place(host: Any, stream: Any = 0) -> DeviceNDArray | DeviceRecord:
    """A device array over the host's own memory."""
    if (view := device_view(host)) is not None:
        return view
    if not isinstance(host, np.ndarray | np.void) or not host.flags.forc or host.dtype.hasobject:
        raise ArgumentError("Only a contiguous NumPy array of numbers or records can be shared with the device.")
    memory = DevicePointer(DEVICE.adopt(np.asarray(host)))
    if isinstance(host, np.void):
        return DeviceRecord(host.dtype, stream, memory)
    return DeviceNDArray(host.shape, host.strides, host.dtype, stream, memory)


@contextmanager
def pinned(*arylist: np.ndarray) -> Iterator[None]:
    """Pinning changes only how fast a copy is, so there is nothing to simulate."""
    yield


@contextmanager
def mapped(*arylist: np.ndarray, stream: Any = 0) -> Iterator[Any]:
    """Device arrays over the hosts' memory: one for one argument, otherwise a list."""
    views = [_in_place(host, stream) for host in arylist]
    yield views[0] if len(views) == 1 else views


def is_cuda_array(obj: Any) -> bool:
    return hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    if not is_cuda_array(obj):
        raise ArgumentError(f"A {type(obj).__name__} doesn't implement the cuda array interface. Use cuda.to_device.")
    return from_cuda_array_interface(obj.__cuda_array_interface__)


class ArgHint:
    """Wraps a host array to say in which directions a launch copies it."""

    def __init__(self, value: Any) -> None:
        self.value = value


class In(ArgHint):
    """Copied to the device and not back."""

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        return to_device(self.value)


class InOut(ArgHint):
    """Copied both ways, as a bare host array is."""

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        return _in_place(self.value)


class Out(ArgHint):
    """Only copied back, so the kernel finds it undefined."""

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        view = _in_place(self.value)
        if device_view(self.value) is None:
            view.buffer.undefined_window(0, (), (), view.nbytes)[...] = True
        return view
