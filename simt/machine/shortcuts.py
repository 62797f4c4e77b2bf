"""Quicker ways to what plain NumPy would give. Nothing here changes a result, so a first reading can skip it."""

import numpy as np

from simt.ir.patterns import any_of, as_slice
from simt.ir.program import Space
from simt.ir.values import LaneValues
from simt.machine.events import Access

_LANES_FOR_A_SLICE = 4096  # Evenly spaced columns copy quicker as a slice, if enough lanes repay the test.

# glibc returns freed memory to the system, so each wave's arrays would fault their pages in anew. Freeing one large
# block teaches it to keep that much. Its pages are never touched, so this costs nothing anywhere.
np.empty(31 << 20, np.uint8)


def get_slice(access: Access, array: np.ndarray, position: LaneValues, unit: int) -> LaneValues | None:
    """The cells, if they are a run, or the same columns of every block's shared memory."""
    rows = access.buffer.rows
    if access.run and position is access.position:
        return array[access.run.start : access.run.stop].reshape(position.shape).copy()
    if not _same_in_every_row(access, array, position, unit):
        return None
    table, columns = array.reshape(rows, -1), as_slice(position) if access.lanes.count >= _LANES_FOR_A_SLICE else None
    return table[:, columns].copy() if columns else table.take(position.reshape(-1), axis=1, mode="wrap")


def put_slice(access: Access, array: np.ndarray, position: LaneValues, unit: int, values: LaneValues) -> bool:
    """Likewise. Returns whether it wrote them."""
    rows = access.buffer.rows
    if access.run and position is access.position:
        array[access.run.start : access.run.stop] = access.lanes.flat(values) if values.ndim else values
        return True
    alike = access.lanes.count >= _LANES_FOR_A_SLICE and _same_in_every_row(access, array, position, unit)
    if alike and position.size == access.lanes.thread.size and (columns := as_slice(position)):
        array.reshape(rows, -1)[:, columns] = values
        return True
    return False


def define_in_every_row(access: Access, position: LaneValues) -> bool:
    """Clears these flags, if one row of them can go on standing for all. Returns whether it can."""
    buffer, lanes = access.buffer, access.lanes
    if buffer.undefined is None or not buffer.rows_are_alike:
        return False
    if buffer.space is Space.SHARED:
        in_every_row = lanes.all_blocks and position.ndim < 2
    else:
        in_every_row = lanes.count == buffer.rows and not position.ndim
    if in_every_row:
        buffer.undefined[position] = False
        return True
    return not any_of(buffer.undefined.take(position, mode="wrap"))


def _same_in_every_row(access: Access, array: np.ndarray, position: LaneValues, unit: int) -> bool:
    buffer = access.buffer
    is_table = buffer.rows > 1 and buffer.space is Space.SHARED and array.size * unit == buffer.bytes.size
    return is_table and access.lanes.all_blocks and position.ndim < 2
