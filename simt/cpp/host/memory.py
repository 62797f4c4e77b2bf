"""The program's allocations, and what each of its pointers points to.

Managed and pinned memory lies in the arena, so both processes see the same bytes. Managed variables and registered
memory lie where the program put them, so the Device has a mirror of each, which is kept in step around its work.
"""

from dataclasses import dataclass
from enum import StrEnum
from mmap import PAGESIZE
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from simt.cpp import system
from simt.cpp.host.context import Context
from simt.cpp.host.errors import Code, Refusal
from simt.cpp.host.process import ARENA_BYTES, STAGE_BYTES, Access, Verb
from simt.errors import ArgumentError
from simt.limits import MAX_ALLOCATION_BYTES, MEMORY_BYTES
from simt.machine.memory import Buffer
from simt.runtime.device import DEVICE, Stream


class Origin(StrEnum):
    DEVICE = "device memory"
    MANAGED = "managed memory"
    PINNED = "pinned memory"
    REGISTERED = "registered memory"
    VARIABLE = "a device variable"
    MANAGED_VARIABLE = "a managed variable"


@dataclass(eq=False)
class Allocation:
    origin: Origin
    address: int
    size: int
    made_at: int = 0  # Return addresses in the program.
    freed_at: int = 0
    flags: int = 0

    @property
    def is_mirrored(self) -> bool:
        return self.origin in (Origin.REGISTERED, Origin.MANAGED_VARIABLE)

    @property
    def is_host_visible(self) -> bool:
        return self.origin not in (Origin.DEVICE, Origin.VARIABLE)

    @property
    def pages(self) -> range:
        """Their numbers. Registered memory shares its first and last with other data, so those are left out."""
        start, end = self.address, self.address + self.size
        if self.origin is Origin.REGISTERED:
            return range(-(-start // PAGESIZE), end // PAGESIZE)
        return range(start // PAGESIZE, -(-end // PAGESIZE))


class Pointer(NamedTuple):
    allocation: Allocation
    buffer: Buffer
    offset: int


class Memory:
    def __init__(self, context: Context) -> None:
        self._context, self._process = context, context.process
        self.live: dict[Buffer, Allocation] = {}
        self.host_visible: dict[Buffer, Allocation] = {}
        self.used = 0
        self._freed: WeakKeyDictionary[Buffer, Allocation] = WeakKeyDictionary()
        self._next_in_arena = STAGE_BYTES
        self._arena_has_wrapped = False

    def find(self, address: int) -> Pointer | None:
        """None for the host's ordinary memory, which is also where a wild pointer is taken to point."""
        if not (found := DEVICE.find(address)):
            return None
        buffer, offset = found
        allocation = self.live.get(buffer) or self._freed.get(buffer)
        if allocation is None:  # The module made it, or it is left over from another program.
            return None if buffer.freed else Pointer(Allocation(Origin.VARIABLE, buffer.address, buffer.size), *found)
        return None if allocation.is_mirrored and offset == allocation.size else Pointer(allocation, buffer, offset)

    def allocate(self, origin: Origin, size: int, flags: int = 0) -> int:
        if size > MEMORY_BYTES - self.used:
            looks = ", as a negative size would be" if size >> 63 else ""
            raise Refusal(f"{size:,} bytes is more than the device has free{looks}", Code.MemoryAllocation)
        if size > MAX_ALLOCATION_BYTES:
            raise ArgumentError(f"An allocation of {size:,} bytes is past simt's limit of {MAX_ALLOCATION_BYTES:,}.")
        if not size:
            return 0
        if origin is Origin.DEVICE:
            buffer = DEVICE.allocate(size)
        else:
            start = self._room_in_arena(size)
            buffer = DEVICE.adopt(self._process.arena[start : start + size], self._process.arena_address + start)
        return self._keep(buffer, origin, flags).address

    def mirror(self, origin: Origin, address: int, size: int, flags: int = 0) -> Buffer:
        self._keep(buffer := DEVICE.adopt(np.zeros(size, np.uint8), address), origin, flags)
        return buffer

    def _keep(self, buffer: Buffer, origin: Origin, flags: int) -> Allocation:
        allocation = Allocation(origin, DEVICE.address_of(buffer), buffer.size, self._context.call.caller, flags=flags)
        self.live[buffer] = allocation
        if allocation.is_host_visible:
            self.host_visible[buffer] = allocation
        self.used += buffer.size
        return allocation

    def _room_in_arena(self, size: int) -> int:
        """Addresses are used again only when all have been, so that a use of freed memory is known for long."""
        length, base = (-(-size // PAGESIZE) + 1) * PAGESIZE, self._process.arena_address
        start = self._next_in_arena
        if start + length > ARENA_BYTES:
            start, self._arena_has_wrapped = STAGE_BYTES, True
        if self._arena_has_wrapped:
            for pages in sorted((each.pages for each in self.host_visible.values()), key=lambda pages: pages.start):
                if pages.start * PAGESIZE < base + start + length and pages.stop * PAGESIZE >= base + start:
                    start = (pages.stop + 1) * PAGESIZE - base
            if start + length > ARENA_BYTES:
                raise Refusal("there is no room left for managed or pinned memory", Code.MemoryAllocation)
            self._process.order(Verb.PROTECT, base + start, length, Access.READ_AND_WRITE)
        self._next_in_arena = start + length
        return start

    def free(self, buffer: Buffer, stream: Stream | None = None) -> None:
        allocation = self.live.pop(buffer)
        self.host_visible.pop(buffer, None)
        self.used -= allocation.size
        DEVICE.free(buffer, stream)
        if allocation.is_mirrored:
            return
        allocation.freed_at = self._context.call.caller
        self._freed[buffer] = allocation
        if allocation.is_host_visible:
            length = len(allocation.pages) * PAGESIZE
            self._process.order(Verb.PROTECT, allocation.address, length, Access.NONE)
            system.release(self._process.memory, allocation.address - self._process.arena_address, length)

    def fetch(self, pointer: Pointer, size: int) -> np.ndarray:
        """Brings a part of a mirror up to date, and returns it."""
        part = pointer.buffer.bytes[None, pointer.offset : pointer.offset + size]
        self._process.read_rows(pointer.allocation.address + pointer.offset, 0, part)
        return part[0]

    def write_back(self, pointer: Pointer, before: np.ndarray) -> None:
        """Only from the first byte that changed to the last, since other threads may be writing the rest."""
        after = pointer.buffer.bytes[pointer.offset : pointer.offset + before.size]
        if (changed := after != before).any():
            first, last = int(changed.argmax()), changed.size - int(changed[::-1].argmax())
            self._process.write_rows(pointer.allocation.address + pointer.offset + first, 0, after[None, first:last])
