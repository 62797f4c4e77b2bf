"""Addresses within shared memory: the small numbers that PTX takes in place of pointers."""

import numpy as np

from simt.cpp.lowering.pointers import Pointers
from simt.cpp.lowering.values import Pointer
from simt.ir.arithmetic.dtypes import BOOL, INT64
from simt.ir.builder import Operand
from simt.ir.instructions import RANK_BIT, Register
from simt.ir.opcodes import Op, routine
from simt.ir.program import Allocation, Space
from simt.ir.values import LaneValues
from simt.limits import MAX_STATIC_SHARED_BYTES

_GAP = 1 << 14  # Between two arrays, so that an address which strays from one is not taken for the other's.


def _reaches(address: LaneValues, border: LaneValues) -> LaneValues:
    """One answer for all lanes if they agree, since one buffer for all is the machine's quick case."""
    reaches: LaneValues = address & (1 << RANK_BIT) - 1 >= border
    return reaches if 0 < np.count_nonzero(reaches) < reaches.size else reaches.flat[0]


_REACHES = routine("reaches", (INT64, INT64), BOOL, _reaches)


class Window:
    """An array gets its place when its address is first taken."""

    def __init__(self, pointers: Pointers) -> None:
        self._pointers, self._b = pointers, pointers.b
        self._starts: dict[Allocation, int] = {}
        self._end = 0
        self._made_from: dict[Register, Pointer] = {}

    def _start(self, array: Allocation) -> int:
        if array not in self._starts:
            alias = next((start for each, start in self._starts.items() if each.size is array.size is None), None)
            self._starts[array] = alias or self._end + _GAP
            self._end = max(self._end, self._starts[array] + (array.size or MAX_STATIC_SHARED_BYTES))
            self._end += -self._end % _GAP
            if self._end >= 1 << RANK_BIT - 1:
                self._b.fail("The kernel takes the addresses of too many shared arrays for simt.")
        return self._starts[array]

    def address(self, pointer: Pointer) -> Operand:
        """For a pointer that leads elsewhere, one below every array."""
        b, pointer = self._b, self._pointers.in_memory(pointer)
        buffer, start = self._pointers.buffer(pointer), b.constant(0)
        shared = [each for each in b.allocations.values() if each.space is Space.SHARED]
        if known := [each for each in shared if each.register == buffer.register]:
            start = b.constant(self._start(known[0]))
        else:
            for each in shared:
                is_it = b.binary(Op.EQUAL, buffer, Operand(each.register, INT64))
                start = b.choose(is_it, b.constant(self._start(each)), start)
        address = b.binary(Op.ADD, self._pointers.position(pointer, 1), start)
        if known and address.constant is None:
            self._made_from[address.register] = pointer
        return address

    def origin(self, address: Operand) -> Pointer | None:
        """The pointer into one declared array that the address was made from, if nothing was done to it since."""
        while address.register not in self._made_from:
            if address.type.itemsize < 4 or not (source := self._b.source(address, Op.CONVERT)):
                return None
            address = source
        return self._made_from[address.register]

    def pointer(self, address: Operand) -> Pointer:
        if known := self.origin(address):
            return known
        b, address = self._b, self._b.convert(address, INT64)
        arrays = {start: array for array, start in reversed(self._starts.items())}
        if address.constant is not None:
            below = [start for start in arrays if _reaches(address.constant, np.int64(start - _GAP // 2))]  # type: ignore[arg-type]
            arrays = {max(below): arrays[max(below)]} if below else {}
        if not arrays:
            return Pointer(self._pointers.nowhere, terms=((address, 1),), name="a shared address")
        lowest, *others = sorted(arrays)
        buffer, start = Operand(arrays[lowest].register, INT64), b.constant(lowest)
        for each in others:
            reaches = b.compute(_REACHES, address, b.constant(each - _GAP // 2))
            buffer = b.choose(reaches, Operand(arrays[each].register, INT64), buffer)
            start = b.choose(reaches, b.constant(each), start)
        name = " or ".join(dict.fromkeys(arrays[each].name for each in sorted(arrays)))
        return self._pointers.moved(Pointer(buffer, name=name), b.binary(Op.SUBTRACT, address, start), 1)
