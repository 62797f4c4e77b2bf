"""The driver's classes, under the names that annotations and `isinstance` checks use, and its copies of raw bytes."""

import ctypes
from typing import Any

import numpy as np

from simt.cuda.cudadrv.devices import Context, Device, MemoryInfo, gpus, profile_start, profile_stop, profiling
from simt.cuda.cudadrv.error import CudaAPIError, CudaDriverError, CudaSupportError
from simt.errors import ArgumentError
from simt.python.host import copies
from simt.python.host.device_array import device_view
from simt.python.host.errors import CUDA_ERROR_INVALID_VALUE
from simt.python.host.left_out import FailsByName, missing_from
from simt.python.host.streams import Event, Stream, event_elapsed_time
from simt.runtime.arrays import DeviceArray
from simt.runtime.callers import at_callers_line
from simt.runtime.configuration import stream_of
from simt.runtime.device import DEVICE, DevicePointer

__all__ = [
    "Context", "CudaAPIError", "CudaDriverError", "CudaSupportError", "Device", "Event", "MemoryInfo", "Stream",
    "event_elapsed_time", "profile_start", "profile_stop", "profiling",
]  # fmt: skip
__getattr__ = missing_from("numba.cuda.cudadrv.driver")


class Driver(FailsByName):
    is_available = True

    def get_device_count(self) -> int:
        return len(gpus)

    def get_device(self, devnum: int = 0) -> Device:
        return gpus[devnum]

    def get_version(self) -> tuple[int, int]:
        """That of the driver from which the device's attributes were recorded."""
        return 13, 0


driver = Driver()
get_version = driver.get_version


def is_device_memory(obj: Any) -> bool:
    return isinstance(obj, DevicePointer) or getattr(obj, "__cuda_memory__", False)


def _start_of(obj: Any) -> DevicePointer:
    if isinstance(obj, DevicePointer):
        return obj
    if (view := device_view(obj)) is None:
        raise ArgumentError(f"Not a CUDA memory object: a {type(obj).__name__}.")
    return view.gpu_data


def device_pointer(obj: Any) -> int:
    with at_callers_line:
        buffer, offset = _start_of(obj)
        return DEVICE.address_of(buffer) + offset


def device_ctypes_pointer(obj: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(0 if obj is None else device_pointer(obj))


def _on_device(obj: Any, size: int) -> DeviceArray:
    buffer, offset = _start_of(obj)
    if not 0 <= size <= buffer.extent - offset:
        left = f"the allocation has {buffer.extent - offset:,} from there"
        raise CudaAPIError(CUDA_ERROR_INVALID_VALUE, f"The call names {size:,} bytes, but {left}.")
    return DeviceArray.of_bytes(buffer, offset, size)


def _on_host(obj: Any, size: int) -> np.ndarray:
    array = obj if isinstance(obj, np.ndarray) else np.asarray(memoryview(obj))
    if not array.flags.forc or size > array.nbytes:
        raise ArgumentError(f"The host's side is not {size:,} bytes in one piece.")
    return np.asarray(array).reshape(-1, order="A").view(np.uint8)[:size]


def device_memset(dst: Any, val: int, size: int, stream: Any = 0) -> None:
    with at_callers_line:
        if not 0 <= val <= 0xFF:
            raise ArgumentError(f"device_memset sets each byte, so it takes a value from 0 to 255, not {val}.")
        DEVICE.copy(_on_device(dst, size), np.array(val, np.uint8), stream_of(stream))


def host_to_device(dst: Any, src: Any, size: int, stream: Any = 0) -> None:
    with at_callers_line:
        copies.upload(_on_device(dst, size), _on_host(src, size), stream)


def device_to_host(dst: Any, src: Any, size: int, stream: Any = 0) -> None:
    with at_callers_line:
        source = _on_device(src, size)
        copies.download(_on_host(dst, size), source, stream)


def device_to_device(dst: Any, src: Any, size: int, stream: Any = 0) -> None:
    with at_callers_line:
        DEVICE.copy(_on_device(dst, size), _on_device(src, size), stream_of(stream))
