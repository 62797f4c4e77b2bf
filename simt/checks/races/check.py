"""The race check. It decides from ordering alone, so the schedule that happened to run does not matter."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass, replace
from functools import cache
from typing import NamedTuple

import numpy as np

from simt.checks.races import loads
from simt.checks.races.conflicts import ATOMIC, Ordered, Runs, Table, changes
from simt.checks.races.copies import Copies
from simt.checks.races.diaries import Pairs
from simt.checks.races.handoffs import Handoffs, observed_buffers
from simt.checks.races.history import History
from simt.checks.races.neighbours import Absence, Neighbours
from simt.checks.races.ordering import Clock, ordered
from simt.checks.races.phases import undisturbed
from simt.checks.races.reliance import Reliance
from simt.checks.races.timetable import cell_key, row_bytes
from simt.checks.races.vectors import Learning
from simt.ir.instructions import Arrival, Arrive, Atomic, Exit, Fence, Indexed, Load, Store
from simt.ir.program import Space
from simt.ir.questions import plain_waits
from simt.machine.events import Access, AtGate, BarrierPassed, Batch, Event, Observer, Setup, Stall, Step, WarpSynced
from simt.machine.memory import Buffer


class Touch(NamedTuple):
    instruction: Indexed
    thread: int  # Numbered in the grid.
    time: int


@dataclass
class Clash:
    """One of `count` unordered accesses by two instructions to the same cell."""

    first: Touch
    second: Touch
    buffer: int
    byte: int
    count: int
    simultaneous: bool = False  # Some were made by lanes that ran one instruction together.
    in_flight: bool = False  # The first is an asynchronous copy for which its own thread had not yet waited.


Clashes = dict[tuple[int, Indexed, Indexed], Clash]
# For each instruction that only a hand-off put before another: its last and first such pair of threads.
Lucky = dict[Indexed, tuple[tuple[int, int], tuple[int, int]]]


class _Teams(NamedTuple):
    """What is followed of a batch if the kernel has gates or asynchronous copies."""

    learning: Learning
    copies: Copies
    neighbours: Neighbours


class RaceCheck(Observer):
    """In a rerun, `held` are the numbers of the threads that are held back. `private` buffers need no watching."""

    merges_trips = True

    def __init__(
        self,
        leaves_out: Callable[[Indexed], bool] | None = None,
        held: range | None = None,
        private: Collection[int] = (),
    ) -> None:
        self._leaves_out, self._held, self._has_locks = leaves_out and cache(leaves_out), held, False
        self._private = private
        self.races: Clashes = {}
        self.same_value_stores: Clashes = {}
        self.absences: dict[tuple[Indexed, bool], Absence] = {}
        self.lucky: Lucky = {}
        self.reliance: Reliance | None = None  # On hand-offs, if there is any.
        self._luck_depends_on_values = False  # Stores of one value make one run, and so other pairs are judged.

    @property
    def is_clean_for_any_values(self) -> bool:
        """Whether the same accesses would be clean too, whatever they stored."""
        return not (self.races or self.absences or self.same_value_stores or self._luck_depends_on_values)

    def begin(self, setup: Setup) -> None:
        analysis, self._geometry, self._width = setup.analysis, setup.geometry, setup.geometry.threads
        # If blocks only wait for each other, holding one back changes nothing in any block's own memory.
        only_global = self._held and len(self._held) == self._width and plain_waits(analysis)
        if analysis.has_fences and any(each.volatile for each in analysis.targets):
            only_global = None  # A volatile flag there may hand global data over.
        self._unwatched = (Space.LOCAL, Space.SHARED) if only_global else (Space.LOCAL,)
        self._anywhere = analysis.uses[None]
        self._uses, self._is_alone = setup.uses, self._width == self._geometry.blocks == 1 and not analysis.has_copies
        self._histories: dict[Buffer, History | None] = {}  # None for memory that is not watched.
        self._own: dict[Batch, list[Buffer]] = {}  # Its shared and local buffers among those.
        self._clocks: dict[Batch, Clock] = {}
        self._mixes_scopes = self._geometry.blocks > 1 and analysis.has_block_atomics
        self._teams: dict[Batch, _Teams] = {}
        self._analysis, self._time = analysis, 0  # Of the latest hand-off's part. No access repeats one before that.
        self._handoffs = None
        if analysis.has_fences:
            self._handoffs = Handoffs(analysis, self._geometry, not self._held and bool(plain_waits(analysis)))
            self._observed = observed_buffers(setup)
        self._undisturbed = undisturbed(analysis)
        self._any_order = analysis.has_fences or analysis.has_gates  # Not only by lane, warp and block.

    def begin_batch(self, batch: Batch) -> None:
        self._clocks[batch], self._own[batch] = Clock(batch.lanes, batch.first_block, self._time), []
        if self._analysis.has_gates or self._analysis.has_copies:
            learning = Learning(batch.lanes, self._width * self._geometry.cluster_blocks, self._analysis.has_gates)
            copies = Copies(learning, self._geometry.cluster_blocks > 1)
            self._teams[batch] = _Teams(learning, copies, Neighbours(batch, learning))
            self._take_in_vectors(batch)

    def end_batch(self, batch: Batch) -> None:
        for buffer in self._own.pop(batch):
            self._close(self._histories.pop(buffer))
        del self._clocks[batch]
        if teams := self._teams.pop(batch, None):
            self._note_absences(teams.neighbours.end(self._analysis.polls))

    def end(self) -> None:
        for history in self._histories.values():
            self._close(history)
        self._histories.clear()
        self.reliance = self._handoffs.reliance() if self._handoffs else None

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        if self._analysis.maps and buffer.space is Space.SHARED:
            return True
        return self._can_race(buffer, number) or (atomics and self._may_hand_over(number))

    def _may_hand_over(self, number: int) -> bool:
        return self._handoffs is not None and (self._observed is None or number in self._observed)

    def _can_race(self, buffer: Buffer, number: int) -> bool:
        """Memory that is a thread's own, or only read, or only updated atomically, cannot."""
        conflict = number not in self._private and may_conflict(
            self._uses.get(number, self._anywhere), self._mixes_scopes
        )
        return conflict and buffer.space not in self._unwatched and not self._is_alone

    def _first_touch(self, access: Access) -> History | None:
        buffer, number = access.buffer, access.number
        history = self._histories[buffer] = (
            History(buffer, number, self._analysis) if self._can_race(buffer, number) else None
        )
        if buffer.space in (Space.SHARED, Space.LOCAL):
            self._own[access.batch].append(buffer)
        return history

    def access(self, access: Access) -> None:
        instruction, histories = access.instruction, self._histories
        if instruction in self._undisturbed:
            return
        history = histories[access.buffer] if access.buffer in histories else self._first_touch(access)
        if self._leaves_out and self._leaves_out(instruction):
            history = None
        if self._teams:
            self._follow(access, self._teams[access.batch], can_race=history is not None)
        if self._handoffs and (instruction.volatile or type(instruction) is Atomic):
            if type(instruction) is Load:
                self._time = access.time
                self._handoffs.volatile_load(access)
            if type(instruction) is Atomic or instruction in self._analysis.volatile_flags:
                if self._may_hand_over(access.number):
                    self._handoffs.atomic(access)
                if history:  # It is logged even if it repeats, since others may see just one.
                    self._time = access.time
        if history and history.add(access, self._clocks[access.batch], self._time):
            self._cut_down(history)

    def _follow(self, access: Access, teams: _Teams, can_race: bool) -> None:
        first, instruction = access.batch.first_block * self._width, access.instruction
        for found in teams.copies.access(access) if can_race else ():
            touches = (
                Touch(found.copy, first + found.issuer, found.issued_at),
                Touch(instruction, first + found.lane, access.time),
            )
            clash = Clash(*touches, access.number, found.byte % access.buffer.size, 0, in_flight=not found.awaited)
            self.races.setdefault((access.number, found.copy, instruction), clash).count += found.lanes
        if self._analysis.maps and access.buffer.space is Space.SHARED:
            self._note_absences(teams.neighbours.access(access, self._analysis.polls))

    def _note_absences(self, absences: Iterable[Absence]) -> None:
        for new in absences:
            old = self.absences.get(key := (new.instruction, new.has_exited))
            self.absences[key] = old._replace(threads=old.threads + new.threads) if old else new

    def _take_in_vectors(self, batch: Batch) -> None:
        if self._analysis.has_gates:
            self._clocks[batch] = replace(self._clocks[batch], vectors=self._teams[batch].learning.for_log)

    def arrived(self, event: AtGate) -> None:
        self._teams[event.batch].learning.arrived(event)
        self._take_in_vectors(event.batch)
        assert isinstance(event.instruction, Arrive)
        if self._handoffs and event.instruction.how is not Arrival.RESET:
            self._handoffs.arrived(event)

    def awaited(self, event: AtGate) -> None:
        exits = self._teams[event.batch].learning.awaited(event)
        self._take_in_vectors(event.batch)
        if self._handoffs:
            self._handoffs.awaited(event, exits)

    def copy_group(self, event: Step) -> None:
        if self._teams:
            self._teams[event.batch].learning.copy_group(event)

    def exited(self, event: Event[Exit]) -> None:
        self._teams[event.batch].learning.exited_at[event.lanes.ids] = event.time

    def barrier(self, event: BarrierPassed) -> None:
        batch, everyone, whole_grid = event.batch, event.lanes.count == event.alive, event.instruction.whole_grid
        self._clocks[batch] = self._clocks[batch].after_barrier(event.lanes, everyone, whole_grid, event.time)
        if teams := self._teams.get(batch):
            teams.learning.barrier(event)
            teams.copies.barrier(event)
            self._take_in_vectors(batch)
        if self._handoffs:
            self._handoffs.barrier(event)
        if self._analysis.maps:
            return
        # Nothing before the barrier can race with anything that the same threads do after it.
        for buffer in self._histories if everyone and (whole_grid or self._geometry.blocks == 1) else self._own[batch]:
            if (history := self._histories[buffer]) and (everyone or history.is_all_of(event.lanes)):
                self._close(history)
        for history in self._histories.values() if len(self._clocks) == 1 and not self._any_order else ():
            if history and history.is_nearly_full and not history.thins_out():
                self._cut_down(history, self._clocks[batch])

    def stall(self, stall: Stall) -> None:
        self._undisturbed = frozenset()  # If the launch goes on, a block's threads may pass different barriers.

    def warp_sync(self, event: WarpSynced) -> None:
        batch = event.batch
        self._clocks[batch] = self._clocks[batch].after_warp_sync(event.lanes, event.mask, event.time)
        if self._teams:
            self._teams[batch].learning.warp_sync(event)
            self._take_in_vectors(batch)
        if self._handoffs:
            self._handoffs.warp_sync(event)

    def fence(self, event: Event[Fence]) -> None:
        assert self._handoffs
        self._time = event.time
        if self._teams:
            self._teams[event.batch].copies.fenced_at = event.time
        self._handoffs.fence(event)

    def recycled(self, buffer: Buffer) -> None:
        self._close(self._histories.get(buffer))

    def _close(self, history: History | None) -> None:
        if history is None:
            return
        if history.may_conflict() and not self._one_block_proves_clean(history):
            for table, clocks in history.tables():
                self._examine(history, table, clocks)
        history.forget()

    def _one_block_proves_clean(self, history: History) -> bool:
        stacks = history.one_block_for_all()
        return stacks is not None and not any(
            self._handoffs or Runs(table, self._width, False).races(self._order(history, table, clocks))[0].size
            for table, clocks in history.tables(one_block=stacks)
        )

    def _cut_down(self, history: History, barrier: Clock | None = None) -> None:
        batches = history.tables(everything=True, barrier=barrier)
        relevant = [table[_still_relevant(table, self._examine(history, table, clocks))] for table, clocks in batches]
        history.keep_only(relevant, self._clocks.values())

    def _examine(self, history: History, table: Table, clocks: list[Clock]) -> list[tuple[loads.Part, Runs]]:
        examined = []
        for part in loads.parts(table, list(history.sites), self._mixes_scopes):
            runs, order = Runs(part.table, self._width, self._any_order), self._order(history, part.table, clocks)
            for clashes, find in ((self.races, runs.races), (self.same_value_stores, runs.same_value_stores)):
                a, b = find(order)
                its_own = part.counts(a, b)
                _record(clashes, history, part.table, self._width, a[its_own], b[its_own])
            if self._handoffs:
                self._luck_depends_on_values |= runs.has_stores_in_a_row()
            if self._has_locks and not self.races:  # A thread's turn at the lock may hide its access before or after.
                order(*runs.outermost())
            examined.append((part, runs))
        return examined

    def _order(self, history: History, table: Table, clocks: list[Clock]) -> Ordered:
        def is_ordered(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            # A row with no clock was kept from an earlier examination, which dealt with all that came before it.
            earlier, later, clock = table.thread.take(a), table.thread.take(b), table.clock.take(b)
            result = (clock < 0) | (earlier == later)
            if self._mixes_scopes:  # Within a block, atomics of any scopes get along.
                in_one_block = earlier // self._width == later // self._width
                result |= in_one_block & (table.kind[a] == ATOMIC) & (table.kind[b] == ATOMIC)
            open_ = (~result).nonzero()[0]
            if open_.size:
                if open_.size < a.size:
                    a, b, earlier, later, clock = (each.take(open_) for each in (a, b, earlier, later, clock))
                known = ordered(earlier, table.time.take(a), later, clock, clocks)
                if self._handoffs and not known.all():
                    rest = (~known).nonzero()[0]
                    known[rest] = self._handed_over(history, table, a[rest], b[rest], clocks)
                result[open_] = known
            return result

        return is_ordered

    def _handed_over(
        self, history: History, table: Table, a: np.ndarray, b: np.ndarray, clocks: list[Clock]
    ) -> np.ndarray:
        assert self._handoffs
        cells, atomics = np.full(a.size, -1, np.int64), (table.kind[a] == ATOMIC).nonzero()[0]
        if atomics.size and self._may_hand_over(history.number):
            cells[atomics] = self._cell_keys(history, table[a[atomics]])
        pairs = Pairs(table.thread.take(a), table.time.take(a), cells, table.thread.take(b), table.time.take(b))
        since = min(int(pairs.time.min()), *(clock.epoch for clock in clocks))
        ordered, locked = self._handoffs.judge(pairs, since, with_locks=not self._held)
        if not self._held:
            self._has_locks |= bool(locked.any())
            self._note_lucky(list(history.sites), table.site[a], pairs, ordered & ~locked)
        return ordered

    def _cell_keys(self, history: History, table: Table) -> np.ndarray:
        widths = np.array([site.dtype.itemsize for site in history.sites])[table.site]
        byte = table.cell * history.grain % history.buffer.size // widths * widths
        rows = table.cell * history.grain // history.buffer.size  # The row need not be the thread's own block's.
        cluster = self._geometry.cluster_blocks
        block = table.thread // self._width // cluster * cluster + rows % cluster
        return cell_key(history.number, row_bytes(history.buffer), block, byte)

    def _note_lucky(self, sites: list[Indexed], earlier_site: np.ndarray, pairs: Pairs, lucky: np.ndarray) -> None:
        for number, site in enumerate(sites):
            if (rows := (lucky & (earlier_site == number)).nonzero()[0]).size:
                ends = rows[[(threads := pairs.earlier[rows]).argmax(), threads.argmin()]]
                found = [*zip(pairs.earlier[ends].tolist(), pairs.later[ends].tolist(), strict=True)]
                found += self.lucky.get(site, ())
                self.lucky[site] = max(found), min(found)


def may_conflict(kinds: Collection[type[Indexed]], mixes_scopes: bool) -> bool:
    return Store in kinds or len(kinds) > 1 or (mixes_scopes and Atomic in kinds)


def _still_relevant(table: Table, examined: list[tuple[loads.Part, Runs]]) -> np.ndarray:
    marks = np.zeros(len(table), np.bool_)
    for part, runs in examined:
        marks[part.rows] |= runs.still_relevant()
    return marks


def _record(clashes: Clashes, history: History, table: Table, width: int, a: np.ndarray, b: np.ndarray) -> None:
    if not a.size:
        return
    sites = list(history.sites)
    pairs = table.site[a] * len(sites) + table.site[b]
    for pair in np.bincount(pairs).nonzero()[0]:
        first, second = a[pairs == pair], b[pairs == pair]
        # A pair from two blocks is the better example, since no barrier can mend it.
        same_block = table.thread[first] // width == table.thread[second] // width
        example = _first_by(same_block, table.time[second], table.thread[second])
        touches = [
            Touch(sites[table.site[row]], int(table.thread[row]), int(table.time[row]))
            for row in (first[example], second[example])
        ]
        byte = int(table.cell[first[example]]) * history.grain % history.buffer.size
        key = (history.number, touches[0].instruction, touches[1].instruction)
        clash = clashes.setdefault(key, Clash(touches[0], touches[1], history.number, byte, 0))
        if not same_block[example] and clash.first.thread // width == clash.second.thread // width:
            clash.first, clash.second, clash.byte = touches[0], touches[1], byte
        clash.count += _accesses_among(table, second, touches[1].instruction.dtype.itemsize // history.grain)
        clash.simultaneous |= bool((table.time[first] == table.time[second]).any())


def _first_by(*keys: np.ndarray) -> int:
    rows = np.arange(keys[0].size)
    for key in keys:
        rows = rows[(values := key[rows]) == values.min()]
    return int(rows[0])


def _accesses_among(table: Table, rows: np.ndarray, cells_each: int) -> int:
    """An access has a row for each of its cells, and a thread may have several at one time."""
    accesses = table.time[rows].astype(np.int64) << 32 | table.thread[rows], table.cell[rows] // cells_each
    order = np.lexsort(accesses) if cells_each > 1 else rows.argsort(kind="stable")
    return int(np.count_nonzero(changes(accesses[0][order]) | changes(accesses[1][order])))
