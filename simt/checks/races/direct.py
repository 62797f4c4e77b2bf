"""Finds one hand-off that joins each pair of accesses, for many pairs at once.

It may miss a hand-off, such as one through a third thread or part of a warp, but what it finds is one. Threads are
numbered in the grid, and a position is an atomic's place in the one order of all atomics.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from typing import Any, NamedTuple

import numpy as np

from simt.checks.races.conflicts import changes, ended_by
from simt.checks.races.diaries import CellDiary, Diary, FenceDiary, Log, Pairs, distinct, team_meetings
from simt.checks.races.timetable import Events, cells_of, observes, team_of
from simt.ir.analysis import Analysis
from simt.ir.instructions import Fence
from simt.limits import WARP_SIZE
from simt.machine.events import Access, Event
from simt.machine.lanes import Lanes

_RELEASES_TRIED = 6  # Of the atomics that follow an access, in its thread and in its block.
_FEW_TRIES = 16  # Lanes.
_WORTH_GROUPING, _LEAST_GROUP = 1024, 8  # Pairs.


class _Atomics:
    """A row's number is the atomic's position. A last row, of nobody, is where -1 leads."""

    def __init__(self, events: Sequence[Access], width: int) -> None:
        log = Log(events, width)
        self.thread, self.time = ended_by(log.thread, -1), ended_by(log.time, 0)
        self.cell = ended_by(distinct(cells_of(log, events, width))[1], 0)
        self.observes = ended_by(log.where(observes), False)
        self.takes = self.observes & ended_by(log.where(lambda each: each.swaps), False)
        self.writes = ended_by(log.where(lambda each: each.writes), False)  # Only those release others.


class _Teams:
    """The atomics by whose they are: a thread's, a warp's or a block's. `of` gives each thread's team."""

    def __init__(
        self, atomics: _Atomics, of: Callable[[np.ndarray], np.ndarray], meetings: Sequence[Event[Any]]
    ) -> None:
        self._atomics, self.of, self._meetings = atomics, of, meetings

    @cached_property
    def met(self) -> Diary:
        return Diary.of(*team_meetings(self._meetings, self.of))

    @cached_property
    def made(self) -> Diary:
        return Diary.of(self.of(self._atomics.thread[:-1]), self._atomics.time[:-1])

    @cached_property
    def seen(self) -> CellDiary:
        atomics = self._atomics
        return CellDiary(self.of(atomics.thread), atomics.cell, atomics.time, atomics.observes)

    @cached_property
    def used(self) -> CellDiary:
        atomics = self._atomics
        return CellDiary(self.of(atomics.thread), atomics.cell, atomics.time, atomics.thread >= 0)


class _Scope(NamedTuple):
    """The fences that count for the whole device, or else within a block."""

    releasing: FenceDiary
    acquiring: FenceDiary
    device_wide: bool

    @staticmethod
    def of(events: Sequence[Event[Any]], width: int, device_wide: bool) -> "_Scope":
        acquiring, fences = FenceDiary(events, width), [each for each in events if isinstance(each.instruction, Fence)]
        return _Scope(acquiring if len(fences) == len(events) else FenceDiary(fences, width), acquiring, device_wide)


class DirectHandoffs:
    def __init__(self, analysis: Analysis, width: int, events: Events) -> None:
        atomics, fences, barriers, warp_syncs, *_ = events
        self._width, self._atomics = width, _Atomics(_without_failures(analysis, atomics), width)
        self._threads = _Teams(self._atomics, lambda thread: thread, ())
        self._blocks = _Teams(self._atomics, team_of(width, width), barriers)
        self._warps = _Teams(self._atomics, team_of(WARP_SIZE, width), warp_syncs)
        self._that_meet = [teams for teams, met in ((self._blocks, barriers), (self._warps, warp_syncs)) if met]
        wide = [each for each in fences if getattr(each.instruction, "device_wide", True)]
        self._scopes = [_Scope.of(wide, width, device_wide=True)] if wide else []
        if len(wide) < len(fences):
            self._scopes.append(_Scope.of(fences, width, device_wide=False))

    def join(self, pairs: Pairs, with_locks: bool, only_blocks: bool) -> tuple[np.ndarray, np.ndarray]:
        """For each pair, whether a hand-off was found, and if asked, whether both threads held its cell as a lock.

        With `only_blocks` it tries only what whole blocks hand each other.
        """
        cell = self._join_blocks(pairs) if pairs.size >= _WORTH_GROUPING else np.full(pairs.size, -1)
        if not only_blocks and (open_ := (cell < 0).nonzero()[0]).size:
            cell[open_] = self._cells_that_join(pairs.part(open_), by_threads=True)
        joined, locked = cell >= 0, np.zeros(cell.size, np.bool_)
        if with_locks and self._atomics.takes.any():
            cell = np.maximum(cell, 0)
            locked = joined & self._holds(pairs.earlier, pairs.time, cell)
            locked &= self._holds(pairs.later, pairs.later_time, cell)
        return joined, locked

    def _join_blocks(self, pairs: Pairs) -> np.ndarray:
        """Where a block hands over as one, neighbouring pairs differ only in threads that fenced at the same times."""
        blocks = pairs.earlier // self._width, pairs.later // self._width
        is_new = changes(blocks[0]) | changes(blocks[1]) | changes(pairs.time) | changes(pairs.later_time)
        if self._blocks not in self._that_meet or np.count_nonzero(is_new) * _LEAST_GROUP > is_new.size:
            return np.full(is_new.size, -1)
        for releasing, acquiring, _ in self._scopes:
            if acquiring.of_threads:  # The fences of whole blocks are the same for all of a group.
                is_new |= changes(releasing.of_threads.next_time(pairs.earlier, pairs.time))
                is_new |= changes(acquiring.of_threads.last_time(pairs.later, pairs.later_time + 1))
        firsts = is_new.nonzero()[0]
        return self._cells_that_join(pairs.part(firsts), by_threads=False).repeat(np.diff(firsts, append=is_new.size))

    def _cells_that_join(self, pairs: Pairs, by_threads: bool) -> np.ndarray:
        """-1 for none. Unless `by_threads`, the two threads' own atomics count only as their blocks' do."""
        cell = np.full(pairs.size, -1)
        for releasing, acquiring, device_wide in self._scopes:
            eligible = device_wide or pairs.earlier // self._width == pairs.later // self._width
            fenced = releasing.next_time(pairs.earlier, pairs.time)
            for way, skip in self._ways(by_threads):
                if not (open_ := (eligible & (cell < 0)).nonzero()[0]).size:
                    break
                release = way(pairs.part(open_), fenced[open_], releasing, skip)
                if (open_ := open_[release >= 0]).size:
                    release = release[release >= 0]
                    found = self._acquired(pairs.later[open_], pairs.later_time[open_], release, acquiring, by_threads)
                    cell[open_[found]] = self._atomics.cell[release[found]]
        return cell

    def _ways(self, by_threads: bool) -> Iterator[tuple[Callable[..., np.ndarray], int]]:
        """Each finds, for some pairs, an atomic that releases the earlier access."""
        for skip in range(_RELEASES_TRIED):
            if by_threads:
                yield self._by_its_thread, skip
            for teams in self._that_meet if by_threads else [self._blocks]:
                yield partial(self._by_its_team, teams), skip
            if by_threads and not skip:
                yield self._by_itself, skip

    def _by_its_thread(self, pairs: Pairs, fenced: np.ndarray, fences: FenceDiary, skip: int) -> np.ndarray:
        row = self._threads.made.row(pairs.earlier, fenced, skip)
        return np.where(self._atomics.writes[row], row, -1)

    def _by_its_team(
        self, teams: _Teams, pairs: Pairs, fenced: np.ndarray, fences: FenceDiary, skip: int
    ) -> np.ndarray:
        """The team meets between the fence and the atomic, or between the access and the fence."""
        team, atomics = teams.of(pairs.earlier), self._atomics
        row = teams.made.row(team, teams.met.next_time(team, pairs.time), skip)
        covers = fenced < teams.met.last_time(team, time := atomics.time[row])
        if not covers.all():
            covers |= pairs.time < teams.met.last_time(team, fences.last_time(atomics.thread[row], time))
        return np.where(covers & atomics.writes[row], row, -1)

    def _by_itself(self, pairs: Pairs, fenced: np.ndarray, fences: FenceDiary, skip: int) -> np.ndarray:
        row = self._threads.made.row(pairs.earlier, pairs.time, 0)
        is_itself = (pairs.atomic_cell >= 0) & (self._atomics.time[row] == pairs.time)
        return np.where(is_itself, row, -1)

    def _acquired(
        self, thread: np.ndarray, time: np.ndarray, release: np.ndarray, fences: FenceDiary, by_threads: bool
    ) -> np.ndarray:
        """Whether the thread, by then, had acquired what was released at that position."""
        atomics, cell, fenced = self._atomics, self._atomics.cell[release], fences.last_time(thread, time + 1)
        found = self._threads.seen.last(thread, cell, fenced) >= release if by_threads else release < 0
        for teams in self._that_meet if by_threads else [self._blocks]:
            if not found.all():
                found |= teams.seen.last(team := teams.of(thread), cell, teams.met.last_time(team, fenced)) >= release
            if not found.all():
                row = teams.seen.last(team, cell, met := teams.met.last_time(team, time))
                found |= (row >= release) & (fences.next_time(atomics.thread[row], atomics.time[row] + 1) < met)
        return found

    def _holds(self, thread: np.ndarray, time: np.ndarray, cell: np.ndarray) -> np.ndarray:
        """Whether the last that it, or else its warp or block, did to the cell was a swap whose result it used."""
        row = self._threads.used.last(thread, cell, time)
        for teams in [self._warps] * (self._warps in self._that_meet) + [self._blocks]:
            if (row < 0).any():
                row = np.where(row < 0, teams.used.last(teams.of(thread), cell, time), row)
        return self._atomics.takes[row]


def _without_failures(analysis: Analysis, atomics: Sequence[Access]) -> list[Access]:
    """Leaves out lanes that polled in vain, which are most, and whose next try stands for them."""
    constants = analysis.program.constants
    # Lanes that only read sleep till they succeed, so the next such poll is that of another wait.
    questions = {each for loop in analysis.loops.values() if (each := loop.question) and not analysis.only_reads(each)}
    kept, following = list(atomics), dict[object, Lanes]()
    for place in reversed([place for place, each in enumerate(atomics) if each.lanes.count > _FEW_TRIES]):
        access, lanes, poll = atomics[place], atomics[place].lanes, atomics[place].instruction
        again, following[poll, access.batch] = following.get((poll, access.batch)), lanes
        if poll.swaps and poll.results and len(poll.operands) == 2 and constants.keys() >= set(poll.operands):
            succeeds = access.values == constants[poll.operands[0]]
        elif poll in questions and again and again.parent and again.parent() is lanes:
            in_wave = np.ones(lanes.height * lanes.width, np.bool_)
            in_wave[again.ids] = False
            succeeds = in_wave.take(lanes.ids)
        else:
            continue
        winners, chosen = lanes.listed().where(lanes.flat(succeeds))
        position = lanes.flat(access.position)[chosen] if access.position.ndim else access.position
        kept[place] = Access(
            access.batch, winners, poll, access.time, access.buffer, access.number, position, access.unit
        )
    return kept
