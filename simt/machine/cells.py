"""Reads and writes the cells of one access, and the flags that say whether they are defined."""

from math import gcd

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.patterns import any_of, as_slice, gathered
from simt.ir.program import Space
from simt.ir.values import LaneValues
from simt.machine.events import Access, Origin
from simt.machine.registers import DEFINED
from simt.machine.taint import Origins

_LANES_FOR_A_SLICE = 4096  # Evenly spaced columns copy quicker as a slice, if enough lanes repay the test.


def read(access: Access) -> LaneValues:
    return get(access, access.buffer.cells(access.instruction.dtype, access.unit), access.position, access.unit)


def in_buffer(access: Access, position: LaneValues, unit: int) -> LaneValues:
    """Positions in the lanes' own rows, as positions in the whole buffer."""
    buffer = access.buffer
    return position if buffer.rows == 1 else access.lanes.starts(buffer.space, buffer.size // unit) + position


def taint(access: Access, origins: Origins) -> LaneValues:
    """Where the cells' values came from, for those that are undefined."""
    buffer = access.buffer
    if buffer.undefined is None:
        return DEFINED
    found = DEFINED
    for position in _flag_positions(access):
        if buffer.rows_are_alike:
            undefined = buffer.undefined.take(position, mode="wrap")
        else:
            undefined = get(access, buffer.undefined, position, buffer.grain)
        if any_of(undefined):
            byte = access.position * access.unit % buffer.size
            codes = origins.code(Origin(access.instruction, access.number), byte, undefined)
            if buffer.origins is not None:
                stored = get(access, buffer.origins, position, buffer.grain) * undefined
                codes = choose(stored != 0, stored, codes)
            found = np.maximum(found, codes)
    return found


def set_taint(access: Access, taint: LaneValues, with_origin: bool = True) -> None:
    buffer = access.buffer
    if taint is not DEFINED:
        if buffer.origins is None and with_origin:
            buffer.origins = np.zeros(buffer.flags().size, np.int64)
    elif buffer.undefined is None:
        return
    for position in _flag_positions(access):
        if not (taint is DEFINED and buffer.rows_are_alike and _define_in_every_row(access, position)):
            put(access, buffer.flags(), position, buffer.grain, taint != 0)
        if buffer.origins is not None:
            put(access, buffer.origins, position, buffer.grain, taint)
    buffer.count_stores(access.lanes.count)


def _flag_positions(access: Access) -> list[LaneValues]:
    unit, width, buffer = access.unit, access.instruction.dtype.itemsize, access.buffer
    buffer.refine(gcd(unit, width))
    if unit == width == buffer.grain:
        return [access.position]
    first = access.position * (unit // buffer.grain)
    return [first + part for part in range(width // buffer.grain)]


def get(access: Access, array: np.ndarray, position: LaneValues, unit: int) -> LaneValues:
    if access.run and position is access.position:
        return array[access.run.start : access.run.stop].reshape(position.shape).copy()
    if (table := _as_table(access, array, position, unit)) is None:
        return gathered(array, in_buffer(access, position, unit))
    columns = access.lanes.count >= _LANES_FOR_A_SLICE and as_slice(position)
    return table[:, columns].copy() if columns else table.take(position.ravel(), 1, mode="wrap")


def put(access: Access, array: np.ndarray, position: LaneValues, unit: int, values: LaneValues) -> None:
    lanes = access.lanes
    if access.run and position is access.position:
        array[access.run.start : access.run.stop] = lanes.flat(values) if values.ndim else values
        return
    table = _as_table(access, array, position, unit) if position.shape == lanes.shape[1:] else None
    if (
        table is not None
        and (columns := position if lanes.count < _LANES_FOR_A_SLICE else as_slice(position)) is not None
    ):
        table[:, columns] = values
    elif (position := in_buffer(access, position, unit)).shape == values.shape or not values.ndim:
        array[position] = values
    else:
        array[lanes.flat(position)] = lanes.flat(values)


def _as_table(access: Access, array: np.ndarray, position: LaneValues, unit: int) -> np.ndarray | None:
    """With a row for each block, if the positions are the same columns of every block's shared memory."""
    buffer = access.buffer
    is_alike = access.lanes.all_blocks and position.ndim < 2 and buffer.rows > 1 and buffer.space is Space.SHARED
    return array.reshape(buffer.rows, -1) if is_alike and array.size * unit == buffer.bytes.size else None


def _define_in_every_row(access: Access, position: LaneValues) -> bool:
    """Clears these flags, if one row of them can go on standing for all. Returns whether it can."""
    buffer, lanes, flags = access.buffer, access.lanes, access.buffer.undefined
    assert flags is not None
    is_shared = buffer.space is Space.SHARED
    if (lanes.all_blocks and position.ndim < 2) if is_shared else (lanes.count == buffer.rows and not position.ndim):
        flags[position] = False
    return not any_of(flags.take(position, mode="wrap"))
