"""A launch's arguments as the machine takes them: scalars, and the buffers that some of them number."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import repeat
from typing import Any

import numpy as np

from simt.checks.host import DEFAULT_STREAM, Stream
from simt.ir.arithmetic.dtypes import INT64
from simt.machine.memory import Buffer
from simt.runtime.arrays import DeviceArray
from simt.runtime.mirrors import Mirror, mirrored, part_of, up_to_date

# An array's buffer by its number, its offset, shape and strides in bytes, and its dtype.
Placement = tuple[int, int, tuple[int, ...], tuple[int, ...], np.dtype]


@lru_cache(maxsize=1024)
def integer(value: int, dtype: np.dtype = INT64) -> Any:
    """The same number gives the same scalar, so the machine can tell that it has seen it before."""
    return dtype.type(value)


class Arguments:
    """A host array is copied to the device, as on a GPU, so two arguments never alias through the host.

    A kernel's `bind` adds a scalar for each of its program's parameters, and an array for each array parameter.
    """

    confined = False  # Whether the kernel is held to the arrays that it is given, rather than to their allocations.

    def __init__(self) -> None:
        self.scalars: list[Any] = []
        self.buffers: list[Buffer] = []
        self.arrays: list[Placement] = []
        self._borrowed: dict[int, np.ndarray] = {}  # Host arrays that are still their own buffers, by number.
        self._copies: dict[int, tuple[np.ndarray, np.ndarray]] = {}
        self.pinned: list[DeviceArray] = []  # The host arrays that are pinned, so copied while the host goes on.
        self.outputs: list[DeviceArray] = []  # Host arrays that start undefined and are written in place.
        self.always_waits = False  # Whether something comes back to ordinary host memory, which takes a wait.
        self.reads_errors = False  # Whether the host fetches an error code afterwards, with a blocking copy.
        self._returning: list[DeviceArray] = []
        self._changing: list[np.ndarray] = []

    def staged(self, host: np.ndarray, returns: bool = True) -> np.ndarray:
        """The memory from which a host array is copied in, and to which it is copied back if it `returns`."""
        if (pinned := mirrored(host)) is None:
            self.always_waits |= returns
            return host
        self.pinned.append(up_to_date(pinned))
        if returns:
            self._returning.append(pinned)
        memory = pinned.window()
        memory.flags.writeable = host.flags.writeable
        return memory

    def awaited(self, stream: Stream) -> Stream | None:
        """The stream for which the host waits after a launch on this one. On stream 0 any copy back blocks."""
        if self.reads_errors:
            return DEFAULT_STREAM
        return stream if self.always_waits or (self._returning and stream.handle == 0) else None

    def pinned_results(self) -> list[DeviceArray]:
        """The pinned arrays that the kernel may have changed."""
        changing = self._changing
        return [array for array in self._returning if any(np.may_share_memory(array.window(), c) for c in changing)]

    def pinned_parts(self) -> Iterator[tuple[Mirror, slice]]:
        for array in self.pinned:
            assert isinstance(array.buffer, Mirror)
            yield array.buffer, part_of(array)

    def mirrored_parts(self) -> Iterator[tuple[Mirror, slice]]:
        """All the memory that the launch may use and a Python host can see."""
        yield from self.pinned_parts()
        for number, buffer in enumerate(self.buffers):
            if isinstance(buffer, Mirror):
                views = [DeviceArray(buffer, *array[1:]) for array in self.arrays if array[0] == number]
                for part in map(part_of, views) if self.confined else [slice(0, buffer.size)]:
                    yield buffer, part

    def add_device_array(self, array: DeviceArray, copy_of: np.ndarray | None = None) -> int:
        """Returns its buffer's number. If it is a copy of a `staged` host array, that one gets the results."""
        if array.buffer not in self.buffers:
            self.buffers.append(array.buffer)
        number = self.buffers.index(array.buffer)
        self.arrays.append((number, array.offset, array.shape, array.strides, array.dtype))
        if copy_of is not None:
            self._copies[number] = copy_of, array.window()
        return number

    def add_host_array(self, host: np.ndarray) -> int:
        """Likewise, for a C-contiguous array. It is copied only if the kernel may write to it."""
        number, host = len(self.buffers), self.staged(host)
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
        borrowed, copies = self._borrowed, self._copies
        return [buffer for number, buffer in enumerate(self.buffers) if number not in borrowed and number not in copies]

    def stand_in(self, copies: Mapping[Buffer, Buffer]) -> None:
        self.buffers = [copies.get(buffer, buffer) for buffer in self.buffers]

    def upload(self, written: Collection[int]) -> None:
        """Copies the host arrays whose buffers the kernel may write, or that overlap one. Others are only read."""
        if not (self._borrowed or self._copies or self._returning):
            return
        self._changing = changing = [
            self._copies[number][0] if number in self._copies else self.buffers[number].bytes for number in written
        ]
        for number, host in self._borrowed.items():
            if number in written or any(map(np.may_share_memory, changing, repeat(host))):
                self._copies[number] = host, (copy := host.copy())
                self.buffers[number] = Buffer.holding(copy)

    def copy_back(self) -> None:
        for number in sorted(self._copies):
            host, device = self._copies[number]
            if host.flags.writeable:
                host[...] = device
