"""From an instruction's indices to positions in a buffer, with every axis checked against its own extent."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from simt.ir.instructions import Indexed
from simt.ir.operation import LaneValues
from simt.machine import taint
from simt.machine.access import Access
from simt.machine.events import BadIndex, Use
from simt.machine.lanes import Lanes, any_of, choose
from simt.machine.registers import DEFINED, Group

_UINT64 = np.dtype(np.uint64)


class Addressing:
    def __init__(self, instruction: Indexed) -> None:
        self.instruction = instruction
        args = instruction.address_args
        self._buffer, self._offset = args[:2]
        self._axes = list(zip(args[2::3], args[3::3], args[4::3], strict=True))

    def usual(self, group: Group) -> Access | None:
        """The access, if all lanes use one buffer and all indices are defined and within 0 to the extent."""
        wave = group.wave
        tainted, number = wave.registers.tainted, group[self._buffer]
        if number.ndim or (tainted and taint.combined(group, self.instruction.address_args) is not DEFINED):
            return None
        position = self._position(group)
        return None if position is None else Access(wave, self.instruction, wave.buffers[number], group.lanes, position)

    def unusual(self, group: Group) -> Iterator[tuple[Access, np.ndarray]]:
        """Reports bad lanes, and gives the others' accesses, each with its lanes' places in the flat group."""
        wave, lanes = group.wave, group.lanes
        undefined = taint.combined(group, self.instruction.address_args)
        taint.report(group, self.instruction, Use.INDEX, undefined)
        position, outside = self._wrapped_position(group, undefined == 0)
        good = undefined == 0
        for flags in outside:
            good = good & ~flags
        if any_of(bad := ~good & (undefined == 0)):
            wave.machine.note_fault()
            culprits, index = self._example(group, bad)
            for observer in wave.machine.observers:
                observer.out_of_bounds(wave, culprits, index)
        numbers, good, position = lanes.flat(group[self._buffer]), lanes.flat(good), lanes.flat(position)
        for number in np.unique(numbers[good]):
            part, chosen = lanes.where(good & (numbers == number))
            yield Access(wave, self.instruction, wave.buffers[number], part, position.take(chosen)), chosen

    def locate(self, group: Group) -> None:
        """Runs a Locate, whose bad lanes are only tainted."""
        undefined = taint.combined(group, self.instruction.address_args)
        position = self._position(group)
        if position is None:
            position, outside = self._wrapped_position(group, undefined == 0)
            for axis, ((index, extent, _), flags) in enumerate(zip(self._axes, outside, strict=True)):
                if any_of(flags):
                    size = None if group[extent].ndim else int(group[extent])
                    origin = taint.Origin(self.instruction, axis=axis, extent=size)
                    codes = group.wave.machine.origins.code(origin, group[index], flags)
                    undefined = choose(undefined != 0, undefined, codes)
        group[self.instruction.results[0]] = position
        group.set_taint(self.instruction.results[0], undefined)

    def _position(self, group: Group) -> LaneValues | None:
        position, checked = group[self._offset], group.wave.checked_indices
        for index_register, extent_register, stride_register in self._axes:
            index, extent, stride = group[index_register], group[extent_register], group[stride_register]
            if extent.ndim:
                if any_of((index < 0) | (index >= extent)):
                    return None
            elif index.ndim:
                last, highest = checked.get(index_register, _UNCHECKED)
                if last is not index:
                    unsigned = index.view(_UINT64)  # Negative indices become huge, so one comparison does for both.
                    highest = unsigned.item(unsigned.argmax())
                    checked[index_register] = index, highest
                if highest >= int(extent):
                    return None
            elif not 0 <= index < extent:
                return None
            if stride.ndim or stride != 1:
                index = index * stride
            position = position + index if position.ndim or position else index
        return position

    def _wrapped_position(self, group: Group, defined: LaneValues) -> tuple[LaneValues, list[LaneValues]]:
        """The position with negative indices counted from the end, and for each axis the lanes outside it."""
        position, outside, wrapped = group[self._offset], [], np.False_
        for index, extent, stride in ((group[a], group[b], group[c]) for a, b, c in self._axes):
            outside.append((index < -extent) | (index >= extent))
            wrapped = wrapped | ((index < 0) & ~outside[-1])
            position = position + (index + (index < 0) * extent) * stride
        if self.instruction.computed and any_of(wrapped & defined):
            culprits, index = self._example(group, wrapped & defined)
            group.wave.machine.time += 1
            for observer in group.wave.machine.observers:
                observer.wrapped_index(group.wave, culprits, index)
        return position, outside

    def _example(self, group: Group, flags: LaneValues) -> tuple[Lanes, BadIndex]:
        culprits, chosen = group.lanes.where(flags)
        index, shape = (
            tuple(int(group.lanes.flat(group[axis[part]])[chosen[0]]) for axis in self._axes) for part in (0, 1)
        )
        return culprits, BadIndex(self.instruction, index, shape)


_UNCHECKED: tuple[Any, int] = (None, 0)
