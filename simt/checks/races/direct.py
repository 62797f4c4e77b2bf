"""Finds one hand-off that joins each pair of accesses, for many pairs at once.

It may miss a hand-off, such as one through a syncwarp or a third thread, but what it finds is one. Threads are
numbered in the grid, and a position is an atomic's place in the one order of all atomics.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.chains import cell_key, observes, row_bytes
from simt.checks.races.conflicts import changes
from simt.checks.races.series import by_lane
from simt.ir.analysis import Analysis
from simt.ir.instructions import Atomic, Fence, Indexed, Update
from simt.ir.program import Program
from simt.ir.sorting import sorted_with_order
from simt.machine.events import Access, BarrierPassed, Event

_NEVER = (1 << 32) - 1
_RELEASES_TRIED = 6  # Of the atomics that follow an access, in its thread and in its block.
_FEW_TRIES = 16  # Lanes.
_WORTH_GROUPING, _LEAST_GROUP = 1024, 8  # Pairs.
_COUNT, _IDS, _FIRST_BLOCK = map(attrgetter, ("lanes.count", "lanes.ids", "batch.first_block"))
_INSTRUCTION, _TIME = attrgetter("instruction"), attrgetter("time")


class Pairs(NamedTuple):
    earlier: np.ndarray
    time: np.ndarray
    atomic_cell: np.ndarray  # -1 unless the earlier access is an atomic.
    later: np.ndarray
    later_time: np.ndarray

    def part(self, rows: np.ndarray) -> "Pairs":
        return self if rows.size == self.time.size else Pairs(*(column.take(rows) for column in self))


class _Log:
    """Events as columns, with a row for each lane of each."""

    def __init__(self, events: Sequence[Event[Any]], width: int) -> None:
        self._counts = np.array([*map(_COUNT, events)], np.intp)
        self._instructions = [*map(_INSTRUCTION, events)]
        self.time = self.spread(map(_TIME, events))
        self.thread = self.spread(map(_FIRST_BLOCK, events)) * width + np.concatenate(
            [self.time[:0], *map(_IDS, events)]
        )

    def spread(self, values: Iterable[int]) -> np.ndarray:
        return np.fromiter(values, np.int64, self._counts.size).repeat(self._counts)

    def where(self, test: Callable[[Any], bool]) -> np.ndarray:
        """Flags the rows whose instruction passes."""
        verdicts = {each: test(each) for each in set(self._instructions)}
        return np.array([*map(verdicts.get, self._instructions)], np.bool_).repeat(self._counts)


class _Diary:
    """Things that agents did, looked up by agent and time. Each is known by its row; -1 stands for none."""

    def __init__(self, agents: np.ndarray, times: np.ndarray, rows: np.ndarray | None = None) -> None:
        order = sorted_with_order(agents)[1]  # The times are in order already.
        self._keys = np.append((agents << 32 | times)[order], -1)  # Where a look-up lands that runs off either end.
        self._rows = np.append(order if rows is None else rows[order], -1)

    def _places(self, agents: np.ndarray, times: np.ndarray, skip: int) -> np.ndarray:
        places = np.minimum(self._keys[:-1].searchsorted(agents << 32 | times) + skip, self._keys.size - 1)
        return places | (self._keys.take(places) >> 32 ^ agents != 0).view(np.int8) * np.int8(-1)

    def row(self, agents: np.ndarray, times: np.ndarray, skip: int) -> np.ndarray:
        """With a `skip` of -1, the last before that time; with 0, the first from then on; and so on."""
        return self._rows[self._places(agents, times, skip)]

    def last_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        return np.maximum(self._keys[self._places(agents, times, -1)], 0) & _NEVER

    def next_time(self, agents: np.ndarray, times: np.ndarray) -> np.ndarray:
        return self._keys[self._places(agents, times, 0)] & _NEVER


class _CellDiary:
    """The atomics of each agent on each cell."""

    def __init__(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray, chosen: np.ndarray) -> None:
        rows, self._count = chosen.nonzero()[0], int(cells.max()) + 1
        self._pairs, numbers = _numbered(agents[rows] * self._count + cells[rows])
        self._diary = _Diary(numbers, times[rows], rows)

    def last(self, agents: np.ndarray, cells: np.ndarray, times: np.ndarray) -> np.ndarray:
        numbers = _number_in(self._pairs, agents * self._count + cells)
        return np.where(numbers >= 0, self._diary.row(np.maximum(numbers, 0), times, -1), -1)


class DirectHandoffs:
    def __init__(
        self,
        analysis: Analysis,
        width: int,
        atomics: Sequence[Access],
        fences: Sequence[Event[Any]],
        barriers: Sequence[BarrierPassed],
    ) -> None:
        """`fences` has the volatile loads too."""
        self._width = width
        # The atomics' rows are their positions. A last row, of nobody, is where -1 leads.
        atomics = _without_failures(analysis.program, atomics)
        log = _Log(atomics, width)
        self._thread, self._time = np.append(log.thread, -1), np.append(log.time, 0)
        self._cell = np.append(_numbered(_cells(log, atomics, log.thread // width))[1], 0)
        self._observes = np.append(log.where(observes), False)
        self._takes = self._observes & np.append(log.where(lambda each: each.swaps or each in analysis.turns), False)
        self._writes = np.append(log.where(lambda each: each.writes), False)  # Only those can release other accesses.
        self._of_threads = _Diary(log.thread, log.time)

        log = _Log(fences, width)
        thread, time = log.thread, log.time
        wide = log.where(lambda each: getattr(each, "device_wide", True))
        releases = log.where(lambda each: isinstance(each, Fence))

        def scope(chosen: np.ndarray) -> tuple[_Diary, _Diary]:
            acquiring, both = _Diary(thread[chosen], time[chosen]), chosen & releases
            return acquiring if releases.all() else _Diary(thread[both], time[both]), acquiring

        # The fences that release and those that acquire: for the whole device, and then within a block.
        self._scopes = [scope(wide)] if wide.all() else [scope(wide), scope(wide | ~wide)]
        blocks = [each.lanes.per_block().nonzero()[0] + each.batch.first_block for each in barriers]
        times = np.repeat(np.array([each.time for each in barriers], np.int64), [each.size for each in blocks])
        self._barriers, self._has_barriers = _Diary(np.concatenate([times[:0], *blocks]), times), bool(barriers)

    @cached_property
    def _of_blocks(self) -> _Diary:
        return _Diary(self._thread[:-1] // self._width, self._time[:-1])

    @cached_property
    def _seen_by_threads(self) -> _CellDiary:
        return _CellDiary(self._thread, self._cell, self._time, self._observes)

    @cached_property
    def _seen_by_blocks(self) -> _CellDiary:
        return _CellDiary(self._thread // self._width, self._cell, self._time, self._observes)

    @cached_property
    def _used_by_threads(self) -> _CellDiary:
        return _CellDiary(self._thread, self._cell, self._time, self._thread >= 0)

    @cached_property
    def _used_by_blocks(self) -> _CellDiary:
        return _CellDiary(self._thread // self._width, self._cell, self._time, self._thread >= 0)

    def join(self, pairs: Pairs) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, whether a hand-off was found, and whether both threads held its cell as a lock."""
        cell = self._join_blocks(pairs) if pairs.time.size >= _WORTH_GROUPING else np.full(pairs.time.size, -1)
        if (open_ := (cell < 0).nonzero()[0]).size:
            cell[open_] = self._cells_that_join(pairs.part(open_), by_threads=True)
        joined, locked = cell >= 0, np.zeros(cell.size, np.bool_)
        if self._takes.any():
            cell = np.maximum(cell, 0)
            locked = (
                joined & self._holds(pairs.earlier, pairs.time, cell) & self._holds(pairs.later, pairs.later_time, cell)
            )
        return joined, locked

    def _join_blocks(self, pairs: Pairs) -> np.ndarray:
        """Where a block hands over as one, neighbouring pairs differ only in threads that fenced at the same times."""
        blocks = pairs.earlier // self._width, pairs.later // self._width
        is_new = changes(blocks[0]) | changes(blocks[1]) | changes(pairs.time) | changes(pairs.later_time)
        if not self._has_barriers or np.count_nonzero(is_new) * _LEAST_GROUP > is_new.size:
            return np.full(is_new.size, -1)
        for releasing, acquiring in self._scopes:
            is_new |= changes(releasing.next_time(pairs.earlier, pairs.time))
            is_new |= changes(acquiring.last_time(pairs.later, pairs.later_time + 1))
        firsts = is_new.nonzero()[0]
        return self._cells_that_join(pairs.part(firsts), by_threads=False).repeat(np.diff(firsts, append=is_new.size))

    def _cells_that_join(self, pairs: Pairs, by_threads: bool) -> np.ndarray:
        """-1 for none. Unless `by_threads`, the two threads' own atomics count only as their blocks' do."""
        cell, in_one_block = np.full(pairs.time.size, -1), pairs.earlier // self._width == pairs.later // self._width
        for (releasing, acquiring), eligible in zip(self._scopes, (cell < 0, in_one_block), strict=False):
            fenced = releasing.next_time(pairs.earlier, pairs.time)
            for way, skip in self._ways(by_threads):
                if not (open_ := (eligible & (cell < 0)).nonzero()[0]).size:
                    break
                release = way(pairs.part(open_), fenced[open_], releasing, skip)
                if (open_ := open_[release >= 0]).size:
                    release = release[release >= 0]
                    found = self._acquired(pairs.later[open_], pairs.later_time[open_], release, acquiring, by_threads)
                    cell[open_[found]] = self._cell[release[found]]
        return cell

    def _ways(self, by_threads: bool) -> Iterator[tuple[Callable[..., np.ndarray], int]]:
        """Each finds, for some pairs, an atomic that releases the earlier access."""
        for skip in range(_RELEASES_TRIED):
            if by_threads:
                yield self._by_its_thread, skip
            if self._has_barriers:
                yield self._by_its_block, skip
            if by_threads and not skip:
                yield self._by_itself, skip

    def _by_its_thread(self, pairs: Pairs, fenced: np.ndarray, fences: _Diary, skip: int) -> np.ndarray:
        row = self._of_threads.row(pairs.earlier, fenced, skip)
        return np.where(self._writes[row], row, -1)

    def _by_its_block(self, pairs: Pairs, fenced: np.ndarray, fences: _Diary, skip: int) -> np.ndarray:
        """The barrier stands between the fence and the atomic, or between the access and the fence."""
        block, barriers = pairs.earlier // self._width, self._barriers
        row = self._of_blocks.row(block, barriers.next_time(block, pairs.time), skip)
        thread, time = self._thread[row], self._time[row]
        covers = fenced < barriers.last_time(block, time)
        if not covers.all():
            covers |= pairs.time < barriers.last_time(block, fences.last_time(thread, time))
        return np.where(covers & self._writes[row], row, -1)

    def _by_itself(self, pairs: Pairs, fenced: np.ndarray, fences: _Diary, skip: int) -> np.ndarray:
        row = self._of_threads.row(pairs.earlier, pairs.time, 0)
        return np.where((pairs.atomic_cell >= 0) & (self._time[row] == pairs.time), row, -1)

    def _acquired(
        self, thread: np.ndarray, time: np.ndarray, release: np.ndarray, fences: _Diary, by_threads: bool
    ) -> np.ndarray:
        """Whether the thread, by then, had acquired what was released at that position."""
        block, cell, fenced = thread // self._width, self._cell[release], fences.last_time(thread, time + 1)
        found = self._seen_by_threads.last(thread, cell, fenced) >= release if by_threads else release < 0
        if self._has_barriers and not found.all():
            found |= self._seen_by_blocks.last(block, cell, self._barriers.last_time(block, fenced)) >= release
        if self._has_barriers and not found.all():
            met = self._barriers.last_time(block, time)
            row = self._seen_by_blocks.last(block, cell, met)
            found |= (row >= release) & (fences.next_time(self._thread[row], self._time[row] + 1) < met)
        return found

    def _holds(self, thread: np.ndarray, time: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """Whether the last thing that it, or else its block, did to the cell took it as a lock is taken."""
        row = self._used_by_threads.last(thread, cell, time)
        if (row < 0).any():
            row = np.where(row < 0, self._used_by_blocks.last(thread // self._width, cell, time), row)
        return self._takes[row]


def _without_failures(program: Program, atomics: Sequence[Access]) -> Sequence[Access]:
    """Leaves out the lanes that tried a lock in vain, which are most, and whose next try stands for them."""
    free: dict[Indexed, Any] = {
        each: program.constants[each.operands[0]]
        for each in set(map(_INSTRUCTION, atomics))
        if isinstance(each, Atomic) and each.update is Update.CAS and each.swaps and each.results
        if program.constants.keys() >= set(each.operands)
    }

    def winners(access: Access) -> Access:
        tried, access = access.lanes, copy(access)
        access.lanes, chosen = tried.where(access.values == free[access.instruction])
        access.position = tried.flat(access.position)[chosen]
        return access

    return [winners(each) if each.lanes.count > _FEW_TRIES and each.instruction in free else each for each in atomics]


def _number_in(known: np.ndarray, keys: np.ndarray) -> np.ndarray:
    places = known.searchsorted(keys).astype(np.int64)
    return np.where(np.append(known, -1)[places] == keys, places, -1)


def _numbered(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The different keys in order, and the place of each key among them."""
    keys, order = sorted_with_order(keys)
    is_new, numbers = np.append(True, keys[1:] != keys[:-1])[: keys.size], np.empty(keys.size, np.int64)
    numbers[order] = is_new.cumsum() - 1
    return keys[is_new], numbers


def _cells(log: _Log, atomics: Sequence[Access], block: np.ndarray) -> np.ndarray:
    if not atomics:
        return block
    lanes, positions, buffers, numbers, units = (
        [*map(attrgetter(name), atomics)] for name in ("lanes", "position", "buffer", "number", "unit")
    )
    rows = {buffer: row_bytes(buffer) for buffer in set(buffers)}
    byte = by_lane(lanes, positions) * log.spread(units)
    return cell_key(log.spread(numbers), log.spread(map(rows.__getitem__, buffers)), block, byte)
