"""Order between threads that hand data over through fences and atomics: locks, flags, the last block done.

Data is released by a fence and then an atomic. It is acquired by a later atomic on the same cell, whose result is
used, and then a fence. On either side the fence and the atomic may be those of two threads with a barrier or syncwarp
between them. A volatile load is never served from a stale cache, so it acquires as a fence before it would.

While a kernel runs, this only keeps its synchronising events. Asked about pairs of accesses, it first looks for one
hand-off that joins them, for all pairs at once (`direct`). Only what that leaves is settled by following every
thread's knowledge through the events (`chains`). It runs only for kernels that have a fence.
"""

from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.chains import Chains
from simt.checks.races.direct import DirectHandoffs, Pairs
from simt.checks.races.ordering import Clock
from simt.ir.analysis import Analysis
from simt.ir.instructions import Fence, Indexed
from simt.ir.warps import FULL_MASK
from simt.machine.events import Access, AtGate, BarrierPassed, Batch, Event, WarpSynced

_MOST_KEPT = 1 << 23  # Lanes of events. Past this, they are folded into the chains and dropped.
_EVENT_COST = 32  # What keeping one weighs, in lanes.


class Verdicts(NamedTuple):
    ordered: np.ndarray
    locked: np.ndarray  # Both sides held one lock, so they are ordered whichever comes first.


class Handoffs:
    def __init__(self, analysis: Analysis, width: int, polls: Collection[Indexed]) -> None:
        self._analysis, self._width = analysis, width
        # A poll releases too, but nobody can wait for one. This is emptied once a pair needs more than one true signal.
        self.needless_polls = polls
        self._unfollowed: list[tuple[Any, ...]] = []  # Methods of the chains, each with its arguments.
        self._forget()

    def _forget(self) -> None:
        self._atomics: list[Access] = []
        self._fences: list[Event[Any]] = []
        self._barriers: list[BarrierPassed] = []
        self._warp_syncs: list[WarpSynced] = []
        self._room = _MOST_KEPT
        self._direct: tuple[int, int, DirectHandoffs] | None = None  # With the room and the time that it was made for.

    def begin_batch(self, batch: Batch) -> None:
        self._unfollowed.append((Chains.begin_batch, batch))

    def end_batch(self, batch: Batch) -> None:
        self._unfollowed.append((Chains.end_batch, batch))

    def atomic(self, access: Access) -> None:
        self._atomics.append(access)
        self._keep(access.lanes.count, (Chains.atomic, access))

    def fence(self, event: Event[Fence], clock: Clock) -> None:
        self._fences.append(event)
        self._keep(event.lanes.count // 8, (Chains.fence, event, clock))

    def volatile_load(self, access: Access) -> None:
        self._fences.append(access)
        self._keep(access.lanes.count, (Chains.acquire, access, True))

    def barrier(self, event: BarrierPassed) -> None:
        self._barriers.append(event)
        self._keep(event.lanes.height, (Chains.barrier, event))

    def warp_sync(self, event: WarpSynced) -> None:
        if not event.mask.ndim and event.mask == FULL_MASK:
            self._warp_syncs.append(event)
        self._keep(0, (Chains.warp_sync, event))

    def arrived(self, event: AtGate, clock: Clock) -> None:
        self._keep(event.lanes.count, (Chains.arrived, event, clock))

    def awaited(self, event: AtGate) -> None:
        self._keep(event.lanes.count, (Chains.awaited, event))

    def _keep(self, weight: int, call: tuple[Any, ...]) -> None:
        self._unfollowed.append(call)
        self._room -= weight + _EVENT_COST
        if self._room < 0:
            self._follow()
            self._forget()

    @cached_property
    def _chains(self) -> Chains:
        return Chains(self._analysis.program, self._width)

    def _follow(self) -> None:
        for method, *args in self._unfollowed:
            method(self._chains, *args)
        self._unfollowed.clear()

    def judge(self, pairs: Pairs, since: int, with_locks: bool) -> Verdicts:
        """Whether a hand-off puts the first access of each pair before the second. All came after the time `since`."""
        if self._direct is None or self._direct[0] != self._room or self._direct[1] > since:
            logs: list[list[Any]] = [self._atomics, self._fences, self._barriers, self._warp_syncs]
            recent = (log[bisect_left(log, since, key=attrgetter("time")) :] for log in logs)
            atomics, fences, barriers, warp_syncs = recent
            direct = DirectHandoffs(
                self._analysis, self._width, atomics, fences, barriers, warp_syncs, self.needless_polls
            )
            self._direct = self._room, since, direct
        ordered, locked = self._direct[2].join(pairs, with_locks)
        if self.needless_polls and not ordered.all():
            self.needless_polls, self._direct = (), None
            return self.judge(pairs, since, with_locks)
        if not ordered.all():
            self._follow()
            rest = (~ordered & self._chains.could_order(pairs.later)).nonzero()[0]
            ordered[rest] = list(map(self._chains.orders, *(column[rest].tolist() for column in pairs)))
        return Verdicts(ordered, locked)
