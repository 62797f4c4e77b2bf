"""The accesses that one instruction made to one buffer, kept as they came and turned into arrays on demand."""

from collections.abc import Callable
from copy import copy
from operator import attrgetter, is_
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.conflicts import STORE
from simt.checks.races.ordering import Clock
from simt.ir.patterns import any_of, differ
from simt.ir.values import FALSE, LaneValues
from simt.machine.events import Access
from simt.machine.lanes import Lanes

_NDIM, _SIZE, _COUNT, _IDS = map(attrgetter, ("ndim", "size", "count", "ids"))


class Stack(NamedTuple):
    """Threads, numbered in the batch, that broadcast against positions. The n-th access has `counts[n]` of them."""

    threads: np.ndarray
    positions: np.ndarray
    counts: list[int]


class Series:
    """All its accesses are from one batch, and unless it `is_flat`, by one rectangle of lanes."""

    __slots__ = (
        "clocks",
        "first_thread",
        "instruction",
        "is_flat",
        "kind",
        "lanes",
        "mixed",
        "positions",
        "sieved_as",
        "times",
        "unit",
        "values",
    )

    def __init__(self, access: Access, kind: int, sieved_as: int, is_flat: bool) -> None:
        self.sieved_as = sieved_as
        self.instruction, self.unit, self.kind, self.is_flat = access.instruction, access.unit, kind, is_flat
        self.first_thread = access.batch.first_block * access.lanes.width
        self.lanes: list[Lanes] = []
        self.positions: list[Any] = []  # All ranges, or all LaneValues.
        self.values: list[LaneValues] = []
        self.times: list[int] = []
        self.clocks: list[Clock] = []
        self.mixed: dict[int, LaneValues] = {}  # For a repeated store, the lanes whose value changed.

    def absorbs(self, access: Access, clock: Clock) -> bool:
        """If the last lanes repeat their access with no synchronisation between, which changes no verdict."""
        position, last = access.run or access.position, self.positions[-1]
        if self.clocks[-1] is not clock:
            return False
        if type(position) is range or not (last.ndim or position.ndim):
            if last != position:
                return False
        elif last is not position and (last.item(-1) != position.item(-1) or any_of(last != position)):
            return False
        if self.kind == STORE and access.values is not None:
            last = len(self.values) - 1
            self.mixed[last] = self.mixed.get(last, FALSE) | differ(self.values[last], access.values)
        return True

    def thin_out(self) -> None:
        """Keeps the latest of the accesses to each run of cells, which no other threads have touched."""
        latest = {run: turn for turn, run in enumerate(self.positions)}
        mixed = dict.fromkeys(latest.values(), FALSE)
        for turn, values in enumerate(self.values):
            last = latest[self.positions[turn]]
            mixed[last] = mixed[last] | self.mixed.get(turn, FALSE) | differ(values, self.values[last])
        turns = sorted(mixed)
        self.mixed = {place: mixed[turn] for place, turn in enumerate(turns) if self.values}
        for column in filter(None, (self.lanes, self.positions, self.values, self.times, self.clocks)):
            column[:] = [column[turn] for turn in turns]

    def follows(self, other: "Series") -> bool:
        """Whether the same lanes came to the very same cells as there, each time under the same clock."""
        return (
            len(self.lanes) == len(other.lanes)
            and (self.unit, self.instruction.dtype) == (other.unit, other.instruction.dtype)
            and all(map(is_, self.positions, other.positions))
            and (self.lanes, self.clocks) == (other.lanes, other.clocks)
        )

    def _arrays(self) -> list[LaneValues]:
        if not isinstance(self.positions[0], range):
            return self.positions
        runs = zip(self.positions, self.lanes, strict=True)
        return [np.arange(run.start, run.stop, dtype=np.int64).reshape(lanes.shape) for run, lanes in runs]

    def stack(self) -> Stack:
        first, arrays, counts = self.lanes[0], self._arrays(), [*map(_COUNT, self.lanes)]
        if not self.is_flat:
            padded = (len(arrays), *(1, 1, *arrays[0].shape)[-2:])
            return Stack(first.ids.reshape(first.shape), _joined(arrays, np.array).reshape(padded), counts)
        return Stack(_joined([*map(_IDS, self.lanes)]), by_lane(self.lanes, arrays), counts)

    def stack_of_one_block(self) -> Stack | None:
        """Each thread's position, for all that took part in any block, if it is the same in every block."""
        first, turns = self.lanes[0], len(self.lanes)
        if not self.is_flat:
            if self.positions[0].ndim == 2:
                return None
            return Stack(first.thread, np.array(self.positions).reshape(turns, -1), [first.thread.size] * turns)
        table = np.full((turns, first.width), -1, np.int64)
        for row, lanes, position in zip(table, self.lanes, self.positions, strict=True):
            row[lanes.thread] = position
            if any_of(row[lanes.thread] != position):
                return None
        taken = table >= 0
        return Stack(taken.nonzero()[1].astype(np.int64), table[taken], taken.sum(axis=1).tolist())

    def stored(self) -> tuple[np.ndarray, np.ndarray]:
        """For each lane of each store, its value, and whether it went on to store another."""
        values = by_lane(self.lanes, self.values)
        mixed, ends = np.zeros(values.size, np.bool_), np.cumsum([*map(_COUNT, self.lanes)])
        for turn, flags in self.mixed.items():
            mixed[ends[turn] - self.lanes[turn].count : ends[turn]] = self.lanes[turn].flat(flags)
        return values, mixed


class Piece(NamedTuple):
    """A series as cells. An access wider than a cell has a piece for each `part`."""

    series: Series
    stack: Stack
    part: int
    cells: np.ndarray


def as_one(stacks: dict[Series, Stack]) -> tuple[Series, Stack]:
    """One block's stacks of one instruction, as a flat one. Its series is good only for times and clocks."""
    first = next(iter(stacks))
    if len(stacks) == 1:
        return first, stacks[first]
    whole, columns = copy(first), []
    whole.times = [time for series in stacks for time in series.times]
    whole.clocks = [clock for series in stacks for clock in series.clocks]
    for threads, positions, _ in stacks.values():
        both = np.empty((2, *positions.shape[:-1], threads.size), np.int64)
        both[0], both[1] = threads, positions
        columns.append(both.reshape(2, -1))
    threads, positions = np.concatenate(columns, axis=1)
    return whole, Stack(threads, positions, [count for stack in stacks.values() for count in stack.counts])


def by_lane(lanes: list[Lanes], values: list[LaneValues]) -> np.ndarray:
    """The values of several groups in one array, with an entry for each lane."""
    counts = [*map(_COUNT, lanes)]
    if not any(map(_NDIM, values)):
        return np.array(values).repeat(counts)
    if counts == [*map(_SIZE, values)]:
        return values[0].ravel() if len(values) == 1 else np.concatenate(values, axis=None)
    return _joined([each.flat(its_values) for each, its_values in zip(lanes, values, strict=True)])


def _joined(arrays: list[LaneValues], join: Callable[..., np.ndarray] = np.concatenate) -> np.ndarray:
    return np.asarray(arrays[0]) if len(arrays) == 1 else join(arrays)
