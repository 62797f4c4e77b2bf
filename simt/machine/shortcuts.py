"""Quicker ways to what plain NumPy would give. Nothing here changes a result, so a first reading can skip it."""

import numpy as np

from simt.ir.patterns import any_of, as_slice, gathered
from simt.ir.program import Space
from simt.ir.values import LaneValues, Unusual
from simt.machine.addressing import View
from simt.machine.events import Access
from simt.machine.lanes import Lanes

_LANES_FOR_A_SLICE = 4096  # Evenly spaced columns copy quicker as a slice, if enough lanes repay the test.

# glibc returns freed memory to the system, so each wave's arrays would fault their pages in anew. Freeing one large
# block teaches it to keep that much. Its pages are never touched, so this costs nothing anywhere.
np.empty(31 << 20, np.uint8)


def load(view: View, lanes: Lanes, position: LaneValues) -> LaneValues | None:
    """Unless it takes the care of `cells`. It raises Unusual at an undefined cell."""
    buffer, flags = view.buffer, view.buffer.undefined
    if flags is None and view.table is not None and position.ndim == 1 and lanes.all_blocks:
        return view.table.take(position, 1, mode="wrap") if lanes.count < _LANES_FOR_A_SLICE else None
    if (places := _places(view, lanes, position)) is None:
        return None
    if flags is not None:
        if buffer.stores_since_recount * 8 >= flags.size:
            buffer.drop_flags_if_defined()
        if any_of(gathered(flags, position if flags.size < view.cells.size else places)):
            raise Unusual
    return gathered(view.cells, places)


def store(view: View, lanes: Lanes, position: LaneValues, values: LaneValues) -> bool:
    """Likewise. Returns whether it wrote them."""
    buffer, flags = view.buffer, view.buffer.undefined
    if flags is None and view.table is not None and position.ndim == 1 and lanes.all_blocks:
        if lanes.count < _LANES_FOR_A_SLICE:
            view.table[:, position] = values
        return lanes.count < _LANES_FOR_A_SLICE
    is_hard = flags is not None and (flags.size < view.cells.size or buffer.origins is not None)
    if is_hard or (places := _places(view, lanes, position)) is None or (values.ndim and values.shape != places.shape):
        return False
    view.cells[places] = values
    if flags is not None:
        flags[places] = False
        buffer.stores_since_recount += lanes.count
    return True


def _places(view: View, lanes: Lanes, position: LaneValues) -> LaneValues | None:
    """In the whole buffer, if they count its flags too, and no slice may do."""
    buffer = view.buffer
    if buffer.undefined is not None and not buffer.grain == view.addressing.unit == view.addressing.width:
        return None
    if view.few:
        return position if position.size <= view.few else None
    is_table = buffer.space is Space.SHARED and lanes.all_blocks and position.ndim < 2
    return (
        None
        if is_table and lanes.count >= _LANES_FOR_A_SLICE
        else lanes.starts(buffer.space, buffer.size // view.addressing.unit) + position
    )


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
