"""A launch's arguments as the machine takes them: scalars, and the buffers that some of them number."""

from collections.abc import Collection, Iterable, Mapping
from typing import Any

import numpy as np

from simt.machine.memory import Buffer
from simt.runtime.arrays import DeviceArray


class Arguments:
    """A host array is copied to the device, as on a GPU, so two arguments never alias through the host.

    A kernel's `bind` adds a scalar for each of its program's parameters, and an array for each array parameter.
    """

    def __init__(self) -> None:
        self.scalars: list[Any] = []
        self.buffers: list[Buffer] = []
        # For each array, its buffer's number and then its offset, shape and strides in bytes, and its dtype.
        self.arrays: list[tuple[int, int, tuple[int, ...], tuple[int, ...], np.dtype]] = []
        self._borrowed: dict[int, np.ndarray] = {}  # Host arrays that are still their own buffers, by number.
        self._copies: dict[int, tuple[np.ndarray, np.ndarray]] = {}

    def add_device_array(self, array: DeviceArray, copy_of: np.ndarray | None = None) -> int:
        """Returns its buffer's number. If it is a copy of a host array, that one gets the results."""
        if array.buffer not in self.buffers:
            self.buffers.append(array.buffer)
        number = self.buffers.index(array.buffer)
        self.arrays.append((number, array.offset, array.shape, array.strides, array.dtype))
        if copy_of is not None:
            self._copies[number] = copy_of, array.window()
        return number

    def add_host_array(self, host: np.ndarray) -> int:
        """Likewise, for a C-contiguous array. It is copied only if the kernel may write to it."""
        number = len(self.buffers)
        self.buffers.append(Buffer.holding(host))
        self.arrays.append((number, 0, host.shape, host.strides, host.dtype))
        self._borrowed[number] = host
        return number

    def add_reachable(self, buffers: Iterable[Buffer]) -> None:
        """Memory that the kernel may come to by an address."""
        known = {buffer.address for buffer in self.buffers}
        self.buffers += [buffer for buffer in buffers if buffer.address not in known]

    @property
    def resident(self) -> list[Buffer]:
        """The buffers that outlast the launch."""
        passing = self._borrowed.keys() | self._copies.keys()
        return [buffer for number, buffer in enumerate(self.buffers) if number not in passing]

    def stand_in(self, copies: Mapping[Buffer, Buffer]) -> None:
        self.buffers = [copies.get(buffer, buffer) for buffer in self.buffers]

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
