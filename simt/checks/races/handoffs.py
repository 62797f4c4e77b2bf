"""Order between threads that hand data over through fences and atomics: locks, flags, the last block done.

Data is released by a fence and then an atomic. It is acquired by a later atomic on the same cell, whose result is
used, and then a fence. On either side the fence and the atomic may be those of two threads with a barrier or syncwarp
between them. A volatile load is never served from a stale cache, so it acquires as a fence before it would.

While a kernel runs, this only keeps its synchronising events. Asked about pairs of accesses, it first looks for one
hand-off that joins each (`direct`). What that leaves is followed through any chain of them (`chains`). It runs only for
kernels that have a fence.
"""

from bisect import bisect_left, insort
from collections.abc import Container
from functools import cached_property, lru_cache
from operator import attrgetter, itemgetter
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races import chains
from simt.checks.races.diaries import Pairs
from simt.checks.races.direct import DirectHandoffs
from simt.checks.races.reliance import Reliance
from simt.checks.races.timetable import Events, Timetable, observes
from simt.ir.analysis import Analysis
from simt.ir.geometry import Geometry
from simt.ir.instructions import Atomic, Fence, Register
from simt.ir.warps import FULL_MASK
from simt.machine.events import Access, AtGate, BarrierPassed, Event, Setup, WarpSynced

_MOST_KEPT = 1 << 23  # Lanes of events. Past this, only a timetable is kept of them.
_EVENT_COST = 32  # What keeping one weighs, in lanes.
_MOST_PAIRS = 1 << 21  # That are kept, to be judged again.
_MANY_PAIRS, _PAIRS_AN_ATOMIC = 1024, 4  # From here on, crews save more than following them costs.


class Verdicts(NamedTuple):
    ordered: np.ndarray
    locked: np.ndarray  # Both sides held one lock, so they are ordered whichever comes first.


class _Recent:
    """The events from some time on, and what is made of them on demand."""

    def __init__(
        self, analysis: Analysis, width: int, events: Events, since: int, first_fences: dict[int, int]
    ) -> None:
        self._analysis, self._width, self._first_fences = analysis, width, first_fences
        self.since, self._events = since, events.since(since)

    @cached_property
    def atomics(self) -> int:
        return sum(map(attrgetter("lanes.count"), self._events.atomics))

    @cached_property
    def direct(self) -> DirectHandoffs:
        return DirectHandoffs(self._analysis, self._width, self._events)

    @cached_property
    def timetable(self) -> Timetable:
        return Timetable.of(self._events, self._width, self._first_fences)


class Handoffs:
    def __init__(self, analysis: Analysis, geometry: Geometry, keeps_pairs: bool) -> None:
        self._analysis, self._geometry = analysis, geometry
        self._judged: list[Pairs] = []
        self._room_for_pairs = _MOST_PAIRS if keeps_pairs else -1
        self._events, self._room = Events.none(), _MOST_KEPT
        self._past: list[tuple[int, Timetable]] = []  # Each with the time of its last event.
        self._first_fences: dict[int, int] = {}
        self._recent: _Recent | None = None

    def atomic(self, access: Access) -> None:
        self._keep(self._events.atomics, access, access.lanes.count)

    def fence(self, event: Event[Fence]) -> None:
        self._first_fences.setdefault(event.batch.first_block, event.time)
        self._keep(self._events.fences, event, event.lanes.count // 8)

    def volatile_load(self, access: Access) -> None:
        self._keep(self._events.fences, access, access.lanes.count)

    def barrier(self, event: BarrierPassed) -> None:
        self._keep(self._events.barriers, event, event.lanes.height)

    def warp_sync(self, event: WarpSynced) -> None:
        if not event.mask.ndim and event.mask == FULL_MASK:
            self._keep(self._events.warp_syncs, event, 0)
        else:
            self._keep(self._events.other_syncs, event, event.lanes.count // 8)

    def arrived(self, event: AtGate) -> None:
        self._keep(self._events.arrivals, event, event.lanes.count)

    def awaited(self, event: AtGate, exits: list[AtGate]) -> None:
        for each in exits:
            insort(self._events.arrivals, each, key=attrgetter("time"))
        self._keep(self._events.waits, event, sum(each.lanes.count for each in (event, *exits)))

    def _keep(self, log: list[Any], event: Event[Any], weight: int) -> None:
        log.append(event)
        self._recent = None
        self._room -= weight + _EVENT_COST
        if self._room < 0:
            self._past.append((event.time, Timetable.of(self._events, self._geometry.threads, self._first_fences)))
            self._events, self._room = Events.none(), _MOST_KEPT

    def judge(self, pairs: Pairs, since: int, with_locks: bool) -> Verdicts:
        """Whether a hand-off puts the first access of each pair before the second. All came after the time `since`."""
        if self._recent is None or self._recent.since > since:
            self._recent = _Recent(self._analysis, self._geometry.threads, self._events, since, self._first_fences)
        recent, seeks_locks = self._recent, with_locks and _may_lock(self._analysis)
        are_many = not seeks_locks and pairs.size >= _MANY_PAIRS and pairs.size >= _PAIRS_AN_ATOMIC * recent.atomics
        keeps_pairs = self._room_for_pairs >= 0
        if are_many and (keeps_pairs or not self._events.barriers):  # The chains say which few are worth keeping.
            ordered, locked = np.zeros((2, pairs.size), np.bool_)
        else:
            ordered, locked = recent.direct.join(pairs, seeks_locks, only_blocks=are_many)
            if keeps_pairs:
                self._note(pairs.part(ordered.nonzero()[0]))
        if self._past:
            self._try_beginnings(pairs, ordered, recent)
        if (rest := (~ordered).nonzero()[0]).size:
            pairs = pairs.part(rest)
            ordered[rest], telling = chains.order(self._around(pairs, recent.timetable), self._geometry, pairs)
            self._note(telling)
        return Verdicts(ordered, locked)

    def _try_beginnings(self, pairs: Pairs, ordered: np.ndarray, recent: _Recent) -> None:
        """Marks the pairs whose second thread has long known of the first access. They need little of a long log."""
        ends = [last for last, _ in self._past[bisect_left(self._past, pairs.time.min(), key=itemgetter(0)) :]]
        for end in (ends[(1 << power) - 1] for power in range(len(ends).bit_length() - 1)):
            if (rows := (~ordered & (pairs.time < end)).nonzero()[0]).size:
                early = pairs.part(rows)
                early = early._replace(later_time=np.minimum(early.later_time, end))
                ordered[rows] = chains.order(self._around(early, recent.timetable), self._geometry, early).ordered
                self._note(pairs.part(rows[ordered[rows]]))

    def _around(self, pairs: Pairs, latest: Timetable) -> Timetable:
        start, end = int(pairs.time.min()), int(pairs.later_time.max())
        return Timetable.joined([*(each for last, each in self._past if last >= start), latest], start, end)

    def _note(self, pairs: Pairs) -> None:
        self._room_for_pairs -= pairs.size
        if self._room_for_pairs >= 0:
            self._judged.append(pairs)

    def reliance(self) -> Reliance | None:
        """At the end of the launch. None if no pair was judged."""
        if self._room_for_pairs == _MOST_PAIRS:
            return None
        if self._room_for_pairs < 0:
            return Reliance(self._geometry)
        pairs = Pairs.joined(self._judged)
        meetings = Timetable.of(self._events._replace(atomics=[]), self._geometry.threads, self._first_fences)
        return Reliance(self._geometry, (pairs, self._around(pairs, meetings)))


@lru_cache(maxsize=256)
def _may_lock(analysis: Analysis) -> bool:
    return any(each.swaps and observes(each) for each in analysis.targets)


def observed_buffers(setup: Setup) -> Container[int] | None:
    """Those on which an atomic can matter to a hand-off. None for all."""
    registers = _observed_registers(setup.analysis)
    return None if None in registers else {int(setup.uniform[each]) for each in registers if each is not None}


@lru_cache(maxsize=256)
def _observed_registers(analysis: Analysis) -> set[Register | None]:
    looks = (each for each in analysis.targets if (type(each) is Atomic or each.volatile) and observes(each))
    return {register for each in looks for register in analysis.targets[each]}
