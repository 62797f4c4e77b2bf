"""Arrays that the host and the device share: mapped and managed memory."""

from typing import Any

import numpy as np

from simt.machine.memory import Buffer
from simt.python.host.device_array import DeviceNDArray, to_device
from simt.runtime.device import DevicePointer


class MappedNDArray(np.ndarray):
    """A NumPy array that kernels use in place. The host's writes are not seen, so all of it counts as defined."""

    allocation: Buffer | None
    stream: Any = 0

    def __array_finalize__(self, parent: Any) -> None:
        self.allocation = getattr(parent, "allocation", None)

    def on_device(self) -> DeviceNDArray | None:
        """None for a copy or a result of arithmetic: NumPy gives those this class too, but in ordinary memory."""
        buffer = self.allocation
        if buffer is None or not 0 <= (offset := self.ctypes.data - buffer.bytes.ctypes.data) < buffer.size:
            return None
        return DeviceNDArray(self.shape, self.strides, self.dtype, self.stream, DevicePointer(buffer, offset))

    @property
    def __cuda_array_interface__(self) -> dict[str, Any]:
        if (view := self.on_device()) is None:
            raise AttributeError("__cuda_array_interface__")
        return view.__cuda_array_interface__

    def copy_to_host(self, ary: Any = None, stream: Any = 0) -> Any:
        return to_device(self).copy_to_host(ary)

    def copy_to_device(self, ary: Any, stream: Any = 0) -> None:
        to_device(self).copy_to_device(ary)


class ManagedNDArray(MappedNDArray):
    """Managed memory differs from mapped memory only in speed."""
