"""What an access says about its array, before any index is known."""

from collections.abc import Mapping
from functools import lru_cache
from math import gcd, inf
from operator import itemgetter
from typing import Any

from simt.ir.instructions import Atomic, Indexed, Register
from simt.ir.values import LaneValues


class Form:
    """`fixed` are the registers with one value for a whole launch. Accesses with one `key` see their buffer alike."""

    def __init__(self, instruction: Indexed, fixed: set[Register]) -> None:
        args, unit = instruction.address_args, instruction.unit
        self.instruction, self.width = instruction, instruction.dtype.itemsize
        self.is_atomic = type(instruction) is Atomic
        self.address_args, self.buffer, self.offset = args, *args[:2]
        self.axes = list(zip(args[2::3], args[3::3], args[4::3], strict=True))  # An index, its extent and its stride.
        # An aligned position is a multiple of this, and so can be counted in larger units.
        self.multiple = instruction.alignment // gcd(instruction.alignment, unit)
        self.scale = gcd(self.multiple, self.width // unit) if self.width % unit == 0 else 1
        self.unit = unit * self.scale
        layout = [self.offset, *(register for axis in self.axes for register in axis[1:])]
        self.has_fixed_buffer = self.buffer in fixed
        self.has_fixed_reach = bool(self.axes) and self.multiple == 1 and fixed.issuperset(layout)
        self._layout, reach = itemgetter(*layout), layout * self.has_fixed_reach
        self.key = f"{self.buffer} {reach} {instruction.dtype.str} {unit} {self.multiple} {self.is_atomic}"

    def highest_position(self, registers: Mapping[Register, LaneValues]) -> float:
        """That any indices within the extents lead to. Infinite if that is not fixed, or some lead below 0."""
        return _highest_position(*self._layout(registers)) if self.has_fixed_reach else inf


@lru_cache(maxsize=4096)
def _highest_position(offset: Any, *layout: Any) -> float:
    reaches = [(int(extent) - 1) * int(stride) for extent, stride in zip(layout[::2], layout[1::2], strict=True)]
    lowest = int(offset) + sum(min(reach, 0) for reach in reaches)
    return inf if lowest < 0 else int(offset) + sum(max(reach, 0) for reach in reaches)
