"""One instruction's access to one buffer, by many lanes at once: the cells, and whether they are defined."""

from math import gcd
from typing import TYPE_CHECKING

import numpy as np

from simt.ir.instructions import Indexed
from simt.ir.operation import LaneValues
from simt.ir.program import Space
from simt.machine.lanes import Lanes, any_of, as_slice, choose
from simt.machine.memory import Buffer
from simt.machine.registers import DEFINED
from simt.machine.taint import Origin

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_ROWS_FOR_A_SLICE = 16  # Evenly spaced columns copy quicker as a slice, if enough rows repay the test.


class Access:
    """`position` counts `instruction.unit` bytes from the start of the lane's row of the buffer.

    `values` are those loaded or stored; for an atomic, the old ones if the kernel keeps them.
    """

    __slots__ = ("buffer", "instruction", "lanes", "position", "run", "time", "values", "wave")

    def __init__(self, wave: "Wave", instruction: Indexed, buffer: Buffer, lanes: Lanes, position: LaneValues) -> None:
        self.wave = wave
        self.instruction = instruction
        self.buffer = buffer
        self.lanes = lanes
        self.position = position
        self.values: LaneValues = None
        machine = wave.machine
        self.time = machine.time = machine.time + 1
        # The commonest pattern in a large launch: each lane has the cell after its neighbour's.
        coalesced = machine.is_large and buffer.rows == 1 and position.ndim and position.size == lanes.count
        self.run = _consecutive(position) if coalesced else None

    @property
    def number(self) -> int:
        """The buffer's, by which `machine.arrays` refers to it."""
        return self.wave.buffers.index(self.buffer)

    def cells(self, position: LaneValues, unit: int) -> LaneValues:
        """Positions in the lanes' own rows, as positions in the whole buffer."""
        buffer, lanes = self.buffer, self.lanes
        if buffer.rows == 1:
            return position
        row = lanes.block if buffer.space is Space.SHARED else lanes.ids.reshape(lanes.shape)
        return row * (buffer.size // unit) + position

    def read(self) -> LaneValues:
        unit = self.instruction.unit
        return self._get(self.buffer.cells(self.instruction.dtype, unit), self.position, unit)

    def write(self, values: LaneValues) -> None:
        unit = self.instruction.unit
        self._put(self.buffer.cells(self.instruction.dtype, unit), self.position, unit, values)

    def taint(self) -> LaneValues:
        """Where the cells' values came from, for those that are undefined."""
        buffer = self.buffer
        if buffer.undefined is not None and buffer.stores_since_recount * 8 >= buffer.undefined.size:
            buffer.drop_flags_if_defined()
        if buffer.undefined is None:
            return DEFINED
        taint = DEFINED
        for position in self._flag_positions():
            undefined = self._get(buffer.undefined, position, buffer.grain)
            if any_of(undefined):
                origin = Origin(self.instruction, self.number)
                codes = self.wave.machine.origins.code(origin, self.position * self.instruction.unit, undefined)
                if buffer.origins is not None:
                    stored = self._get(buffer.origins, position, buffer.grain) * undefined
                    codes = choose(stored != 0, stored, codes)
                taint = np.maximum(taint, codes)
        return taint

    def set_taint(self, taint: LaneValues) -> None:
        buffer = self.buffer
        if taint is not DEFINED:
            if buffer.origins is None:
                buffer.origins = np.zeros(buffer.flags().size, np.int64)
        elif buffer.undefined is None:
            return
        for position in self._flag_positions():
            self._put(buffer.flags(), position, buffer.grain, taint != 0)
            if buffer.origins is not None:
                self._put(buffer.origins, position, buffer.grain, taint)
            buffer.stores_since_recount += self.lanes.count

    def _flag_positions(self) -> list[LaneValues]:
        unit, width = self.instruction.unit, self.instruction.dtype.itemsize
        if unit == width == self.buffer.grain:
            return [self.position]
        self.buffer.refine(gcd(unit, width))
        grain = self.buffer.grain
        first = self.position * (unit // grain)
        return [first + part for part in range(width // grain)]

    def _get(self, array: np.ndarray, position: LaneValues, unit: int) -> LaneValues:
        rows = self.buffer.rows
        if self.run and position is self.position:
            return array[self.run.start : self.run.stop].reshape(position.shape).copy()
        if rows > 1:
            if self._same_in_every_row(array, position, unit):
                table, columns = array.reshape(rows, -1), as_slice(position) if rows >= _ROWS_FOR_A_SLICE else None
                return table[:, columns].copy() if columns else table.take(position.reshape(-1), axis=1)
            position = self.cells(position, unit)
        return array[position]

    def _put(self, array: np.ndarray, position: LaneValues, unit: int, values: LaneValues) -> None:
        rows = self.buffer.rows
        if self.run and position is self.position:
            array[self.run.start : self.run.stop] = self.lanes.flat(values) if values.ndim else values
            return
        if rows > 1:
            alike = rows >= _ROWS_FOR_A_SLICE and self._same_in_every_row(array, position, unit)
            if alike and position.size == self.lanes.thread.size and (columns := as_slice(position)):
                array.reshape(rows, -1)[:, columns] = values
                return
            position = self.cells(position, unit)
        if values.ndim and values.shape != position.shape:
            position, values = self.lanes.flat(position), self.lanes.flat(values)
        array[position] = values

    def _same_in_every_row(self, array: np.ndarray, position: LaneValues, unit: int) -> bool:
        """Whether every block touches the same cells of its shared memory."""
        buffer = self.buffer
        return (
            self.lanes.all_blocks
            and position.ndim < 2
            and buffer.space is Space.SHARED
            and array.size * unit == buffer.bytes.size
        )


def _consecutive(position: np.ndarray) -> range | None:
    first, flat = position.item(0), position.reshape(-1)
    if position.item(-1) - first == position.size - 1 and not any_of(flat[1:] <= flat[:-1]):
        return range(first, first + position.size)
    return None
