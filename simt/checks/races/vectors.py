"""Order in kernels with gates or asynchronous copies, where any thread of a cluster may learn of any other.

Each thread has a vector: for every thread of its cluster, up to what time it knows that one's accesses to be done, and
then the same for that one's asynchronous copies. Threads that know the same share a row of one table. Lanes are
numbered in their batch.
"""

from collections import defaultdict
from functools import cached_property
from typing import NamedTuple

import numpy as np

from simt.ir.gates import by_key
from simt.ir.instructions import Arrival, Arrive, Gate
from simt.ir.patterns import any_of
from simt.limits import WARP_SIZE
from simt.machine.events import AtGate, BarrierPassed, Step, WarpSynced
from simt.machine.lanes import Lanes

_MOST_GROUPS = 64  # Of a thread's copies that may be in flight. A wait that leaves more waits as if for so many.
_PHASES_KEPT = {Gate.OBJECT: 2, Gate.CLUSTER: 2, Gate.BLOCK: 2, Gate.NAMED: WARP_SIZE + 1}


class Vectors(NamedTuple):
    """Never changed once made."""

    row: np.ndarray
    rows: np.ndarray

    def know(self, later: np.ndarray, earlier: np.ndarray, time: np.ndarray, of_copy: bool = False) -> np.ndarray:
        team = self.rows.shape[1] // 2
        known = self.rows[self.row[later], earlier % team + team * of_copy]
        return (time < known) & (later // team == earlier // team)


class Learning:
    """The vectors of one batch, as its events change them. `team` is the number of threads in a cluster."""

    def __init__(self, whole: Lanes, team: int, has_gates: bool) -> None:
        self._count, self._width, self.team, self._has_gates = whole.count, whole.width, team, has_gates
        self.now = Vectors(np.zeros(whole.count, np.int64), np.zeros((1, 2 * team), np.int32))
        # What the log is to keep. It may lack what a Clock knows, so that not every syncwarp costs a table.
        self.for_log = self.now
        self.landed = np.zeros(whole.count, np.int32)  # Each thread has itself waited for its copies before this time.
        self.exited_at = np.zeros(whole.count, np.int64)
        self._groups = np.zeros(whole.count, np.int64)
        self._has_news = False  # Of copies, since everyone last met.
        self._phases: dict[tuple[int, int], np.ndarray] = {}  # What those who arrived knew, by key and phase.
        self._arrivals: dict[int, list[tuple[int, np.ndarray]]] = defaultdict(list)  # Likewise, who they were.

    @cached_property
    def _closed_at(self) -> np.ndarray:
        return np.zeros((_MOST_GROUPS, self._count), np.int32)

    def copy_group(self, event: Step) -> None:
        ids = event.lanes.ids
        if event.values:
            (left,) = event.values.values()
            last = self._groups[ids] - 1 - np.clip(event.lanes.flat(left), 0, _MOST_GROUPS - 1)
            self.landed[ids] = np.maximum(self.landed[ids], self._closed_at[last % _MOST_GROUPS, ids] * (last >= 0))
            self._has_news = True
        else:
            self._closed_at[self._groups[ids] % _MOST_GROUPS, ids] = event.time
            self._groups[ids] += 1

    def _pooled(self, ids: np.ndarray, party: np.ndarray, time: int) -> np.ndarray:
        """For each party, numbered from 0 with none left out, all that its members know."""
        row, rows = self.now
        parties, known = np.divmod(np.unique(party * len(rows) + row[ids]), len(rows))
        pooled = rows[known]
        if parties[-1] + 1 < parties.size:
            pooled = np.maximum.reduceat(pooled, np.flatnonzero(np.diff(parties, prepend=-1)))
        place = ids % self.team
        pooled[party, place] = time
        pooled[party, place + self.team] = np.maximum(pooled[party, place + self.team], self.landed[ids])
        return pooled

    def _learn(self, ids: np.ndarray, party: np.ndarray, pooled: np.ndarray) -> None:
        row, rows = self.now
        pairs, new = np.unique(party * len(rows) + row[ids], return_inverse=True)
        learnt = np.maximum(pooled[pairs // len(rows)], rows[pairs % len(rows)])
        row = row.copy()
        row[ids] = len(rows) + new
        is_used = np.bincount(row) > 0
        self.now = Vectors((is_used.cumsum() - 1)[row], np.concatenate([rows[is_used[: len(rows)]], learnt]))

    def barrier(self, event: BarrierPassed) -> None:
        """Threads that have exited bring what they knew."""
        if not (self._has_gates or self._has_news):
            return
        size = self.team if event.instruction.whole_grid else self._width
        met, party = np.unique(event.lanes.ids // size, return_inverse=True)
        members = (met[:, None] * size + np.arange(size)).reshape(-1)
        self._learn(event.lanes.ids, party, self._pooled(members, np.arange(met.size).repeat(size), event.time))
        self.for_log, self._has_news = self.now, event.lanes.count < event.alive

    def warp_sync(self, event: WarpSynced) -> None:
        if not (self._has_gates or self._has_news):
            return
        ids, lanes = event.lanes.ids, np.arange(WARP_SIZE)
        leaders = ids - ids % self._width % WARP_SIZE
        calls, party = np.unique(leaders << WARP_SIZE | event.lanes.flat(event.mask), return_inverse=True)
        leaders = calls[:, None] >> WARP_SIZE
        named = (calls[:, None] >> lanes & 1 == 1) & (leaders % self._width + lanes < self._width)
        members, their_party = (leaders + lanes)[named], named.nonzero()[0]
        self._learn(ids, party, self._pooled(members, their_party, event.time))
        logged = self.for_log.row[members]
        if any_of((logged[1:] != logged[:-1]) & (their_party[1:] == their_party[:-1])):
            self.for_log = self.now

    def arrived(self, event: AtGate) -> None:
        instruction, ids = event.instruction, event.lanes.ids
        assert isinstance(instruction, Arrive)
        phases, party = _parties(event)
        if instruction.how is Arrival.RESET:
            keys = {key for key, _ in phases}
            self._phases = {phase: known for phase, known in self._phases.items() if phase[0] not in keys}
            return
        pooled = self._pooled(ids, party, event.time)
        if instruction.how is Arrival.COPIES:
            pooled[party, ids % self.team + self.team] = event.time
        for number, ((key, phase), known) in enumerate(zip(phases, pooled, strict=True)):
            # One phase of a named barrier may be for other warps than the last. Any other follows from the last.
            earlier = self._phases.get((key, phase - (instruction.gate is not Gate.NAMED)), known)
            self._phases[key, phase] = np.maximum(np.maximum(known, earlier), self._phases.get((key, phase), known))
            self._phases.pop((key, phase - _PHASES_KEPT[instruction.gate]), None)
            if instruction.gate in (Gate.BLOCK, Gate.CLUSTER):
                recent = [each for each in self._arrivals[key] if each[0] >= phase - 1]
                self._arrivals[key] = [*recent, (phase, ids[party == number])]

    def awaited(self, event: AtGate) -> list[AtGate]:
        """Returns the exits that counted as arrivals, as such."""
        (phases, party), ids, gate, exits = _parties(event), event.lanes.ids, event.instruction.gate, list[AtGate]()
        pooled = np.stack([self._phases.get(phase, np.zeros(2 * self.team, np.int32)) for phase in phases])
        if gate in (Gate.BLOCK, Gate.CLUSTER) and any_of(self.exited_at):
            size = self.team if gate is Gate.CLUSTER else self._width
            for number, (key, phase) in enumerate(phases):
                members = ids[party.tolist().index(number)] // size * size + np.arange(size)
                came = np.concatenate([who for its_phase, who in self._arrivals[key] if its_phase == phase])
                if (gone := np.setdiff1d(members, came)).size:  # Their exit was their arrival.
                    pooled[number] = np.maximum(pooled[number], self._pooled(gone, 0 * gone, event.time)[0])
                    for time, places in by_key(self.exited_at[gone]):
                        lanes = Lanes(event.lanes.height, self._width, gone[places])
                        named = np.full(places.size, key, np.int64), np.full(places.size, phase, np.int64)
                        exits.append(AtGate(event.batch, lanes, event.instruction, time, *named))
        self._learn(ids, party, pooled)
        self.for_log = self.now
        return exits


def _parties(event: AtGate) -> tuple[list[tuple[int, int]], np.ndarray]:
    """The keys and phases that the lanes have, and which of those each one has."""
    lowest = event.phases.min()
    _, first, party = np.unique(
        event.keys * (event.phases.max() - lowest + 1) + event.phases - lowest, return_index=True, return_inverse=True
    )
    return [*zip(event.keys[first].tolist(), event.phases[first].tolist(), strict=True)], party
