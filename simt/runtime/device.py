"""The simulated GPU as the host sees it. It owns allocations and streams, and all launches and copies go through it.

Work runs at once, in the order in which the host asks for it. The Device's observers hear of all of it.
"""

import itertools
from bisect import bisect_right, insort
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple
from weakref import WeakValueDictionary

import numpy as np

from simt.checks.checker import Checker
from simt.checks.host import Copy, HostObserver
from simt.errors import ArgumentError
from simt.ir.instructions import NOWHERE
from simt.limits import MAX_ALLOCATION_BYTES
from simt.machine.events import Observer
from simt.machine.memory import Buffer
from simt.machine.pointers import AddressSpace
from simt.runtime.arrays import DeviceArray
from simt.runtime.execution import Job, execute

_FIRST_ADDRESS = 1 << 45  # No process has anything there, so a host read of a device address fails.
_SPACING = 1 << 20  # A pointer that strays less than this is not taken for one into the next allocation.
_FREED_REMEMBERED = 4096


class DevicePointer(NamedTuple):
    buffer: Buffer
    offset: int = 0


@dataclass(frozen=True)
class Stream:
    """CUDA's handles for the default, legacy and per-thread streams are 0, 1 and 2."""

    handle: int
    blocking: bool = True  # Whether it and the default stream wait for each other.


DEFAULT_STREAM = Stream(0)
LAST_DEFAULT_STREAM = 2


class Device:
    def __init__(self) -> None:
        self.observers: list[HostObserver] = []
        # An allocation lives for as long as the program refers to it. It gets an address when one is first needed.
        self._by_address: WeakValueDictionary[int, Buffer] = WeakValueDictionary()
        self._addresses: list[int] = []
        self._next_address = _FIRST_ADDRESS
        self._freed: deque[Buffer] = deque(maxlen=_FREED_REMEMBERED)
        self._handles = itertools.count(LAST_DEFAULT_STREAM + 1)

    # ---- memory

    def allocate(self, size: int) -> Buffer:
        """Memory that nothing has written yet."""
        if size > MAX_ALLOCATION_BYTES:
            raise ArgumentError(f"An array of {size:,} bytes is past simt's limit of {MAX_ALLOCATION_BYTES:,}.")
        return self._announced(Buffer.allocate(size))

    def adopt(self, memory: np.ndarray, address: int = 0, written: bool = True) -> Buffer:
        """Contiguous memory of the host's that kernels use in place, at the host's own address if one is given."""
        buffer = Buffer(memory.reshape(-1, order="A").view(np.uint8), written=written)
        if address:
            self._register(buffer, address)
        return self._announced(buffer)

    def free(self, buffer: Buffer) -> None:
        """Its address stays known for a while, so that a use of it can be named."""
        for observer in self.observers:
            observer.freed(buffer)
        buffer.free()
        self._freed.append(buffer)

    def address_of(self, buffer: Buffer) -> int:
        if not buffer.address:
            self._register(buffer, self._next_address)
            self._next_address += (buffer.size // _SPACING + 2) * _SPACING
        return buffer.address

    def find(self, address: int) -> DevicePointer | None:
        """The allocation, live or freed, that holds an address or ends at it."""
        place = bisect_right(self._addresses, address)
        buffer = self._by_address.get(self._addresses[place - 1]) if place else None
        if buffer is None or address > buffer.address + buffer.size:
            return None
        return DevicePointer(buffer, address - buffer.address)

    def nearest(self, address: int) -> DevicePointer | None:
        """As `find`, but for a kernel's argument, which may have strayed a little, as `a - 1` does."""
        if found := self.find(address):
            return found
        buffers = self.addressed()
        number, offset = AddressSpace([*buffers, Buffer.allocate(0)]).resolve(np.array(address % 2**64, np.uint64))
        return None if number == NOWHERE else DevicePointer(buffers[number], int(offset))

    def addressed(self) -> list[Buffer]:
        """The allocations that a pointer can lead to."""
        return list(self._by_address.values())

    def _register(self, buffer: Buffer, address: int) -> None:
        if len(self._addresses) > 2 * len(self._by_address):
            self._addresses = sorted(self._by_address)
        # The host may have had something else there before.
        first, last = (bisect_right(self._addresses, each) for each in (address - 1, address + buffer.size - 1))
        for stale in self._addresses[first:last]:
            self._by_address.pop(stale, None)
        del self._addresses[first:last]
        buffer.address, self._by_address[address] = address, buffer
        insort(self._addresses, address)

    def _announced(self, buffer: Buffer) -> Buffer:
        for observer in self.observers:
            observer.allocated(buffer)
        return buffer

    # ---- work

    def copy(
        self,
        target: DeviceArray | np.ndarray,
        source: DeviceArray | np.ndarray,
        stream: Stream = DEFAULT_STREAM,
        convert: Callable[[np.ndarray], np.ndarray] = np.asarray,
    ) -> None:
        """`target[...] = source`, so one value fills all of it. On the device, undefined cells stay undefined."""
        values, room = (each.window() if isinstance(each, DeviceArray) else each for each in (source, target))
        room[...] = convert(values)
        if isinstance(target, DeviceArray):
            target.define_like(source if isinstance(source, DeviceArray) else None)
        for observer in self.observers:
            ends = [each.region if isinstance(each, DeviceArray) else each for each in (target, source)]
            observer.copied(Copy(ends[0], ends[1], stream.handle))

    def launch(self, job: Job, observers: Sequence[Observer], stream: Stream | None) -> Checker:
        """With no stream it is an experiment on copies, which is no part of the program."""
        lasting = self.observers if stream else []
        for observer in lasting:
            assert stream
            observer.launching(stream.handle)
        return execute(job, [*lasting, *observers])

    # ---- order

    def create_stream(self, blocking: bool = True) -> Stream:
        return Stream(next(self._handles), blocking)

    def record(self, event: object, stream: Stream) -> None:
        for observer in self.observers:
            observer.recorded(event, stream.handle)

    def wait(self, event: object, stream: Stream | None = None) -> None:
        """Makes a stream wait for the event, or else the host."""
        for observer in self.observers:
            observer.waited(event, stream.handle if stream else None)

    def synchronize(self, stream: Stream | None = None) -> None:
        """The host waits for a stream, or else for all of them."""
        for observer in self.observers:
            observer.synchronized(stream.handle if stream else None)


DEVICE = Device()
