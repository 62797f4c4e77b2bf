"""The full rule for hand-offs: it follows accesses through any chain of them. `handoffs` has the rule in words.

An access is first only done. A fence that it has reached makes it fenced, and an atomic that the fence has reached
leaves it in that cell. A later atomic sees it there, and a fence that this has reached makes it known, and so fenced
once more. In each state it spreads by program order, barriers, syncwarps and gates. All that is written down as steps
between slots, for `flows` to follow.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simt.checks.races import flows
from simt.checks.races.conflicts import changes
from simt.checks.races.diaries import NEVER, Pairs, distinct
from simt.checks.races.timetable import BLOCK_FENCE, DEVICE_FENCE, VOLATILE_LOAD, Crews, Timetable
from simt.ir.geometry import Geometry
from simt.ir.sorting import SortedKeys, sorted_with_order

_TELL, _HEAR, _ACQUIRE, _USE, _SIGNAL = range(5)  # The order of the steps of one event.
_DEVICE = -1


class Answers(NamedTuple):
    ordered: np.ndarray
    telling: Pairs  # Every other pair fares as one of these does, with any of the atomics left out.


class _Steps:
    def __init__(self) -> None:
        self._size, self._parts = 0, list[tuple[np.ndarray, np.ndarray, np.ndarray]]()

    def slots(self, count: int) -> int:
        """The first of so many new ones."""
        self._size += count
        return self._size - count

    def add(self, time: np.ndarray, stage: int, into: np.ndarray, out_of: np.ndarray) -> None:
        self._parts.append((time * (_SIGNAL + 1) + stage, into, out_of))

    def in_order(self) -> tuple[np.ndarray, np.ndarray]:
        when, into, out_of = map(np.concatenate, zip(*self._parts, strict=True))
        order = sorted_with_order(when)[1]
        return into.take(order), out_of.take(order)


class _State:
    """A slot for each crew. It meets its block and its warp only just before it is read, and after it is written."""

    def __init__(self, steps: _Steps, crews: Crews) -> None:
        self._steps, self._crews, self._first = steps, crews, steps.slots(crews.firsts.size)
        self._reads, self._writes = list[tuple[np.ndarray, np.ndarray]](), list[tuple[np.ndarray, np.ndarray]]()

    def read(self, crew: np.ndarray, time: np.ndarray) -> np.ndarray:
        self._reads.append((crew, time))
        return crew + self._first

    def written(self, crew: np.ndarray, time: np.ndarray) -> np.ndarray:
        self._writes.append((crew, time))
        return crew + self._first

    def spread(self) -> None:
        for team, met in self._crews.teams:
            pooled = team + self._steps.slots(team.size)
            crew, time = map(np.concatenate, zip(*self._writes, strict=True))
            crew, time = _once_each(crew, met.next_time(team[crew], time))
            self._steps.add(time, _TELL, pooled[crew], crew + self._first)
            crew, time = map(np.concatenate, zip(*self._reads, strict=True))
            crew, time = _once_each(crew, met.last_time(team[crew], time))
            self._steps.add(time, _HEAR, crew + self._first, pooled[crew])


class _Chains:
    def __init__(self, timetable: Timetable, crews: Crews, geometry: Geometry, seen_as_of: np.ndarray | None) -> None:
        self._timetable, self._crews, self._geometry, self._seen_as_of = timetable, crews, geometry, seen_as_of
        self._steps, self._states = _Steps(), list[_State]()
        self._done, self._known = self._new_state(), self._new_state()

    def _new_state(self) -> _State:
        self._states.append(_State(self._steps, self._crews))
        return self._states[-1]

    def order(self, earlier: Pairs, source: np.ndarray, later: Pairs, sink: np.ndarray) -> np.ndarray:
        """For each first access that `source` picks of the `earlier` pairs, and second that `sink` picks likewise."""
        steps, crews = self._steps, self._crews
        sources, sinks = (np.arange(size, dtype=np.int64) + steps.slots(size) for size in (earlier.size, later.size))
        steps.add(earlier.time, _SIGNAL, self._done.written(crews.of(earlier.earlier), earlier.time), sources)
        steps.add(later.later_time, _USE, sinks, self._known.read(crews.of(later.later), later.later_time))
        is_atomic = earlier.atomic_cell >= 0
        atomics = np.array([earlier.time, earlier.earlier, earlier.atomic_cell]).compress(is_atomic, axis=1)
        for scope in self._scopes():
            fenced, seen = self._new_state(), self._new_state()
            self._add_fences(scope, fenced, seen)
            self._add_atomics(scope, fenced, seen, atomics, sources[is_atomic])
        self._add_meetings()
        return flows.reaches(*steps.in_order(), sources[source], sinks[sink])

    def _scopes(self) -> Iterator[int]:
        """The device; and where `threadfence_block` counts, the blocks that have each rank in their clusters."""
        yield _DEVICE
        if (self._timetable.fences[3] == BLOCK_FENCE).any():
            yield from range(self._geometry.cluster_blocks)

    def _is_in(self, scope: int, threads: np.ndarray) -> np.ndarray:
        return threads // self._geometry.threads % self._geometry.cluster_blocks == scope

    def _add_fences(self, scope: int, fenced: _State, seen: _State) -> None:
        crew, rows = self._crews.within(self._timetable.fences)
        time, thread, _, kind = self._timetable.fences.take(rows, axis=1)
        acquires = kind != BLOCK_FENCE if scope == _DEVICE else self._is_in(scope, thread)
        releases = (kind == DEVICE_FENCE) | (acquires & (kind != VOLATILE_LOAD))
        who, when = crew[acquires], time[acquires]
        self._steps.add(when, _ACQUIRE, self._known.written(who, when), seen.read(who, when))
        into = fenced.written(who := crew[releases], when := time[releases])
        for state in (self._done, self._known):
            self._steps.add(when, _USE, into, state.read(who, when))

    def _add_atomics(self, scope: int, fenced: _State, seen: _State, own: np.ndarray, sources: np.ndarray) -> None:
        """An atomic that is itself the earlier access needs no fence to get into its `own` cell."""
        writes, looks, crews = self._timetable.writes, self._timetable.looks, self._crews
        if scope != _DEVICE:
            sources, own = sources[is_in := self._is_in(scope, own[1])], own.compress(is_in, axis=1)
            writes = writes.compress(self._is_in(scope, writes[1]), axis=1)
        time, thread, cell = np.concatenate([own, writes, looks], axis=1)
        cluster = self._geometry.threads * self._geometry.cluster_blocks
        firsts, cell = distinct(cell) if scope == _DEVICE else distinct(cell, thread // cluster)
        cell += self._steps.slots(firsts.size)
        count = time.size - looks.shape[1]
        sights = seen.written(crews.of(looks[1]), looks[0])
        if self._seen_as_of is not None:
            copies = np.arange(sights.size, dtype=np.int64) + self._steps.slots(sights.size)
            self._steps.add(looks[0], _SIGNAL, sights, copies)
            sights, (time[count:], thread[count:]) = copies, self._seen_as_of
        into = np.concatenate([cell[:count], sights])
        out_of = np.concatenate([sources, fenced.read(crews.of(writes[1]), writes[0]), cell[count:]])
        order = (time << 32 | thread).argsort(kind="stable")  # The lanes of one atomic take turns.
        self._steps.add(time[order], _SIGNAL, into[order], out_of[order])

    def _add_meetings(self) -> None:
        tellings, hearings, steps = self._timetable.tellings, self._timetable.hearings, self._steps
        if hearings.size:
            firsts, meeting = distinct(*np.concatenate([tellings[3:], hearings[3:]], axis=1))
            (tellers, told), (hearers, heard) = self._crews.within(tellings), self._crews.within(hearings)
            told_at, heard_at, heard = tellings[0, told], hearings[0, heard], heard + tellings.shape[1]
            for state in self._states:
                pooled = meeting + steps.slots(firsts.size)
                steps.add(told_at, _TELL, pooled[told], state.read(tellers, told_at))
                steps.add(heard_at, _HEAR, state.written(hearers, heard_at), pooled[heard])
        for state in self._states:
            state.spread()


def order(timetable: Timetable, geometry: Geometry, pairs: Pairs, seen_as_of: np.ndarray | None = None) -> Answers:
    """Whether hand-offs put the first access of each pair before the second.

    If `seen_as_of` has a time and a thread for each look, that sees nothing that came to its cell any later.
    """
    if not (timetable.looks.size and timetable.fences.size):
        return Answers(np.zeros(pairs.size, np.bool_), pairs)
    crews, is_atomic = Crews(timetable), pairs.atomic_cell >= 0
    earlier, later = crews.of(pairs.earlier), crews.of(pairs.later)
    is_new = changes(earlier) | changes(later) | changes(pairs.time) | changes(pairs.later_time)
    is_new |= is_atomic | changes(is_atomic)
    firsts = is_new.nonzero()[0]
    pairs, earlier, later, is_atomic = pairs.part(firsts), earlier[firsts], later[firsts], is_atomic[firsts]
    # Accesses by one crew fare alike if no event lies between them, unless they are events themselves.
    moments = SortedKeys(np.sort(np.concatenate([table[0] for table in timetable])))
    atomics = [(pairs.time << 32 | pairs.earlier) * is_atomic, pairs.atomic_cell] if is_atomic.any() else []
    sent, source = distinct(moments.places(pairs.time + 1) << 32 | earlier, *atomics)
    asked, sink = distinct(moments.places(pairs.later_time + 1) << 32 | later)
    questions, answer = distinct(source * asked.size + sink)
    chains = _Chains(timetable, crews, geometry, seen_as_of)
    found = chains.order(pairs.taken(sent), source[questions], pairs.taken(asked), sink[questions])
    return Answers(found[answer].repeat(np.diff(firsts, append=is_new.size)), pairs.taken(questions))


def _once_each(crew: np.ndarray, time: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Without repeats, and without the times that stand for no meeting."""
    keys = (time << 31 | crew)[(time > 0) & (time < NEVER)]
    keys.sort()
    keys = keys[changes(keys)]
    return keys & (1 << 31) - 1, keys >> 31
