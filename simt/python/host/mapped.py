"""Arrays that the host and the device share: pinned, mapped and managed memory."""

from collections.abc import Callable
from functools import wraps
from typing import Any

import numpy as np

from simt.python.host.device_array import DeviceNDArray, to_device
from simt.runtime.device import DEVICE, DevicePointer
from simt.runtime.mirrors import mirrored


def _plain(value: Any) -> Any:
    return value.view(np.ndarray) if isinstance(value, PinnedNDArray) else value


def _check(value: Any, writes: bool, key: Any = ...) -> None:
    """Raises KernelFault if the host is too early in using `value[key]`."""
    whole = mirrored(value) if DEVICE.has_pending_work and isinstance(value, PinnedNDArray) else None
    if whole is None or not DEVICE.is_busy(whole.buffer):
        return
    indices = key if isinstance(key, tuple) else (key,)
    if not any(index is ... for index in indices) and not isinstance(key, str | list):
        key = (*indices, ...)  # Which gives a view even of one element.
    # Arrays of indices give a copy, which tells nothing of where it came from.
    if (part := mirrored(_plain(value)[key])) is not None:
        DEVICE.host_access(part, writes)


def _checking(method: Callable[..., Any], writes: bool = False) -> Any:
    @wraps(method)
    def checked(self: np.ndarray, *args: Any, **keywords: Any) -> Any:
        _check(self, writes)
        return method(_plain(self), *args, **keywords)

    return checked


class PinnedNDArray(np.ndarray):
    """A NumPy array that reports the line on which the host uses it too early.

    NumPy has ways around these methods. Then a read gives the old values, and a write is found at a later call.
    """

    stream: Any = 0

    def __getitem__(self, key: Any) -> Any:
        item = super().__getitem__(key)
        if not isinstance(item, np.ndarray | np.void):
            _check(self, False, key)
        return item

    def __setitem__(self, key: Any, value: Any) -> None:
        _check(self, True, key)
        _check(value, False)
        super().__setitem__(key, value)

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, *inputs: Any, **keywords: Any) -> Any:
        outputs = keywords.get("out", ())
        for value in outputs:
            _check(value, True)
        for value in inputs:
            _check(value, False)
        if outputs:
            keywords["out"] = tuple(map(_plain, outputs))
        result = getattr(ufunc, method)(*map(_plain, inputs), **{k: _plain(v) for k, v in keywords.items()})
        return outputs[0] if len(outputs) == 1 else result

    __repr__, __str__ = _checking(repr), _checking(str)
    copy, astype = _checking(np.ndarray.copy), _checking(np.ndarray.astype)
    tolist, tobytes = _checking(np.ndarray.tolist), _checking(np.ndarray.tobytes)
    fill = _checking(np.ndarray.fill, writes=True)


class MappedNDArray(PinnedNDArray):
    """Kernels use it in place. Not all of the host's writes are seen, so all of it counts as defined."""

    def on_device(self) -> DeviceNDArray | None:
        """None for a copy: NumPy gives some of those this class too, but in ordinary memory."""
        if (view := mirrored(self)) is None:
            return None
        memory = DevicePointer(view.buffer, view.offset)
        return DeviceNDArray(self.shape, self.strides, self.dtype, self.stream, memory)

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if (view := self.on_device()) is None:
            raise AttributeError("__cuda_array_interface__")
        return view.__cuda_array_interface__

    def copy_to_host(self, ary: Any = None, stream: Any = 0) -> Any:
        return to_device(self).copy_to_host(ary, stream)

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        to_device(self).copy_to_device(ary, stream)


class ManagedNDArray(MappedNDArray):
    """Managed memory differs from mapped memory only in speed."""
