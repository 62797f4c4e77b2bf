"""Arrays in the simulated device's memory, as any language's kernels take them."""

from math import gcd, prod
from typing import Any

import numpy as np

from simt.checks.host import Region
from simt.machine.memory import Buffer


class DeviceArray:
    """A view of a Buffer, with its offset and strides in bytes. Views share it, so the checks see through aliases."""

    def __init__(
        self, buffer: Buffer, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], dtype: np.dtype
    ) -> None:
        self.buffer, self.offset, self.shape, self.strides, self.dtype = buffer, offset, shape, strides, dtype
        self.ndim, self.size = len(shape), prod(shape)
        self.nbytes = self.size * dtype.itemsize

    @staticmethod
    def of_bytes(buffer: Buffer, offset: int, count: int) -> "DeviceArray":
        return DeviceArray(buffer, offset, (count,), (1,), np.dtype(np.uint8))

    @property
    def region(self) -> Region:
        return Region(self.buffer, self.offset, self.shape, self.strides, self.dtype)

    def window(self) -> np.ndarray:
        """The device's memory itself as a NumPy array. Writing through it does not make a cell defined."""
        return self.buffer.window(self.offset, self.shape, self.strides, self.dtype)

    def undefined_flags(self) -> np.ndarray:
        """Writable flags for this view, with one more axis over each element's bytes. Copies keep them true."""
        buffer, width = self.buffer, self.dtype.itemsize
        buffer.refine(gcd(self.offset, width, *self.strides))
        steps = tuple(stride // buffer.grain for stride in self.strides)
        start = self.offset // buffer.grain if self.size else 0
        return np.ndarray((*self.shape, width // buffer.grain), np.bool_, buffer.flags(), start, (*steps, 1))

    def define_like(self, source: "DeviceArray | None") -> None:
        """After a copy, makes this view undefined just where its source was. Host data is always defined."""
        if source is not None and source.buffer.undefined is not None:
            flags: Any = source.undefined_flags()
            if source.dtype != self.dtype:
                flags = flags.any(axis=-1, keepdims=True)
            self.buffer.refine(source.buffer.grain)
            target = self.undefined_flags()
            target[...] = flags.repeat(target.shape[-1] // flags.shape[-1], axis=-1)
        elif self.buffer.undefined is None:
            return
        elif self.nbytes == self.buffer.size and self.window().flags.forc:
            self.buffer.undefined = self.buffer.origins = None
        else:
            self.undefined_flags()[...] = False


def view_of(obj: Any) -> DeviceArray | None:
    """The device memory that `obj` stands for, if it is a device array or has one to offer by `on_device`."""
    if isinstance(obj, DeviceArray):
        return obj
    return obj.on_device() if hasattr(type(obj), "on_device") else None
