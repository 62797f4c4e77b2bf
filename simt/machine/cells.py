"""Reads and writes the cells of one access, and the flags that say whether they are defined."""

from math import gcd

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.patterns import any_of, gathered
from simt.ir.values import LaneValues
from simt.machine import shortcuts
from simt.machine.events import Access, Origin
from simt.machine.registers import DEFINED
from simt.machine.taint import Origins


def read(access: Access) -> LaneValues:
    return get(access, access.buffer.cells(access.instruction.dtype, access.unit), access.position, access.unit)


def in_buffer(access: Access, position: LaneValues, unit: int) -> LaneValues:
    """Positions in the lanes' own rows, as positions in the whole buffer."""
    buffer = access.buffer
    return position if buffer.rows == 1 else access.lanes.starts(buffer.space, buffer.size // unit) + position


def taint(access: Access, origins: Origins) -> LaneValues:
    """Where the cells' values came from, for those that are undefined."""
    buffer = access.buffer
    if buffer.undefined is not None and buffer.stores_since_recount * 8 >= buffer.undefined.size:
        buffer.drop_flags_if_defined()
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
        buffer.stores_since_recount += access.lanes.count
        if taint is not DEFINED or not shortcuts.define_in_every_row(access, position):
            put(access, buffer.flags(), position, buffer.grain, taint != 0)
        if buffer.origins is not None:
            put(access, buffer.origins, position, buffer.grain, taint)


def _flag_positions(access: Access) -> list[LaneValues]:
    unit, width, buffer = access.unit, access.instruction.dtype.itemsize, access.buffer
    if unit == width == buffer.grain:
        return [access.position]
    buffer.refine(gcd(unit, width))
    first = access.position * (unit // buffer.grain)
    return [first + part for part in range(width // buffer.grain)]


def get(access: Access, array: np.ndarray, position: LaneValues, unit: int) -> LaneValues:
    values = shortcuts.get_slice(access, array, position, unit) if access.run or access.lanes.all_blocks else None
    return gathered(array, in_buffer(access, position, unit)) if values is None else values


def put(access: Access, array: np.ndarray, position: LaneValues, unit: int, values: LaneValues) -> None:
    if (access.run or access.lanes.all_blocks) and shortcuts.put_slice(access, array, position, unit, values):
        return
    position = in_buffer(access, position, unit)
    if values.ndim and values.shape != position.shape:
        position, values = access.lanes.flat(position), access.lanes.flat(values)
    array[position] = values
