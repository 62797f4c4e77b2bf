"""The device array classes, and the helpers that libraries call on them."""

from typing import Any

from simt.errors import ArgumentError
from simt.python.host.device_array import DeviceNDArray, DeviceNDArrayBase, DeviceRecord, device_view, to_device
from simt.python.host.left_out import missing_from
from simt.python.host.mapped import ManagedNDArray, MappedNDArray
from simt.runtime.device import DevicePointer

__getattr__ = missing_from("numba.cuda.cudadrv.devicearray")

__all__ = ["DeviceNDArray", "DeviceNDArrayBase", "DeviceRecord", "ManagedNDArray", "MappedNDArray"]


def is_cuda_ndarray(obj: Any) -> bool:
    return isinstance(obj, DeviceNDArrayBase | MappedNDArray)


def require_cuda_ndarray(obj: Any) -> None:
    if not is_cuda_ndarray(obj):
        raise ArgumentError(f"A device array is needed, not a {type(obj).__name__}.")


def from_array_like(ary: Any, stream: Any = 0, gpu_data: DevicePointer | None = None) -> DeviceNDArray:
    return DeviceNDArray(ary.shape, ary.strides, ary.dtype, stream, gpu_data)


def from_record_like(rec: Any, stream: Any = 0, gpu_data: DevicePointer | None = None) -> DeviceRecord:
    return DeviceRecord(rec.dtype, stream, gpu_data)


def auto_device(obj: Any, stream: Any = 0, copy: bool = True, user_explicit: bool = False) -> tuple[Any, bool]:
    """The object on the device, and whether it had to be put there."""
    return to_device(obj, stream, copy), device_view(obj) is None
