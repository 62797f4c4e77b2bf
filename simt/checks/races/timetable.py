"""The synchronising events of a stretch of time: as they came, and as tables that keep nothing else alive."""

from bisect import bisect_left
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.conflicts import changes, ended_by
from simt.checks.races.diaries import Diary, Log, blocks_at, distinct, is_by_whole_blocks, team_meetings
from simt.checks.races.series import by_lane
from simt.ir.instructions import Atomic, Fence, Indexed, Load
from simt.ir.program import Space
from simt.ir.sorting import SortedKeys, sorted_with_order
from simt.ir.warps import LANES, unpacked
from simt.limits import WARP_SIZE
from simt.machine.events import Access, AtGate, BarrierPassed, Event, WarpSynced
from simt.machine.memory import Buffer

VOLATILE_LOAD, BLOCK_FENCE, DEVICE_FENCE = range(3)
_WORTH_THINNING = 1 << 13  # Lanes of atomics.
_TIME = attrgetter("time")


class Events(NamedTuple):
    """Each list is in order of time."""

    atomics: list[Access]  # With the volatile accesses that act as such.
    fences: list[Event[Any]]  # With the volatile loads.
    barriers: list[BarrierPassed]
    warp_syncs: list[WarpSynced]  # Of whole warps.
    other_syncs: list[WarpSynced]
    arrivals: list[AtGate]
    waits: list[AtGate]

    @staticmethod
    def none() -> "Events":
        return Events._make([] for _ in Events._fields)

    def since(self, time: int) -> "Events":
        return Events._make(log[bisect_left(log, time, key=_TIME) :] for log in self)


class Timetable(NamedTuple):
    """Each table is a stack of columns. Consecutive threads of a block that did the same may be one range."""

    writes: np.ndarray  # Time, thread, cell.
    looks: np.ndarray  # The same, of the atomics whose result is used.
    fences: np.ndarray  # Time, range, kind.
    tellings: np.ndarray  # Time, range, and two numbers that name a meeting: part of a warp's, or a gate's phase.
    hearings: np.ndarray  # The same, of those who leave it.
    barriers: np.ndarray  # Time, range.
    warp_syncs: np.ndarray  # The same.

    @staticmethod
    def of(events: Events, width: int, first_fences: Mapping[int, int]) -> "Timetable":
        """`first_fences` has their times, by each batch's first block. Until then its atomics release nothing."""
        named, callers = _parties(events.other_syncs, width)
        atomics = [
            each
            for each in events.atomics
            if first_fences.get(each.batch.first_block, each.time) < each.time or observes(each.instruction)
        ]
        log = Log(atomics, width)
        rows = np.array([log.time, log.thread, cells_of(log, atomics, width)])
        meetings = (
            _fences(events.fences, width),
            np.concatenate([named, _at_gates(events.arrivals, width)], axis=1),
            np.concatenate([callers, _at_gates(events.waits, width)], axis=1),
            _teams(events.barriers, width, width),
            _teams(events.warp_syncs, WARP_SIZE, width),
        )
        writes, looks = log.where(attrgetter("writes")), log.where(observes)
        if writes.size >= _WORTH_THINNING:
            _thin_out(Timetable(rows[:, :0], rows[:, :0], *meetings), rows, writes, looks)
        return Timetable(rows.compress(writes, axis=1), rows.compress(looks, axis=1), *meetings)

    @staticmethod
    def joined(timetables: Iterable["Timetable"], start: int, end: int) -> "Timetable":
        """Only what happened between those times, or at them."""
        return Timetable._make(
            np.concatenate([each.compress((each[0] >= start) & (each[0] <= end), axis=1) for each in tables], axis=1)
            for tables in zip(*timetables, strict=True)
        )


class Crews:
    """Ranges of threads that took part in all the same events, and so can stand for each other."""

    def __init__(self, timetable: Timetable) -> None:
        alone = np.concatenate([timetable.writes[1], timetable.looks[1]])
        bounds = np.concatenate([[0], alone, alone + 1, *(each[1:3] for each in timetable[2:])], axis=None)
        bounds.sort()
        self.firsts, self._timetable = bounds[changes(bounds)], timetable
        self._sorted = SortedKeys(self.firsts)

    def of(self, threads: np.ndarray) -> np.ndarray:
        return self._sorted.places(threads + 1) - 1

    def within(self, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Each crew in each range, with the number of that row."""
        firsts, stops = self.of(table[1]), self.of(table[2])
        rows = np.arange(firsts.size).repeat(counts := (stops - firsts).astype(np.intp))
        return np.arange(rows.size) + (stops - counts.cumsum()).take(rows), rows

    @cached_property
    def teams(self) -> list[tuple[np.ndarray, Diary]]:
        """For blocks and for warps, if any met: each crew's team, known by its first crew, and when teams met."""
        found = []
        for time, first, stop in filter(np.size, (self._timetable.barriers, self._timetable.warp_syncs)):
            leads, is_first = self.of(first), np.zeros(self.firsts.size, np.bool_)
            is_first[leads] = is_first[self.of(stop)] = True
            team = np.maximum.accumulate(np.arange(is_first.size, dtype=np.int64) * is_first)
            found.append((team, Diary.of(leads, time)))
        return found


def observes(instruction: Indexed) -> bool:
    """Of an atomic, or of a volatile access that acts as one."""
    return instruction.observes if isinstance(instruction, Atomic) else isinstance(instruction, Load)


def cell_key(number: Any, row_bytes: Any, block: Any, byte: Any) -> Any:
    return (number << 44) + byte + block * row_bytes


def row_bytes(buffer: Buffer) -> int:
    """How far each block's part of the buffer lies from the last one's."""
    return buffer.size * (buffer.space is Space.SHARED)


def cells_of(log: Log, atomics: Sequence[Access], width: int) -> np.ndarray:
    if not atomics:
        return log.thread
    lanes, positions, buffers, numbers, units = (
        [*map(attrgetter(name), atomics)] for name in ("lanes", "position", "buffer", "number", "unit")
    )
    rows = {buffer: row_bytes(buffer) for buffer in set(buffers)}
    byte = by_lane(lanes, positions) * log.spread(units)
    return cell_key(log.spread(numbers), log.spread(map(rows.__getitem__, buffers)), log.thread // width, byte)


def _ranges(width: int, time: np.ndarray, thread: np.ndarray, *details: np.ndarray) -> np.ndarray:
    is_first = changes(thread - np.arange(thread.size)) | changes(thread // width)
    for column in (time, *details):
        is_first |= changes(column)
    firsts = is_first.nonzero()[0]
    stops = thread[ended_by(is_first, True)[1:]] + 1
    return np.array([time[firsts], thread[firsts], stops, *(each[firsts] for each in details)], np.int64)


def _fences(events: Sequence[Event[Any]], width: int) -> np.ndarray:
    together, others = [*filter(is_by_whole_blocks, events)], [each for each in events if not is_by_whole_blocks(each)]
    kinds = {each: _kind(each) for each in {each.instruction for each in events}}
    log, (blocks, which) = Log(others, width), blocks_at(together)
    time, kind = np.array([(each.time, kinds[each.instruction]) for each in together], np.int64).reshape(-1, 2)[which].T
    parts = _ranges(width, log.time, log.thread, log.spread(kinds[each.instruction] for each in others))
    return np.concatenate([parts, [time, blocks * width, (blocks + 1) * width, kind]], axis=1)


def _kind(fence: object) -> int:
    return VOLATILE_LOAD if not isinstance(fence, Fence) else DEVICE_FENCE if fence.device_wide else BLOCK_FENCE


def team_of(size: int, width: int) -> Callable[[np.ndarray], np.ndarray]:
    """What gives the first thread of each thread's block or warp."""
    return lambda thread: thread - thread % width % size


def _teams(events: Sequence[Event[Any]], size: int, width: int) -> np.ndarray:
    """Threads that have exited count as having arrived."""
    first, time = team_meetings(events, team_of(size, width))
    return np.array([time, first, first + np.minimum(size, width - first % width)])


def _parties(events: Sequence[WarpSynced], width: int) -> tuple[np.ndarray, np.ndarray]:
    """The lanes that each mask names, of which some may have exited, and those that call with it."""
    if not events:
        return np.zeros((5, 0), np.int64), np.zeros((5, 0), np.int64)
    log, masks = Log(events, width), by_lane([each.lanes for each in events], [each.mask for each in events])
    warps = log.time << 32 | team_of(WARP_SIZE, width)(log.thread)
    callers = _ranges(width, log.time, log.thread, warps, masks)
    time, _, _, warps, masks = callers[:, distinct(callers[3], callers[4])[0]]
    first = warps - (time << 32)
    party, lane = (unpacked(masks) & (first[:, None] % width + LANES < width)).nonzero()
    return _ranges(width, time[party], first[party] + lane, warps[party], masks[party]), callers


def _at_gates(events: Sequence[AtGate], width: int) -> np.ndarray:
    if not events:
        return np.zeros((5, 0), np.int64)
    log = Log(events, width)
    keys, phases = (np.concatenate([*map(attrgetter(name), events)], dtype=np.int64) for name in ("keys", "phases"))
    batches = log.spread(~each.batch.first_block for each in events)  # Negative, so that no party has such a name.
    return _ranges(width, log.time, log.thread, (batches << 32) + phases, keys)


def _thin_out(meetings: Timetable, atomics: np.ndarray, writes: np.ndarray, looks: np.ndarray) -> None:
    """Of a thread's laps at one cell, with no fence or meeting between, the first releases all, the last sees all."""
    threads, order = sorted_with_order(atomics[1])
    time, crews = atomics[0].take(order), Crews(meetings)
    own = np.concatenate([each[:3] for each in (meetings.fences, meetings.tellings, meetings.hearings)], axis=1)
    own = own.take(sorted_with_order(own[0])[1], axis=1)
    members, rows = crews.within(own)
    later = (~(changes(threads) | changes(atomics[2].take(order)))).nonzero()[0]
    crew = crews.of(threads[later])
    latest = Diary.of(members, own[0].take(rows)).last_time(crew, time[later] + 1)
    for team, met in crews.teams:
        latest = np.maximum(latest, met.last_time(team[crew], time[later]))
    later = later[latest <= time[later - 1]]
    before, after = order[later - 1], order[later]
    writes[after] &= ~writes[before]
    looks[before] &= ~looks[after]
