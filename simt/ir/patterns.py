"""Questions about a register's values in many lanes, each asked in the way that costs NumPy least."""

import numpy as np

from simt.ir.arithmetic.dtypes import BOOL, UINT64
from simt.ir.values import LaneValues

HUGE = 1 << 64
MANY_PLACES = 512  # From here on `take` is quicker than indexing.
_FEW = 4096  # Flags, up to which it is quicker to search a copy of their bytes.
_ZEROS = bytes(_FEW)  # Any other byte is true: a mask that was loaded from memory may hold 255.


def without_repeats(table: np.ndarray) -> np.ndarray:
    """Of flags: its first row or column, if the others are the same."""
    row, column = table[0], table[:, :1]
    if row.tobytes() == table[-1].tobytes() and table.tobytes() == row.tobytes() * len(table):
        return row
    return column if agreement(row) is not None and not any_of(table != column) else table


def as_slice(numbers: LaneValues) -> slice | None:
    """The slice that selects the same as these numbers, if they rise evenly."""
    first = numbers.item(0)
    step = numbers.item(1) - first if numbers.size > 1 else 1
    stop = first + step * numbers.size
    if step > 0 and numbers.item(-1) == stop - step and not any_of(numbers != np.arange(first, stop, step)):
        return slice(first, stop, step)
    return None


def gathered(array: np.ndarray, places: LaneValues) -> LaneValues:
    """`array[places]`, for places that are known to lie within it."""
    return array.take(places, mode="wrap") if places.size > MANY_PLACES else array[places]


def narrow(values: LaneValues, chosen: np.ndarray) -> LaneValues:
    """The values of a flat list of lanes, cut down to those that `where` chose."""
    if not values.ndim:
        return values
    if chosen.size > MANY_PLACES:
        return values.take(chosen, mode="wrap")
    return values[chosen[0] if chosen.size == 1 else chosen]


def any_of(flags: LaneValues) -> bool:
    """Like `flags.any()`, at a fraction of its fixed cost."""
    if not flags.ndim:
        return bool(flags)
    if flags.size < _FEW and flags.dtype is BOOL:
        return not _ZEROS.startswith(flags.tobytes())
    return bool(np.count_nonzero(flags))


def all_of(values: LaneValues) -> bool:
    """Whether none is 0."""
    return np.count_nonzero(values) == values.size if values.ndim else bool(values)


def agreement(flags: np.ndarray) -> bool | None:
    """What all the flags are, or None if they differ."""
    if flags.size < _FEW:
        data = flags.tobytes()
        return True if 0 not in data else False if _ZEROS.startswith(data) else None
    ayes = np.count_nonzero(flags)
    return True if ayes == flags.size else None if ayes else False


def same_flags(one: np.ndarray, other: np.ndarray) -> bool:
    return one is other or (one.shape == other.shape and one.tobytes() == other.tobytes())


def differ(before: LaneValues, after: LaneValues) -> LaneValues:
    """Like `!=`, except that a NaN which stays NaN has not changed."""
    changed = before != after
    return changed & ((before == before) | (after == after)) if before.dtype.kind in "fc" else changed


def highest(values: LaneValues) -> int:
    """Of int64 values. Negative ones count as huge, so one comparison checks both ends of a range."""
    if not values.ndim:
        return int(values) % HUGE
    unsigned = values.view(UINT64)
    return unsigned.item(unsigned.argmax())


def consecutive(position: LaneValues) -> range | None:
    """The commonest pattern in a large launch: each lane has the cell after its neighbour's."""
    first, flat = position.item(0), position.reshape(-1)
    if position.item(-1) - first == position.size - 1 and not any_of(flat[1:] <= flat[:-1]):
        return range(first, first + position.size)
    return None
