"""Sets of lanes, and how values broadcast over them.

The machine runs a wave of blocks at once, as a table with a row for each block and a column for each thread.
A value is kept in the smallest shape that holds it:

    ()                  the same in every lane, like a loop counter
    (threads,)          depends on threadIdx alone, so it is computed once for all blocks
    (blocks, 1)         depends on blockIdx alone
    (blocks, threads)   anything else

Lanes that are some rows by some columns form a Rectangle, and keep these shapes. Any other set is a flat list.
"""

import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from simt.ir.patterns import as_slice, gathered, same_flags, without_repeats
from simt.ir.program import Space
from simt.ir.values import ZERO, LaneValues

# Looking for a rectangle in a condition costs a few array operations, which only many lanes repay.
_WORTH_A_RECTANGLE = 2048
_WORTH_PEELING = 32768
_MOST_STARTS = 4


class Lanes:
    """Any lanes of a wave, by their sorted numbers `block * width + thread`. Values are scalars or flat arrays."""

    peeled: "tuple[Lanes, Lanes] | None" = None  # If most of them are a rectangle: that, and the rest.
    picked: dict[int, tuple[LaneValues, LaneValues]] | None = None  # If they are kept: their part of each register.
    is_flat, all_threads = True, False
    warps: Any = None
    _block: Any = None
    _thread: Any = None
    _starts: Any = None

    def __init__(self, height: int, width: int, ids: np.ndarray, parent: "weakref.ref[Lanes] | None" = None) -> None:
        self.height, self.width, self.ids, self.count, self.parent = height, width, ids, ids.size, parent
        self.shape: tuple[int, ...] = ids.shape
        self.all_blocks = height == 1  # Whether these are the same threads of every block of the wave.

    @staticmethod
    def whole(height: int, width: int) -> "Lanes":
        threads = np.arange(width, dtype=np.int64)
        if height == 1:
            return Lanes(1, width, threads)
        return Rectangle(height, width, np.arange(height, dtype=np.int64), threads)

    @property
    def block(self) -> LaneValues:
        """Each lane's block, counted from the start of the wave."""
        if self._block is None:
            self._block = ZERO if self.height == 1 else self.ids // self.width
        return self._block

    @property
    def thread(self) -> np.ndarray:
        if self._thread is None:
            self._thread = self.ids if self.height == 1 else self.ids - self.block * self.width
        return self._thread

    def starts(self, space: Space, size: int) -> LaneValues:
        """Where each lane's row begins, in shared or local memory with rows of this size."""
        key = size if space is Space.SHARED else -size
        if (known := self._starts) is None or (key not in known and len(known) >= _MOST_STARTS):
            known = self._starts = {}
        if key not in known:
            rows = self.block if space is Space.SHARED else self.ids if self.is_flat else self.ids.reshape(self.shape)
            known[key] = rows * size
        return known[key]

    @property
    def first(self) -> tuple[int, int]:
        """The block and thread of the first lane."""
        return divmod(self.ends[0], self.width)

    @property
    def ends(self) -> tuple[int, int]:
        """The numbers of the first lane and the last."""
        return self.ids.item(0), self.ids.item(-1)

    @property
    def is_kept(self) -> bool:
        """Whether this very set is likely to run again."""
        return self.picked is not None or self.count == self.height * self.width

    def flat(self, values: LaneValues) -> np.ndarray:
        """One value for each lane, in the order of `ids`."""
        if values.size == self.count:
            return values.ravel()
        spread = np.empty(self.shape, values.dtype)
        spread[...] = values
        return spread.ravel()

    def each(self, values: LaneValues) -> list[Any]:
        """Like `flat`, as Python's own numbers."""
        return self.flat(values).tolist() if values.ndim else [values.item()] * self.count

    def per_block(self) -> np.ndarray:
        """How many of these lanes each block of the wave has."""
        return np.bincount(self.flat(self.block).astype(np.intp, copy=False), minlength=self.height)

    def listed(self) -> "Lanes":
        """The same lanes as a flat list."""
        return self

    def pick(self, values: LaneValues) -> LaneValues:
        """These lanes' part of a value of the whole wave."""
        if not values.ndim:
            return values
        if self.count == 1:  # One lane needs no arrays.
            block, thread = divmod(self.ids.item(0), self.width)
            return values[thread] if values.ndim == 1 else values[block, thread if values.shape[1] > 1 else 0]
        if values.ndim == 1:
            return gathered(values, self.thread)
        return gathered(values.ravel(), self.block if values.shape[1] == 1 else self.ids)

    def place(self, values: LaneValues, into: LaneValues | None, spare: np.ndarray | None = None) -> LaneValues:
        """The wave's value `into` with these lanes' part replaced. None means that no other lane's part matters.

        `spare` is the old value again, if it may be overwritten.
        """
        if not values.ndim and (into is None or (not into.ndim and into.tobytes() == values.tobytes())):
            return values
        shape = self._smallest_shape(values, ZERO if into is None else into)
        if spare is None and into is not None and into.shape == shape:
            spare = into.copy()
        elif spare is None or spare.shape != shape:
            spare = np.empty(shape, values.dtype)
            spare[...] = 0 if into is None else into
        self._write(values, spare)
        return spare

    def _smallest_shape(self, values: LaneValues, into: LaneValues) -> tuple[int, ...]:
        return (self.width,) if self.height == 1 else (self.height, self.width)

    def _write(self, values: LaneValues, into: np.ndarray) -> None:
        into.ravel()[self.ids] = values

    def where(self, condition: LaneValues) -> tuple["Lanes", np.ndarray]:
        """The lanes where the condition holds as a flat list, and their places among these lanes."""
        chosen = (condition if self.is_flat and condition.ndim else self.flat(condition)).nonzero()[0]
        is_whole = self.count == self.height * self.width
        ids = chosen.astype(np.int64, copy=False) if is_whole else gathered(self.ids, chosen)
        return Lanes(self.height, self.width, ids, weakref.ref(self)), chosen

    def may_keep_shape(self, condition: np.ndarray) -> bool:
        """Whether a `subset` may be a rectangle, or mostly one."""
        return False

    def subset(self, condition: np.ndarray) -> "Lanes":
        """The lanes where the condition holds, as a rectangle if they form one."""
        return self.where(condition)[0]


class Rectangle(Lanes):
    """The same threads of several blocks."""

    is_flat = False
    _ids: Any = None

    def __init__(self, height: int, width: int, blocks: np.ndarray, threads: np.ndarray, parent: Any = None) -> None:
        self.height, self.width, self.parent = height, width, parent
        self._block, self._thread = blocks[:, None], threads
        self.shape, self.count = (blocks.size, threads.size), blocks.size * threads.size
        self.all_blocks, self.all_threads = blocks.size == height, threads.size == width
        self._columns = as_slice(threads) if self.count >= _WORTH_A_RECTANGLE and not self.all_threads else None

    @property
    def ids(self) -> np.ndarray:  # type: ignore[override]
        if self._ids is None:
            self._ids = (self.block * self.width + self.thread).ravel()
        return self._ids

    @property
    def ends(self) -> tuple[int, int]:
        blocks, threads, width = self._block, self._thread, self.width
        return blocks.item(0) * width + threads.item(0), blocks.item(-1) * width + threads.item(-1)

    def per_block(self) -> np.ndarray:
        counts = np.zeros(self.height, np.int64)
        counts[self.block] = self.thread.size
        return counts

    def listed(self) -> Lanes:
        return Lanes(self.height, self.width, self.ids)

    def pick(self, values: LaneValues) -> LaneValues:
        if values.shape == (self.height, self.width) and not (self.all_threads or self.all_blocks):
            return gathered(values.ravel(), self.ids).reshape(self.shape)
        if values.ndim == 2 and not self.all_blocks:
            values = values.take(self.block[:, 0], axis=0)
        if values.ndim and values.shape[-1] > 1 and not self.all_threads:
            values = values[..., self._columns].copy() if self._columns else values.take(self.thread, axis=-1)
        return values

    def _smallest_shape(self, values: LaneValues, into: LaneValues) -> tuple[int, ...]:
        if self.all_blocks and values.ndim < 2 and into.ndim < 2:
            return (self.width,)
        if self.all_threads and all(each.shape[1:] == (1,) or not each.ndim for each in (values, into)):
            return (self.height, 1)
        return (self.height, self.width)

    def _write(self, values: LaneValues, into: np.ndarray) -> None:
        if into.ndim == 1:
            into[self.thread] = values
        elif self.all_threads:
            into[self.block[:, 0]] = values
        elif self.all_blocks and self._columns:
            into[:, self._columns] = values
        else:
            into.ravel()[self.ids.reshape(self.shape)] = values

    def may_keep_shape(self, condition: np.ndarray) -> bool:
        if condition.shape != self.shape or self.count >= _WORTH_PEELING:
            return True
        return self.count >= _WORTH_A_RECTANGLE and without_repeats(condition) is not condition

    def subset(self, condition: np.ndarray) -> Lanes:
        if condition.shape == self.shape and self.count >= _WORTH_A_RECTANGLE:
            condition = without_repeats(condition)
        blocks, threads = self.block[:, 0], self.thread
        if condition.ndim == 1:
            return Rectangle(self.height, self.width, blocks, threads[condition], weakref.ref(self))
        if condition.shape[1] == 1 < threads.size:
            return Rectangle(self.height, self.width, blocks[condition[:, 0]], threads, weakref.ref(self))
        child = self.where(condition)[0]
        if child.count >= _WORTH_PEELING:
            full = np.asarray(condition.all(axis=1))
            if 2 * np.count_nonzero(full) * threads.size > child.count:
                rest = self.where(condition & ~full[:, None])[0]
                child.peeled = Rectangle(self.height, self.width, blocks[full], threads), rest
        return child


Side = tuple[Lanes, Any]  # If they are part of a flat list, with their places in that.


class Parting:
    """Lanes divided by a condition."""

    def __init__(self, lanes: Lanes, condition: np.ndarray) -> None:
        self._lanes, self._condition = lanes, condition
        self.sides: tuple[Side, Side]
        if lanes.is_flat:
            self.sides = lanes.where(condition), lanes.where(~condition)
        else:
            self.sides = (lanes.subset(condition), None), (lanes.subset(~condition), None)

    def is_of(self, lanes: Lanes, condition: np.ndarray) -> bool:
        """If so, its sides are used again, and keep what they pick from now on."""
        if lanes is not self._lanes or not same_flags(condition, self._condition):
            return False
        if self.sides[0][0].picked is None:
            for side, _ in self.sides:
                for part in (side, *(side.peeled or ())):
                    part.picked = {}
        return True


def union(parts: Sequence[Lanes], whole: Lanes) -> Lanes:
    """Disjoint sets as one."""
    if len(parts) == 1:
        return parts[0]
    count, parent = 0, parts[0].parent
    for part in parts:
        count += part.count
        if part.parent is not parent:
            parent = None
    if count == whole.count:
        return whole
    if (family := parent and parent()) and family.count == count:
        return family
    if count < _WORTH_A_RECTANGLE:
        ids = np.concatenate([part.ids for part in parts])
        ids.sort()
        return Lanes(whole.height, whole.width, ids)
    member = np.zeros(whole.count, np.bool_)
    for part in parts:
        member[part.ids] = True
    return whole.subset(member.reshape(whole.shape))
