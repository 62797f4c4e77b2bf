"""The race check. It decides from ordering alone, so the schedule that happened to run does not matter."""

from collections import defaultdict
from copy import copy
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from simt.checks.conflicts import ATOMIC, READ, STORE, Ordered, Runs, Table
from simt.checks.handoffs import Handoffs, cell_key
from simt.checks.history import History
from simt.checks.ordering import Clock, ordered
from simt.ir.instructions import Atomic, Barrier, Fence, Indexed, Load, Store
from simt.ir.operation import LaneValues
from simt.ir.program import Space
from simt.limits import MAX_BLOCK_THREADS
from simt.machine.access import Access
from simt.machine.events import Observer
from simt.machine.lanes import Lanes
from simt.machine.machine import Machine
from simt.machine.memory import Buffer
from simt.machine.wave import Wave

_KINDS = {Load: READ, Atomic: ATOMIC, Store: STORE}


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


Clashes = dict[tuple[int, Indexed, Indexed], Clash]


class RaceCheck(Observer):
    def __init__(self) -> None:
        self.races: Clashes = {}
        self.same_value_stores: Clashes = {}

    def begin(self, machine: Machine) -> None:
        analysis, self._width = machine.executable.analysis, machine.geometry.threads
        uses: dict[int, set[type[Indexed]]] = defaultdict(set)
        for register, kinds in analysis.uses.items():
            uses[int(machine.uniform[register])] |= kinds
        # Memory that is only read, or only updated atomically, cannot have a race.
        self._watched = [number for number, kinds in uses.items() if Store in kinds or len(kinds) > 1]
        self._histories: dict[Buffer, History] = {
            machine.buffers[number]: History(machine.buffers[number], number)
            for number in self._watched
            if number < len(machine.buffers)
        }
        self._shared: dict[Wave, list[History]] = {}
        self._clocks: dict[Wave, Clock] = {}
        self._guesses = analysis.guesses
        self._handoffs = Handoffs(machine.executable.program, self._width) if analysis.has_fences else None

    def begin_wave(self, wave: Wave) -> None:
        self._clocks[wave] = Clock(wave.whole, wave.first_block)
        self._shared[wave] = [
            History(wave.buffers[number], number)
            for number in self._watched
            if wave.buffers[number].space is Space.SHARED
        ]
        self._histories.update((history.buffer, history) for history in self._shared[wave])
        if self._handoffs:
            self._handoffs.begin_wave(wave)

    def end_wave(self, wave: Wave) -> None:
        for history in self._shared.pop(wave):
            self._close(self._histories.pop(history.buffer))
        del self._clocks[wave]
        if self._handoffs:
            self._handoffs.end_wave(wave)

    def end(self, machine: Machine) -> None:
        for history in self._histories.values():
            self._close(history)
        self._histories.clear()

    def access(self, access: Access) -> None:
        instruction = access.instruction
        kind = _KINDS[type(instruction)]
        history, clock = self._histories.get(access.buffer), self._clocks[access.wave]
        if self._handoffs and kind == ATOMIC:
            self._handoffs.atomic(access)
            clock = clock.renewed()  # Logged even if it repeats, as another thread may have seen only the first.
        elif history and kind == READ and not self._handoffs:
            access = _thinned(access)
        if history and history.add(access, ATOMIC if instruction in self._guesses else kind, clock):
            self._cut_down(history)

    def barrier(self, wave: Wave, lanes: Lanes, instruction: Barrier, result: LaneValues | None) -> None:
        everyone = lanes.count == wave.alive
        self._clocks[wave] = self._clocks[wave].after_barrier(
            lanes, everyone, instruction.whole_grid, wave.machine.time
        )
        if self._handoffs:
            self._handoffs.barrier(wave, lanes)
        if everyone:  # Nothing before the barrier can race with anything after it.
            whole_grid = instruction.whole_grid or wave.machine.geometry.blocks == 1
            for history in self._histories.values() if whole_grid else self._shared[wave]:
                self._close(history)

    def warp_sync(self, wave: Wave, lanes: Lanes, mask: LaneValues) -> None:
        self._clocks[wave] = self._clocks[wave].after_warp_sync(lanes, mask, wave.machine.time)
        if self._handoffs:
            self._handoffs.warp_sync(wave, lanes, mask)

    def fence(self, wave: Wave, lanes: Lanes, instruction: Fence) -> None:
        assert self._handoffs
        clock = self._clocks[wave] = self._clocks[wave].renewed()
        self._handoffs.fence(wave, lanes, instruction.device_wide, clock)

    def _close(self, history: History) -> None:
        if history.may_conflict and not (history.same_in_all_blocks and self._first_block_is_clean(history)):
            for table, clocks in history.tables():
                self._examine(history, table, clocks)
        history.forget()

    def _first_block_is_clean(self, history: History) -> bool:
        return not any(
            self._handoffs or Runs(table, self._width, False).races(self._order(history, table, clocks))[0].size
            for table, clocks in history.tables(one_block=True)
        )

    def _cut_down(self, history: History) -> None:
        batches = history.tables(everything=True)
        relevant = [table[self._examine(history, table, clocks).still_relevant()] for table, clocks in batches]
        history.keep_only(relevant)

    def _examine(self, history: History, table: Table, clocks: list[Clock]) -> Runs:
        runs, order = Runs(table, self._width, bool(self._handoffs)), self._order(history, table, clocks)
        _record(self.races, history, table, self._width, *runs.races(order))
        _record(self.same_value_stores, history, table, self._width, *runs.same_value_stores(order))
        return runs

    def _order(self, history: History, table: Table, clocks: list[Clock]) -> Ordered:
        def is_ordered(a: np.ndarray, b: np.ndarray) -> np.ndarray:
            # A row with no clock was kept from an earlier examination, which dealt with all that came before it.
            result = (table.clock[b] < 0) | (table.thread[a] == table.thread[b])
            open_ = (~result).nonzero()[0]
            if open_.size:
                a, b = a[open_], b[open_]
                known = ordered(table.thread[a], table.time[a], table.thread[b], table.clock[b], clocks)
                if self._handoffs and not known.all():
                    rest = (~known & self._handoffs.could_order(table.thread[b])).nonzero()[0]
                    known[rest] = self._handed_over(history, table[a[rest]], table[b[rest]])
                result[open_] = known
            return result

        return is_ordered

    def _handed_over(self, history: History, earlier: Table, later: Table) -> list[bool]:
        assert self._handoffs
        widths = np.array([site.dtype.itemsize for site in history.sites])[earlier.site]
        byte = earlier.cell * history.grain % history.buffer.size // widths * widths
        cells = cell_key(history.number, history.buffer.space, earlier.thread // self._width, byte)
        columns = earlier.thread, earlier.time, np.where(earlier.kind == ATOMIC, cells, -1), later.thread, later.time
        return [self._handoffs.orders(*pair) for pair in zip(*(column.tolist() for column in columns), strict=True)]


def _thinned(access: Access) -> Access:
    """If thousands of lanes read one global cell, its first and last reader stand for all.

    They are in different blocks, so without hand-offs no write is ordered with both and not with the rest.
    """
    lanes = access.lanes
    if access.position.ndim or lanes.count <= MAX_BLOCK_THREADS or access.buffer.space is not Space.GLOBAL:
        return access
    ends = copy(access)
    ends.lanes = Lanes(lanes.height, lanes.width, lanes.ids[[0, -1]])
    return ends


def _record(clashes: Clashes, history: History, table: Table, width: int, a: np.ndarray, b: np.ndarray) -> None:
    if not a.size:
        return
    sites = list(history.sites)
    pairs = table.site[a] * len(sites) + table.site[b]
    for pair in np.bincount(pairs).nonzero()[0]:
        first, second = a[pairs == pair], b[pairs == pair]
        # A pair from two blocks is the better example, since no barrier can mend it.
        same_block = table.thread[first] // width == table.thread[second] // width
        example = np.lexsort((table.thread[second], table.time[second], same_block))[0]
        touches = [
            Touch(sites[table.site[row]], int(table.thread[row]), int(table.time[row]))
            for row in (first[example], second[example])
        ]
        byte = int(table.cell[first[example]]) * history.grain % history.buffer.size
        key = (history.number, touches[0].instruction, touches[1].instruction)
        clash = clashes.setdefault(key, Clash(touches[0], touches[1], history.number, byte, 0))
        if not same_block[example] and clash.first.thread // width == clash.second.thread // width:
            clash.first, clash.second, clash.byte = touches[0], touches[1], byte
        accesses = np.sort(table.time[second] << 32 | table.thread[second])
        clash.count += 1 + int(np.count_nonzero(accesses[1:] != accesses[:-1]))
        clash.simultaneous |= bool((table.time[first] == table.time[second]).any())
