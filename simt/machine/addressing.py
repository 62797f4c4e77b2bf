"""From an instruction's indices to positions in a buffer: each axis is checked, then the allocation and alignment."""

from collections.abc import Iterator
from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.axes import Form
from simt.ir.instructions import RANK_BIT, Indexed, Load, named_rank
from simt.ir.patterns import MANY_PLACES, any_of, consecutive, highest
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
    """A buffer, as those of a wave's instructions see it whose forms have one key."""

    def __init__(self, wave: "Wave", number: int, form: Form) -> None:
        machine, buffer = wave.machine, wave.buffers[number]
        self.wave, self.machine, self.number, self.buffer, self.form = wave, machine, number, buffer, form
        self.cells = buffer.cells(form.instruction.dtype, form.unit)
        self.last = (buffer.extent - form.width) // form.instruction.unit  # The highest position within the buffer.
        self.is_safe = False  # Whether the whole array lies within it.
        self.watchers = [each for each in machine.access_watchers if each.watches(buffer, number, form.is_atomic)]
        # Up to so many positions index the cells as they are. Among more, it pays to look for a run.
        self.few = 0 if buffer.rows > 1 else 1 if machine.plan.is_large and self.watchers else _FEW_LANES
        # Likewise, and a load has nothing else to do.
        is_plain = buffer.undefined is None and not self.watchers and machine.plan.uses.get(number) == {Load}
        self.unheard = min(self.few, MANY_PLACES) if is_plain and not machine.plan.analysis.uses[None] else 0
        self.has_runs = buffer.rows == 1 and not form.is_atomic

    def checked(self, position: LaneValues) -> LaneValues:
        multiple, scale = self.form.multiple, self.form.scale
        if highest(position) > self.last or (multiple > 1 and any_of(position & (multiple - 1))):
            raise Unusual
        return position if scale == 1 else position >> (scale.bit_length() - 1)

    def access(self, lanes: Lanes, cause: Indexed, at: LaneValues, values: Any = None) -> Access:
        machine, run = self.machine, None
        if machine.plan.is_large and self.has_runs and self.few < at.size == lanes.count:
            run = self.wave.latest_run[1] if at is self.wave.latest_run[0] else consecutive(at)
            self.wave.latest_run = at, run
        time = machine.time = machine.time + 1
        return Access(self.wave.batch, lanes, cause, time, self.buffer, self.number, at, self.form.unit, run, values)

    def tell(self, access: Access) -> Any:
        for watcher in self.watchers:
            watcher.access(access)
        return access.values


class Addressing(Form):
    # ---- what an access means

    def parts(self, group: Group) -> Iterator[tuple[View, Access, np.ndarray]]:
        """Reports bad lanes, and gives the others' accesses, each with its lanes' places in the flat group."""
        wave, lanes = group.wave, group.lanes
        undefined = taint.combined(group, self.address_args)
        taint.report(group, self.instruction, Use.INDEX, undefined)
        (position, wrapped), good = self._usual_position(group), undefined == 0
        if position is None or wrapped is not FALSE:
            position, outside = self._any_position(group, good)
            if any_of(bad := good & reduce(or_, outside)):
                wave.machine.fault("out_of_bounds", self._bad_index(group, bad))
                good = good & ~bad
        numbers, good, position = lanes.flat(group[self.buffer]), lanes.flat(good), lanes.flat(position)
        for number in (np.bincount(numbers[good].astype(np.intp) + 1).nonzero()[0] - 1).tolist():
            view = View(wave, number, self)
            in_row, from_own_row = self._unmapped(group, wave.buffers[number], position)
            part, chosen = lanes.where(self._addressable(group, view, in_row, good & (numbers == number)))
            if part.count:
                places, unit = from_own_row.take(chosen), self.instruction.unit
                if view.buffer.fetch:
                    view.buffer.fetch(int(places.min()) * unit, int(places.max()) * unit + self.width)
                yield view, view.access(part, self.instruction, places >> self.scale.bit_length() - 1), chosen

    def _unmapped(self, group: Group, buffer: Buffer, position: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Positions that may name a neighbour: as counted in its row, and from the start of the lane's own."""
        machine, unit = group.wave.machine, self.instruction.unit
        if buffer.space is not Space.SHARED or not machine.plan.analysis.maps:
            return position, position
        named, blocks = named_rank(position * unit), machine.plan.geometry.cluster_blocks
        is_mapped = (named > 0) & (named <= blocks)
        in_row = position - is_mapped * (named << RANK_BIT) // unit
        rows_away = is_mapped * (named - 1 - group.lanes.flat(group.lanes.block) % blocks)
        return in_row, in_row + rows_away * buffer.size // unit

    def locate(self, group: Group) -> None:
        """Runs a Locate, whose bad lanes are only tainted."""
        undefined = taint.combined(group, self.address_args)
        position, wrapped = self._usual_position(group)
        if position is None or wrapped is not FALSE:
            position, outside = self._any_position(group, undefined == 0)
            for axis, ((index, extent, _), flags) in enumerate(zip(self.axes, outside, strict=True)):
                if any_of(flags):
                    origin = Origin(self.instruction, None, axis, None if group[extent].ndim else int(group[extent]))
                    codes = group.wave.machine.origins.code(origin, group[index], flags)
                    undefined = choose(undefined != 0, undefined, codes)
        group[self.instruction.results[0]] = position
        group.set_taint(self.instruction.results[0], undefined)

    def _any_position(self, group: Group, defined: LaneValues) -> tuple[LaneValues, list[LaneValues]]:
        """The position, and for each axis the lanes outside it."""
        position, outside, wrapped = group[self.offset], [], FALSE
        for index, extent, stride in ((group[a], group[b], group[c]) for a, b, c in self.axes):
            outside.append((index < -extent * self.instruction.wraps) | (index >= extent))
            wrapped = wrapped | ((index < 0) & ~outside[-1])
            position = position + (index + (index < 0) * extent) * stride
        self._advise(group, wrapped & defined)
        return position, outside

    def _advise(self, group: Group, wrapped: LaneValues) -> None:
        if self.instruction.computed and any_of(wrapped):
            group.wave.machine.tell("wrapped_index", self._bad_index(group, wrapped))

    def _bad_index(self, group: Group, flags: LaneValues) -> BadIndex:
        culprits, chosen = group.lanes.where(flags)
        index, shape = (
            tuple(int(group.lanes.flat(group[axis[part]])[chosen[0]]) for axis in self.axes) for part in (0, 1)
        )
        return group.wave.event(BadIndex, culprits, self.instruction, index, shape)

    def _addressable(self, group: Group, view: View, position: np.ndarray, good: np.ndarray) -> np.ndarray:
        """Those of the good lanes whose element lies within the buffer and is aligned. The rest are reported."""
        wave, buffer, number = group.wave, view.buffer, view.number
        if not (buffer.has_map or self.multiple > 1 or highest(position) > view.last):
            return good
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
        if (view := wave.views.get(key := self.key if self.has_fixed_buffer else (self.key, int(number)))) is None:
            view = View(wave, int(number), self)
            if view.buffer.has_map or view.buffer.fetch:
                raise Unusual
            view.is_safe = self.highest_position(group) <= view.last
            wave.views[key] = view
        return view

    def usual(self, group: Group, may_advise: bool = True) -> tuple[View, LaneValues]:
        """With the positions, if no index is at fault."""
        view, (position, wrapped) = self.view(group, group[self.buffer]), self._usual_position(group)
        if position is None or (wrapped is not FALSE and self.instruction.computed and not may_advise):
            raise Unusual
        position = position if view.is_safe else view.checked(position)
        if wrapped is not FALSE:
            self._advise(group, wrapped)
        return view, position

    def _usual_position(self, group: Group) -> tuple[LaneValues | None, LaneValues]:
        """None if an index is outside its axis. With flags for the lanes that count from an end."""
        position, wrapped = group[self.offset], FALSE
        for registers in self.axes:
            index, extent, stride = map(group.__getitem__, registers)
            if _is_outside(index, extent):
                wrapped, index = wrapped | (is_negative := index < 0), index + is_negative * extent
                if not self.instruction.wraps or _is_outside(index, extent):
                    return None, wrapped
            term = index * stride if stride.ndim or stride != 1 else index
            position = position + term if position.ndim or position else term
        return position, wrapped


def _is_outside(index: LaneValues, extent: LaneValues) -> bool:
    return any_of((index < 0) | (index >= extent)) if extent.ndim else bool(highest(index) >= extent)
