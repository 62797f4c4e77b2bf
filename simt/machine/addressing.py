"""From an instruction's indices to positions in a buffer: each axis is checked, then the allocation and alignment."""

from collections.abc import Iterator
from math import gcd
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.instructions import Indexed, Register
from simt.ir.values import FALSE, LaneValues
from simt.machine import shortcuts, taint
from simt.machine.events import Access, BadAddress, BadIndex, Origin, Use
from simt.machine.lanes import Lanes, any_of
from simt.machine.memory import Buffer
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_UINT64 = np.dtype(np.uint64)
_UNCHECKED: tuple[Any, int] = (None, 0)


class Addressing:
    """`fixed` are the registers that have one value for a whole launch."""

    def __init__(self, instruction: Indexed, fixed: set[Register]) -> None:
        self.instruction = instruction
        args, unit, self._width = instruction.address_args, instruction.unit, instruction.dtype.itemsize
        self._buffer, self._offset = args[:2]
        self._axes = list(zip(args[2::3], args[3::3], args[4::3], strict=True))
        self._view_is_fixed = fixed.issuperset([*args[:2], *args[3::3], *args[4::3]])
        # An aligned position is a multiple of this, and so can be counted in larger units.
        self._multiple = instruction.alignment // gcd(instruction.alignment, unit)
        self._scale = gcd(self._multiple, self._width // unit) if self._width % unit == 0 else 1

    # ---- what an access means

    def parts(self, group: Group) -> Iterator[tuple[Access, np.ndarray]]:
        """Reports bad lanes, and gives the others' accesses, each with its lanes' places in the flat group."""
        wave, lanes = group.wave, group.lanes
        undefined = taint.combined(group, self.instruction.address_args)
        taint.report(group, self.instruction, Use.INDEX, undefined)
        position, outside = self._any_position(group, undefined == 0)
        good = undefined == 0
        for flags in outside:
            good = good & ~flags
        if any_of(bad := ~good & (undefined == 0)):
            wave.machine.note_fault()
            wave.machine.tell("out_of_bounds", self._bad_index(group, bad))
        numbers, good, position = lanes.flat(group[self._buffer]), lanes.flat(good), lanes.flat(position)
        for number in np.unique(numbers[good]).tolist():
            part, chosen = lanes.where(self._addressable(group, number, position, good & (numbers == number)))
            if part.count:
                yield self._access(wave, part, number, position.take(chosen)), chosen

    def locate(self, group: Group) -> None:
        """Runs a Locate, whose bad lanes are only tainted."""
        undefined = taint.combined(group, self.instruction.address_args)
        position = self._usual_position(group)
        if position is None:
            position, outside = self._any_position(group, undefined == 0)
            for axis, ((index, extent, _), flags) in enumerate(zip(self._axes, outside, strict=True)):
                if any_of(flags):
                    origin = Origin(self.instruction, None, axis, None if group[extent].ndim else int(group[extent]))
                    codes = group.wave.machine.origins.code(origin, group[index], flags)
                    undefined = shortcuts.choose(undefined != 0, undefined, codes)
        group[self.instruction.results[0]] = position
        group.set_taint(self.instruction.results[0], undefined)

    def _any_position(self, group: Group, defined: LaneValues) -> tuple[LaneValues, list[LaneValues]]:
        """The position, and for each axis the lanes outside it."""
        position, outside, wrapped = group[self._offset], [], FALSE
        for index, extent, stride in ((group[a], group[b], group[c]) for a, b, c in self._axes):
            outside.append((index < -extent * self.instruction.wraps) | (index >= extent))
            wrapped = wrapped | ((index < 0) & ~outside[-1])
            position = position + (index + (index < 0) * extent) * stride
        if self.instruction.computed and any_of(wrapped & defined):
            group.wave.machine.tell("wrapped_index", self._bad_index(group, wrapped & defined))
        return position, outside

    def _bad_index(self, group: Group, flags: LaneValues) -> BadIndex:
        culprits, chosen = group.lanes.where(flags)
        index, shape = (
            tuple(int(group.lanes.flat(group[axis[part]])[chosen[0]]) for axis in self._axes) for part in (0, 1)
        )
        return group.wave.event(BadIndex, culprits, self.instruction, index, shape)

    def _addressable(self, group: Group, number: int, position: np.ndarray, good: np.ndarray) -> np.ndarray:
        """Those of the good lanes whose element lies within the buffer and is aligned. The rest are reported."""
        wave, buffer = group.wave, group.wave.buffers[number]
        stray = (position < 0) | (position > self._last(buffer))
        for problem, flags in (("outside_allocation", stray), ("misaligned", position % self._multiple != 0)):
            if any_of(bad := good & flags):
                wave.machine.note_fault()
                culprits, byte = group.lanes.where(bad)[0], int(position[bad][0]) * self.instruction.unit
                wave.machine.tell(problem, wave.event(BadAddress, culprits, self.instruction, buffer, number, byte))
                good = good & ~bad
        return good

    def _last(self, buffer: Buffer) -> int:
        return (buffer.extent - self._width) // self.instruction.unit

    def _access(self, wave: "Wave", lanes: Lanes, number: int, position: LaneValues) -> Access:
        machine, buffer, unit = wave.machine, wave.buffers[number], self.instruction.unit
        if self._scale > 1:
            position, unit = position >> (self._scale.bit_length() - 1), unit * self._scale
        coalesced = machine.is_large and buffer.rows == 1 and position.ndim and position.size == lanes.count
        run = shortcuts.consecutive(position) if coalesced else None
        machine.time += 1
        return Access(wave.batch, lanes, self.instruction, machine.time, buffer, number, position, unit, run)

    # ---- the same, sooner, where nothing is wrong

    def usual(self, group: Group) -> Access | None:
        """The access, if all lanes use one buffer, and no index is undefined, negative or at fault."""
        wave = group.wave
        tainted, number = wave.registers.tainted, group[self._buffer]
        if number.ndim or (tainted and taint.combined(group, self.instruction.address_args) is not DEFINED):
            return None
        position = self._usual_position(group)
        if position is None or (self._multiple > 1 and any_of(position & (self._multiple - 1))):
            return None
        if self not in wave.machine.fitting and not self._fits(group, wave.buffers[number], position):
            return None
        return self._access(wave, group.lanes, int(number), position)

    def _usual_position(self, group: Group) -> LaneValues | None:
        position, checked = group[self._offset], group.wave.checked_indices
        for index_register, extent_register, stride_register in self._axes:
            index, extent, stride = group[index_register], group[extent_register], group[stride_register]
            if extent.ndim:
                if any_of((index < 0) | (index >= extent)):
                    return None
            elif index.ndim:
                last, highest = checked.get(index_register, _UNCHECKED)
                if last is not index:
                    highest = _highest(index)
                    checked[index_register] = index, highest
                if highest >= int(extent):
                    return None
            elif not 0 <= index < extent:
                return None
            if stride.ndim or stride != 1:
                index = index * stride
            position = position + index if position.ndim or position else index
        return position

    def _fits(self, group: Group, buffer: Buffer, position: LaneValues) -> bool:
        """Whether the positions lie within the buffer. If the whole view does, that holds for the whole launch."""
        last = self._last(buffer)
        if self._view_is_fixed:
            low = high = int(group[self._offset])
            for _, extent, stride in self._axes:
                reach = (int(group[extent]) - 1) * int(group[stride])
                low, high = low + min(reach, 0), high + max(reach, 0)
            if low >= 0 and high <= last:
                group.wave.machine.fitting.add(self)
                return True
        return _highest(position) <= last if position.ndim else 0 <= int(position) <= last


def _highest(values: LaneValues) -> int:
    unsigned = values.view(_UINT64)  # Negative values become huge, so one comparison does for both ends.
    return unsigned.item(unsigned.argmax())
