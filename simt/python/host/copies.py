"""What numba-cuda asks of the two ends of a copy, how it converts between them, and when the host waits."""

from operator import methodcaller
from typing import Any

import numpy as np

from simt.errors import ArgumentError
from simt.python.host.layout import extent, without_repeats
from simt.python.numerics import cast
from simt.runtime.arrays import DeviceArray
from simt.runtime.configuration import stream_of
from simt.runtime.device import DEVICE
from simt.runtime.mirrors import mirrored


def either_side(host: np.ndarray) -> DeviceArray | np.ndarray:
    """The device's side of a host array if it is pinned, or else the array."""
    pinned = mirrored(host)
    return host if pinned is None else pinned


def upload(target: DeviceArray, host: np.ndarray, stream: Any) -> None:
    """With no stream the call blocks. Ordinary memory is set aside at once, so the host may use it again."""
    DEVICE.copy(target, either_side(host), stream_of(stream), blocks=not stream)


def download(host: np.ndarray, source: DeviceArray, stream: Any) -> None:
    """Only a copy on a stream into pinned memory leaves the host free to go on."""
    queue, target = stream_of(stream), either_side(host)
    convert = np.asarray if host.shape == source.shape else methodcaller("reshape", host.shape)
    DEVICE.copy(target, source, queue, convert, blocks=not stream or target is host)


def require_no_objects(dtype: np.dtype) -> None:
    if dtype.hasobject:
        raise ArgumentError("Python objects cannot live on the device. Give the array a numeric dtype.")


def require_no_gaps(host: np.ndarray) -> None:
    first, end = extent(host.shape, host.strides, host.itemsize)
    if end - first > host.nbytes:
        raise ArgumentError(
            "copy_to_host cannot fill a host array with gaps: a GPU copies one stretch of bytes, and so overwrites "
            "the cells between as well. Write host[...] = device_array.copy_to_host()."
        )


def dense_core(array: np.ndarray) -> np.ndarray:
    """The array without its broadcast axes, which must be one unbroken stretch of memory."""
    core = without_repeats(array)
    if not core.flags.forc:
        raise ArgumentError(
            "Array contains non-contiguous buffer, so it cannot be copied in one piece. Use np.ascontiguousarray()."
        )
    return core


def require_compatible(device: np.ndarray, other: np.ndarray) -> None:
    """A copy moves bytes, so both ends need one layout, apart from axes of length 1."""
    if device.dtype != other.dtype:
        raise ArgumentError(f"incompatible dtype: {device.dtype} vs. {other.dtype}")
    if device.shape == other.shape and device.strides == other.strides:
        return
    if device.squeeze().shape != other.squeeze().shape:
        raise ArgumentError(f"incompatible shape: {device.shape} vs. {other.shape}")
    if device.size and device.squeeze().strides != other.squeeze().strides:
        raise ArgumentError(f"incompatible strides: {device.strides} vs. {other.strides}")


def converted(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """numba.cuda assigns with a kernel, so values are converted as a kernel's store converts them."""
    if values.dtype == dtype:
        return values
    if (conversion := cast(values.dtype, dtype)) is None:
        raise ArgumentError(f"Cannot store {values.dtype} in a device array of {dtype}.")
    with np.errstate(all="ignore"):
        return np.asarray(conversion.function(values))
