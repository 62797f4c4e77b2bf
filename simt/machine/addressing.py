"""From an instruction's indices to positions in a buffer: each axis is checked, then the allocation and alignment."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import gcd
from operator import is_, itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.analysis import Analysis
from simt.ir.arithmetic.lanewise import choose
from simt.ir.axes import Axis, reach_of
from simt.ir.instructions import RANK_BIT, Indexed, Locate, named_rank
from simt.ir.patterns import any_of, consecutive, highest
from simt.ir.program import Space
from simt.ir.values import FALSE, WORTH_KEEPING, ZERO, LaneValues
from simt.machine import taint
from simt.machine.events import Access, BadAddress, BadIndex, Observer, Origin, Use
from simt.machine.lanes import Lanes
from simt.machine.memory import IN_USE, NOWHERE, Buffer
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_UNCHECKED: tuple[Any, int] = (None, 0)


@dataclass(slots=True)
class View:
    """What one instruction has worked out about its array. It has no cells if the lanes' buffers differ."""

    layout: tuple[LaneValues, ...] = ()
    axes: Sequence[Axis] = ()
    buffer: Buffer = NOWHERE
    number: int = 0
    cells: Any = None
    last: int = -1  # The highest position within the buffer.
    safe_offset: LaneValues | None = None  # From here the whole array lies within it.
    watchers: Sequence[Observer] = ()
    # What positions index directly: the cells, or a table of them with a row for each block.
    direct: np.ndarray | None = None


class Addressing:
    def __init__(self, instruction: Indexed, known: Analysis) -> None:
        self.instruction = instruction
        args, unit, self._width = instruction.address_args, instruction.unit, instruction.dtype.itemsize
        self._address_args, self._buffer, self._offset = args, *args[:2]
        self._axes = list(zip(args[2::3], args[3::3], args[4::3], strict=True))
        # The buffer comes twice, as itemgetter gives a tuple only for several.
        self._layout = itemgetter(args[0], args[0], *(register for axis in self._axes for register in axis[1:]))
        # An aligned position is a multiple of this, and so can be counted in larger units.
        self._multiple = instruction.alignment // gcd(instruction.alignment, unit)
        self._scale = gcd(self._multiple, self._width // unit) if self._width % unit == 0 else 1
        self.unit = unit * self._scale
        self._is_fixed = known.fixed.issuperset([args[0], *args[3::3], *args[4::3]])
        self._index_registers = instruction.indices
        is_steady = bool(self._axes) and known.steady.issuperset(args)
        self._indices = itemgetter(args[1], *instruction.indices) if is_steady else None
        self._latest: tuple[Any, ...] = (None,)  # With steady indices: the axes, the indices, and their position.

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
            view = self.aim(View(), wave, number)
            in_row, from_own_row = self._unmapped(group, wave.buffers[number], position)
            part, chosen = lanes.where(self._addressable(group, view, in_row, good & (numbers == number)))
            if part.count:
                yield view, self.access(wave, part, view, from_own_row.take(chosen) // self._scale), chosen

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
        position = _usual_position(group, self._view(group), group[self._offset])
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
            stray = (buffer.bytes[first] != IN_USE) | (buffer.bytes[first + self._width - 1] != IN_USE)
        for problem, flags in (("outside_allocation", stray), ("misaligned", position % self._multiple != 0)):
            if any_of(bad := good & flags):
                culprits, byte = group.lanes.where(bad)[0], int(position[bad][0]) * self.instruction.unit
                wave.machine.fault(problem, wave.event(BadAddress, culprits, self.instruction, buffer, number, byte))
                good = good & ~bad
        return good

    def aim(self, view: View, wave: "Wave", number: int) -> View:
        """Points the view at a buffer."""
        instruction, buffer = self.instruction, wave.buffers[number]
        view.buffer, view.number, view.last = buffer, number, (buffer.extent - self._width) // instruction.unit
        view.cells = buffer.cells(instruction.dtype, self.unit)
        view.watchers = [each for each in wave.machine.access_watchers if each.watches(instruction, buffer, number)]
        return view

    def access(self, wave: "Wave", lanes: Lanes, view: View, position: LaneValues, values: Any = None) -> Access:
        machine, buffer = wave.machine, view.buffer
        coalesced = machine.plan.is_large and buffer.rows == 1 and position.ndim and position.size == lanes.count
        run = consecutive(position) if coalesced else None
        machine.time += 1
        return Access(
            wave.batch, lanes, self.instruction, machine.time, buffer, view.number, position, self.unit, run, values
        )

    # ---- the same, sooner, where nothing is wrong

    def usual(self, group: Group) -> tuple[View, LaneValues | None]:
        """With the positions, if all lanes use one buffer, and no index is undefined, negative or at fault."""
        wave, offset = group.wave, group[self._offset]
        view = (self._is_fixed and wave.views.get(self)) or self._view(group)
        if view.last < 0 or (wave.tainted and taint.combined(group, self._address_args) is not DEFINED):
            return view, None
        position = self._steady_position(group, view) if self._indices else _usual_position(group, view, offset)
        if position is None or (self._multiple > 1 and any_of(position & (self._multiple - 1))):
            return view, None
        if offset is not view.safe_offset and not (
            highest(position) <= view.last if position.ndim else 0 <= int(position) <= view.last
        ):
            return view, None
        return view, position if self._scale == 1 else position >> (self._scale.bit_length() - 1)

    def _steady_position(self, group: Group, view: View) -> LaneValues | None:
        indices, latest = self._indices(group), self._latest  # type: ignore[misc]
        if latest[0] is view.axes and all(map(is_, indices, latest[1])):
            return latest[2]
        position = _usual_position(group, view, indices[0])
        is_worth_keeping = position is not None and position.size <= WORTH_KEEPING
        self._latest = (view.axes, indices, position) if is_worth_keeping else (None,)
        return position

    def _view(self, group: Group) -> View:
        """Worked out again only when the buffer, an extent or a stride is another."""
        wave, layout, offset = group.wave, self._layout(group), group[self._offset]
        view = wave.views.get(self)
        if view and all(map(is_, layout, view.layout)):
            return view
        reach = reach_of(self._index_registers, layout[2:])
        view = wave.views[self] = View(layout, reach.axes)
        if layout[0].ndim or type(self.instruction) is Locate or (buffer := wave.buffers[layout[0]]).has_map:
            return view
        self.aim(view, wave, int(layout[0]))
        if not offset.ndim and -reach.low <= int(offset) <= view.last - reach.high:
            view.safe_offset = offset
        if buffer.rows == 1:
            view.direct = view.cells
        elif buffer.space is Space.SHARED and self.unit == self._width:
            view.direct = None if buffer.size % self.unit else view.cells.reshape(buffer.rows, -1)
        return view


def _usual_position(group: Group, view: View, position: LaneValues) -> LaneValues | None:
    for register, extent, stride in view.axes:
        index = group[register]
        if type(extent) is not int:
            if any_of((index < 0) | (index >= extent)):
                return None
        elif index.ndim:
            checked = group.wave.checked_indices
            last, most = checked.get(register, _UNCHECKED)
            if last is not index:
                checked[register] = index, (most := highest(index))
            if most >= extent:
                return None
        elif index < ZERO or index >= extent:
            return None
        if stride is not None:
            index = index * stride
        position = position + index if position.ndim or position else index
    return position
