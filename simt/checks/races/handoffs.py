"""Order between threads that hand data over through fences and atomics: locks, flags, the last block done.

Data is released by a fence and then an atomic. It is acquired by a later atomic on the same cell, whose result is
used, and then a fence. On either side the fence and the atomic may be those of two threads with a barrier or syncwarp
between them. A volatile load is never served from a stale cache, so it acquires as a fence before it would.

While a kernel runs, this only keeps its synchronising events. Asked about pairs of accesses, it first looks for one
hand-off that joins each (`direct`). What that leaves is followed through any chain of them (`chains`). It runs only for
kernels that have a fence.
"""

from collections.abc import Collection
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races import chains
from simt.checks.races.diaries import Pairs
from simt.checks.races.direct import DirectHandoffs
from simt.checks.races.timetable import Events, Timetable
from simt.ir.analysis import Analysis
from simt.ir.geometry import Geometry
from simt.ir.instructions import Fence, Indexed
from simt.ir.warps import FULL_MASK
from simt.machine.events import Access, AtGate, BarrierPassed, Event, WarpSynced

_MOST_KEPT = 1 << 23  # Lanes of events. Past this, only a timetable is kept of them.
_EVENT_COST = 32  # What keeping one weighs, in lanes.


class Verdicts(NamedTuple):
    ordered: np.ndarray
    locked: np.ndarray  # Both sides held one lock, so they are ordered whichever comes first.


class Handoffs:
    def __init__(self, analysis: Analysis, geometry: Geometry, polls: Collection[Indexed]) -> None:
        self._analysis, self._geometry = analysis, geometry
        # A poll releases too, but nobody can wait for one. This is emptied once a pair needs more than one true signal.
        self.needless_polls = polls
        self._events, self._room = Events.none(), _MOST_KEPT
        self._past: list[tuple[int, Timetable]] = []  # Each with the time of its last event.
        self._first_fences: dict[int, int] = {}
        self._made_since: int | None = None  # These two are made on demand, of the events from that time on.
        self._direct: DirectHandoffs | None = None
        self._timetable: Timetable | None = None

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

    def awaited(self, event: AtGate) -> None:
        self._keep(self._events.waits, event, event.lanes.count)

    def _keep(self, log: list[Any], event: Event[Any], weight: int) -> None:
        log.append(event)
        self._made_since = None
        self._room -= weight + _EVENT_COST
        if self._room < 0:
            self._past.append((event.time, Timetable.of(self._events, self._geometry.threads, self._first_fences)))
            self._events, self._room = Events.none(), _MOST_KEPT

    def judge(self, pairs: Pairs, since: int, with_locks: bool) -> Verdicts:
        """Whether a hand-off puts the first access of each pair before the second. All came after the time `since`."""
        if self._made_since is None or self._made_since > since:
            self._made_since, self._direct, self._timetable = since, None, None
        if self._direct is None:
            events = self._events.since(self._made_since)
            self._direct = DirectHandoffs(self._analysis, self._geometry.threads, events, self.needless_polls)
        ordered, locked = self._direct.join(pairs, with_locks)
        if self.needless_polls and not ordered.all():
            self.needless_polls, self._direct = (), None
            return self.judge(pairs, since, with_locks)
        if (rest := (~ordered).nonzero()[0]).size:
            ordered[rest] = self._by_chains(pairs.part(rest), self._made_since)
        return Verdicts(ordered, locked)

    def _by_chains(self, pairs: Pairs, since: int) -> np.ndarray:
        if self._timetable is None:
            self._timetable = Timetable.of(self._events.since(since), self._geometry.threads, self._first_fences)
        start, end = int(pairs.time.min()), int(pairs.later_time.max())
        timetables = [*(each for last, each in self._past if last >= start), self._timetable]
        return chains.order(Timetable.joined(timetables, start, end), self._geometry, pairs)
