"""From an instruction's indices to positions in a buffer: each axis is checked, then the allocation and alignment."""

from collections.abc import Iterator
from math import gcd
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.analysis import Analysis
from simt.ir.arithmetic.lanewise import choose
from simt.ir.axes import highest_position
from simt.ir.instructions import RANK_BIT, Atomic, Indexed, named_rank
from simt.ir.patterns import any_of, consecutive, highest
from simt.ir.program import Space
from simt.ir.values import FALSE, LaneValues, Unusual
from simt.machine import taint
from simt.machine.events import Access, BadAddress, BadIndex, Origin, Use
from simt.machine.lanes import Lanes
from simt.machine.memory import IN_USE, Buffer
from simt.machine.registers import Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_FEW_LANES = 2048


class View:
    """A buffer, as those of a wave's instructions see it that have one `Addressing.key`."""

    def __init__(self, wave: "Wave", number: int, addressing: "Addressing") -> None:
        instruction, machine, buffer = addressing.instruction, wave.machine, wave.buffers[number]
        self.wave, self.machine, self.number, self.buffer, self.addressing = wave, machine, number, buffer, addressing
        self.cells = buffer.cells(instruction.dtype, addressing.unit)
        self.last = (buffer.extent - addressing.width) // instruction.unit  # The highest position within the buffer.
        self.is_safe = False  # Whether the whole array lies within it.
        self.watchers = [each for each in machine.access_watchers if each.watches(buffer, number, addressing.is_atomic)]
        # Up to so many positions index the cells as they are. Among more, it pays to look for a run.
        self.few = 0 if buffer.rows > 1 else 1 if machine.plan.is_large and self.watchers else _FEW_LANES
        is_table = (
            not self.few and buffer.space is Space.SHARED and self.cells.size * addressing.unit == buffer.bytes.size
        )
        self.table = self.cells.reshape(buffer.rows, -1) if is_table else None

    def checked(self, position: LaneValues) -> LaneValues:
        multiple, scale = self.addressing.multiple, self.addressing.scale
        if highest(position) > self.last or (multiple > 1 and any_of(position & (multiple - 1))):
            raise Unusual
        return position if scale == 1 else position >> (scale.bit_length() - 1)

    def access(self, lanes: Lanes, instruction: Indexed, position: LaneValues, values: Any = None) -> Access:
        machine, run = self.machine, None
        if machine.plan.is_large and 0 < self.few < position.size == lanes.count:
            run = consecutive(position)
        time = machine.time = machine.time + 1
        return Access(
            self.wave.batch,
            lanes,
            instruction,
            time,
            self.buffer,
            self.number,
            position,
            self.addressing.unit,
            run,
            values,
        )


class Addressing:
    def __init__(self, instruction: Indexed, known: Analysis) -> None:
        self.instruction = instruction
        args, unit, self.width = instruction.address_args, instruction.unit, instruction.dtype.itemsize
        self._address_args, self._buffer, self._offset = args, *args[:2]
        self._axes = list(zip(args[2::3], args[3::3], args[4::3], strict=True))
        # An aligned position is a multiple of this, and so can be counted in larger units.
        self.multiple = instruction.alignment // gcd(instruction.alignment, unit)
        self.scale = gcd(self.multiple, self.width // unit) if self.width % unit == 0 else 1
        self.unit = unit * self.scale
        layout = [self._offset, *(register for axis in self._axes for register in axis[1:])]
        self._is_fixed, self.is_atomic = self._buffer in known.fixed, type(instruction) is Atomic
        self.has_fixed_reach = bool(self._axes) and self.multiple == 1 and known.fixed.issuperset(layout)
        self._layout, reach = itemgetter(*layout), layout * self.has_fixed_reach
        self.key = f"{self._buffer} {reach} {instruction.dtype.str} {unit} {self.multiple} {self.is_atomic}"

    # ---- what an access means

    def parts(self, group: Group) -> Iterator[tuple[View, Access, np.ndarray]]:
        """Reports bad lanes, and gives the others' accesses, each with its lanes' places in the flat group."""
        wave, lanes = group.wave, group.lanes
        undefined = taint.combined(group, self._address_args)
        taint.report(group, self.instruction, Use.INDEX, undefined)
        position, outside = self._any_position(group, undefined == 0)
        good = undefined == 0
        for flags in outside:
            good = good & ~flags
        if any_of(bad := ~good & (undefined == 0)):
            wave.machine.fault("out_of_bounds", self._bad_index(group, bad))
        numbers, good, position = lanes.flat(group[self._buffer]), lanes.flat(good), lanes.flat(position)
        for number in np.unique(numbers[good]).tolist():
            view = View(wave, number, self)
            in_row, from_own_row = self._unmapped(group, wave.buffers[number], position)
            part, chosen = lanes.where(self._addressable(group, view, in_row, good & (numbers == number)))
            if part.count:
                yield view, view.access(part, self.instruction, from_own_row.take(chosen) // self.scale), chosen

    def _unmapped(self, group: Group, buffer: Buffer, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions that may name a neighbour: as counted in its row, and from the start of the lane's own."""
        machine, unit = group.wave.machine, self.instruction.unit
        if buffer.space is not Space.SHARED or not machine.plan.analysis.maps:
            return position, position
        named, blocks = named_rank(position * unit), machine.plan.geometry.cluster_blocks
        is_mapped = (named > 0) & (named <= blocks)
        in_row = position - is_mapped * (named << RANK_BIT) // unit
        return in_row, in_row + is_mapped * (
            named - 1 - group.lanes.flat(group.lanes.block) % blocks
        ) * buffer.size // unit

    def locate(self, group: Group) -> None:
        """Runs a Locate, whose bad lanes are only tainted."""
        undefined = taint.combined(group, self._address_args)
        position = self._usual_position(group)
        if position is None:
            position, outside = self._any_position(group, undefined == 0)
            for axis, ((index, extent, _), flags) in enumerate(zip(self._axes, outside, strict=True)):
                if any_of(flags):
                    origin = Origin(self.instruction, None, axis, None if group[extent].ndim else int(group[extent]))
                    codes = group.wave.machine.origins.code(origin, group[index], flags)
                    undefined = choose(undefined != 0, undefined, codes)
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

    def _addressable(self, group: Group, view: View, position: np.ndarray, good: np.ndarray) -> np.ndarray:
        """Those of the good lanes whose element lies within the buffer and is aligned. The rest are reported."""
        wave, buffer, number = group.wave, view.buffer, view.number
        stray = (position < 0) | (position > view.last)
        if buffer.has_map:
            first = buffer.extent + np.where(stray, 0, position) * self.instruction.unit
            stray = (buffer.bytes[first] != IN_USE) | (buffer.bytes[first + self.width - 1] != IN_USE)
        for problem, flags in (("outside_allocation", stray), ("misaligned", position % self.multiple != 0)):
            if any_of(bad := good & flags):
                culprits, byte = group.lanes.where(bad)[0], int(position[bad][0]) * self.instruction.unit
                wave.machine.fault(problem, wave.event(BadAddress, culprits, self.instruction, buffer, number, byte))
                good = good & ~bad
        return good

    # ---- the same, sooner, where nothing is wrong

    def view(self, group: Group, number: LaneValues) -> View:
        """If all the lanes use one ordinary buffer."""
        wave = group.wave
        if number.ndim:
            raise Unusual
        if (view := wave.views.get(key := self.key if self._is_fixed else (self.key, int(number)))) is None:
            view = View(wave, int(number), self)
            if view.buffer.has_map:
                raise Unusual
            view.is_safe = self.has_fixed_reach and highest_position(*self._layout(group)) <= view.last
            wave.views[key] = view
        return view

    def usual(self, group: Group) -> tuple[View, LaneValues]:
        """With the positions, if no index is negative or at fault."""
        view, position = self.view(group, group[self._buffer]), self._usual_position(group)
        if position is None:
            raise Unusual
        return view, position if view.is_safe else view.checked(position)

    def _usual_position(self, group: Group) -> LaneValues | None:
        position = group[self._offset]
        for registers in self._axes:
            index, extent, stride = map(group.__getitem__, registers)
            if any_of((index < 0) | (index >= extent)) if extent.ndim else highest(index) >= extent:
                return None
            term = index * stride if stride.ndim or stride != 1 else index
            position = position + term if position.ndim or position else term
        return position
