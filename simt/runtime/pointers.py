"""Places in the simulated device's memory, and the addresses by which other libraries know them."""

from typing import NamedTuple
from weakref import WeakValueDictionary

from simt.errors import ArgumentError
from simt.limits import MAX_ALLOCATION_BYTES
from simt.machine.memory import Buffer

_exported: WeakValueDictionary[int, Buffer] = WeakValueDictionary()


class DevicePointer(NamedTuple):
    buffer: Buffer
    offset: int = 0


def allocate(size: int) -> Buffer:
    if size > MAX_ALLOCATION_BYTES:
        raise ArgumentError(f"An array of {size:,} bytes is past simt's limit of {MAX_ALLOCATION_BYTES:,}.")
    return Buffer.allocate(size)


def pointer_into(buffer: Buffer, address: int) -> DevicePointer | None:
    offset = address - buffer.bytes.ctypes.data
    return DevicePointer(buffer, offset) if 0 <= offset < buffer.size else None


def export(pointer: DevicePointer) -> int:
    """Its address, which `exported_at` turns back into the same Buffer for as long as that lives."""
    start = pointer.buffer.bytes.ctypes.data
    _exported[start] = pointer.buffer
    return start + pointer.offset


def exported_at(address: int) -> DevicePointer | None:
    for buffer in _exported.values():
        if pointer := pointer_into(buffer, address):
            return pointer
    return None
