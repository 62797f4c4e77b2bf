"""The addresses by which the host knows allocations."""

from bisect import bisect_right, insort
from typing import NamedTuple
from weakref import WeakSet, WeakValueDictionary

import numpy as np

from simt.ir.instructions import NOWHERE
from simt.ir.pointers import AddressSpace
from simt.machine.memory import Buffer

_FIRST_ADDRESS = 1 << 45  # No process has anything there, so a host read of a device address fails.
_SPACING = 1 << 20  # A pointer that strays less than this is not taken for one into the next allocation.
_LOOKS_AT_FREED = 32


class DevicePointer(NamedTuple):
    buffer: Buffer
    offset: int = 0


class AddressBook:
    def __init__(self) -> None:
        # An allocation lives for as long as the program refers to it. It gets an address when one is first needed.
        self._by_address: WeakValueDictionary[int, Buffer] = WeakValueDictionary()
        self._reachable: WeakValueDictionary[int, Buffer] = WeakValueDictionary()
        self._looks, self._long_freed = 0, WeakSet[Buffer]()
        self._addresses: list[int] = []
        self._next_address = _FIRST_ADDRESS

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
        buffers = list(self._by_address.values())
        number, offset = AddressSpace([*buffers, Buffer.allocate(0)]).resolve(np.array(address % 2**64, np.uint64))
        return None if number == NOWHERE else DevicePointer(buffers[number], int(offset))

    def addressed(self) -> list[Buffer]:
        """The allocations that a pointer can lead to.

        A launch pays for each, so those that were freed many looks ago are left out, and a pointer to one is wild.
        """
        self._looks += 1
        if self._looks % _LOOKS_AT_FREED == 0:
            for buffer in filter(self._long_freed.__contains__, list(self._reachable.values())):
                del self._reachable[buffer.address]
            self._long_freed = WeakSet(buffer for buffer in self._reachable.values() if buffer.freed)
        return list(self._reachable.values())

    def _register(self, buffer: Buffer, address: int) -> None:
        if len(self._addresses) > 2 * len(self._by_address):
            self._addresses = sorted(self._by_address)
        # The host may have had something else there before.
        first, last = (bisect_right(self._addresses, each) for each in (address - 1, address + buffer.size - 1))
        for stale in self._addresses[first:last]:
            self._by_address.pop(stale, None)
            self._reachable.pop(stale, None)
        del self._addresses[first:last]
        buffer.address = address
        self._by_address[address] = self._reachable[address] = buffer
        insort(self._addresses, address)
