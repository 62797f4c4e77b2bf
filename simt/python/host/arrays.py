"""The ways to allocate an array (device, pinned, mapped, managed) and to say how an argument travels."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any, TypeVar

import numpy as np

from simt.errors import ArgumentError
from simt.machine.memory import Buffer
from simt.python.host.copies import dense_core, require_no_objects
from simt.python.host.device_array import DeviceNDArray, DeviceRecord, device_view, from_cuda_array_interface
from simt.python.host.layout import Shape, as_shape, dense_strides
from simt.python.host.mapped import ManagedNDArray, MappedNDArray, PinnedNDArray
from simt.runtime.device import DEVICE, DevicePointer
from simt.runtime.mirrors import mirrored

Shared = TypeVar("Shared", bound=PinnedNDArray)


def device_array(
    shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C", stream: Any = 0
) -> DeviceNDArray:
    """Device memory that holds nothing yet: using a cell before writing it is a fault."""
    if isinstance(shape, np.integer):
        raise ArgumentError(f"numba.cuda takes no NumPy integer as a whole shape. Write int(n) or (n,), not {shape!r}.")
    strides = strides or dense_strides(as_shape(shape), np.dtype(dtype).itemsize, order)
    return DeviceNDArray(shape, strides, dtype, stream)


def pinned_array(shape: Any, dtype: Any = np.float64, strides: Any = None, order: str = "C") -> np.ndarray:
    return _shared_with_host(device_array(shape, dtype, strides, order), PinnedNDArray)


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


def _shared_with_host(layout: DeviceNDArray, kind: type[Shared]) -> Shared:
    memory = np.asarray(DEVICE.mirror(layout.buffer.bytes))
    shared = np.ndarray(layout.shape, layout.dtype, memory, layout.offset, layout.strides).view(kind)
    shared.stream = layout.stream
    return shared


def device_array_like(ary: Any, stream: Any = 0) -> DeviceNDArray:
    return device_array(ary.shape, ary.dtype, _strides_like(ary), stream=stream)


def pinned_array_like(ary: Any) -> np.ndarray:
    return pinned_array(ary.shape, ary.dtype, _strides_like(ary))


def mapped_array_like(ary: Any, stream: Any = 0, portable: bool = False, wc: bool = False) -> MappedNDArray:
    return mapped_array(ary.shape, ary.dtype, _strides_like(ary), stream=stream)


def _strides_like(ary: Any) -> Shape:
    """Strides without gaps that keep the axes in the same order in memory."""
    if (flags := ary.flags)["C_CONTIGUOUS"] or flags["F_CONTIGUOUS"]:
        return dense_strides(ary.shape, ary.dtype.itemsize, "C" if flags["C_CONTIGUOUS"] else "F")
    axes = sorted(range(ary.ndim), key=lambda axis: ary.strides[axis])
    packed = dense_strides(tuple(ary.shape[axis] for axis in axes), ary.dtype.itemsize, "F")
    return tuple(packed[axes.index(axis)] for axis in range(ary.ndim))


def _over(memory: DevicePointer, host: Any, stream: Any = 0) -> DeviceNDArray | DeviceRecord:
    """Device memory laid out as a host array or record is."""
    if isinstance(host, np.void):
        return DeviceRecord(host.dtype, stream, memory)
    return DeviceNDArray(host.shape, host.strides, host.dtype, stream, memory)


def _shareable(host: Any) -> np.ndarray:
    if not isinstance(host, np.ndarray | np.void) or not host.flags.forc or host.dtype.hasobject:
        raise ArgumentError("Only a contiguous NumPy array of numbers or records can be shared with the device.")
    return np.asarray(host)


def _in_place(host: Any) -> DeviceNDArray | DeviceRecord:
    """A device array over the host's own memory, for the time of one launch."""
    if (view := device_view(host)) is not None:
        return view
    return _over(DevicePointer(Buffer.holding(_shareable(host))), host)


def uploaded(host: np.ndarray, is_record: bool) -> DeviceNDArray | DeviceRecord:
    """A launch's own copy of a host array. Unlike `to_device`, it takes one whose axes have merely been reordered."""
    require_no_objects(host.dtype)
    axes = np.argsort([-stride for stride in host.strides], kind="stable")
    dense = host.transpose(axes) if host.transpose(axes).flags.c_contiguous else dense_core(host)
    return _over(DevicePointer(Buffer.holding(dense.copy("K"))), host[()] if is_record else host)


@contextmanager
def _locked(host: np.ndarray) -> Iterator[DevicePointer]:
    if (already := mirrored(host)) is not None:
        yield DevicePointer(already.buffer, already.offset)
        return
    mirror = DEVICE.mirror(host)
    try:
        yield DevicePointer(mirror)
    finally:
        DEVICE.release(mirror)


@contextmanager
def pinned(*arylist: np.ndarray) -> Iterator[None]:
    """Meanwhile the host does not wait for copies on a stream to or from these arrays."""
    with ExitStack() as locks:
        for host in arylist:
            if isinstance(host, np.ndarray) and host.flags.forc:
                locks.enter_context(_locked(_shareable(host)))
        yield


@contextmanager
def mapped(*arylist: np.ndarray, stream: Any = 0) -> Iterator[Any]:
    """Device arrays over the hosts' memory: one for one argument, otherwise a list."""
    with ExitStack() as locks:
        views = [_over(locks.enter_context(_locked(_shareable(host))), host, stream) for host in arylist]
        yield views[0] if len(views) == 1 else views


def is_cuda_array(obj: Any) -> bool:
    return hasattr(obj, "__cuda_array_interface__")


def as_cuda_array(obj: Any, sync: bool = True) -> DeviceNDArray:
    if not is_cuda_array(obj):
        raise ArgumentError(f"A {type(obj).__name__} doesn't implement the cuda array interface. Use cuda.to_device.")
    return from_cuda_array_interface(obj.__cuda_array_interface__, sync=sync)


class ArgHint:
    """Wraps a host array to say in which directions a launch copies it."""

    returns = True

    def __init__(self, value: Any) -> None:
        self.value = value

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        return _in_place(self.value)


class In(ArgHint):
    """Copied to the device and not back."""

    returns = False

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        view = device_view(self.value)
        return uploaded(np.asarray(self.value), isinstance(self.value, np.void)) if view is None else view


class InOut(ArgHint):
    """Copied both ways, as a bare host array is."""


class Out(ArgHint):
    """Only copied back, so the kernel finds it undefined."""

    def on_device(self) -> DeviceNDArray | DeviceRecord:
        view = _in_place(self.value)
        if device_view(self.value) is None:
            view.buffer.flags()[:] = True
        return view
