"""The log of accesses to one buffer.

Logging an access only keeps its arrays. When the log is examined, a cell matters only if it was written and more than
one thread touched it, which in a correct kernel is rare. The `sieve` finds those cells, whose accesses
become a table for `conflicts`.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, pairwise, repeat
from math import gcd
from operator import is_, or_

import numpy as np

from simt.checks.races import epochs, loose, sieve, stand_ins, stints
from simt.checks.races.conflicts import KINDS, MIXED_STORES, READ, STORE, Table
from simt.checks.races.ordering import Clock, order_all_blocks_alike
from simt.checks.races.series import Piece, Series, Stack, as_one
from simt.checks.races.sieve import Visit
from simt.ir.analysis import Analysis
from simt.ir.instructions import Atomic, Indexed, Instruction
from simt.ir.patterns import all_of
from simt.ir.program import Space
from simt.ir.values import FALSE, TRUE, WORTH_KEEPING, ZERO
from simt.limits import MAX_BLOCK_THREADS
from simt.machine.events import Access
from simt.machine.lanes import Lanes
from simt.machine.memory import Buffer

SMALLEST_LIMIT = 1 << 21  # Accesses that a log may hold before it is cut down to what still matters.
_ENTRY_COST = 64  # What logging one instruction weighs, in lanes.
_ALIKE_DISCOUNT = 8
_ACCESSES_PER_BYTE = 4  # Up to here, the log of a large buffer is smaller than the table that would replace it.
_MOST_LOOSE, _MOST_LOOSE_IN_ROWS = 12, 72  # Accesses.
_WORTH_A_SERIES = 2048  # Lanes of a rectangle that may never come again.
_FEW_FOR_ROUNDS = 256  # Accesses.
_BATCH_ROWS = 1 << 19
_MOST_BATCHES = 32  # Each one is a pass over the whole log.

Stacks = dict[Series, Stack]


def is_for_one_block(instruction: Instruction) -> bool:
    return isinstance(instruction, Atomic) and not instruction.device_wide


class History:
    def __init__(self, buffer: Buffer, number: int, analysis: Analysis) -> None:
        self.buffer, self.number, self._analysis = buffer, number, analysis
        self.grain = 8  # The bytes of a cell.
        self.sites: dict[Indexed, int] = {}
        self._loose: list[loose.Entry] = []
        self._straddles = False  # Whether a barrier of some blocks has left others' accesses open.
        self._reset()

    def forget(self) -> None:
        self._loose, self._straddles = [], False
        if not self._most_loose:
            self._reset()

    def _reset(self) -> None:
        self._most_loose = _MOST_LOOSE_IN_ROWS if self.buffer.rows > 1 else _MOST_LOOSE  # 0 once there are series.
        self._series: dict[tuple[object, ...], Series] = {}
        self._kinds: set[int] = set()
        self._kept: Table | None = None
        self._kept_at, self._is_open = 0, FALSE  # When that was cut down, and its rows that no barrier had closed.
        self._room = max(SMALLEST_LIMIT, _ACCESSES_PER_BYTE * self.buffer.bytes.size)

    def keep_only(self, batches: list[Table], clocks: Iterable[Clock]) -> None:
        """The clocks are the latest of the batches that still run."""
        latest = max(series.times[-1] for series in self._series.values())
        self._reset()
        table, self._most_loose, self._kept_at = Table.joined(batches), 0, latest
        self._is_open = np.logical_or.reduce([each.leaves_open(table.thread, table.time) for each in clocks])
        self._kept, self._kinds = table, set(np.unique(table.kind).tolist())
        self._kept.clock[:] = -1
        self._room = max(self._room, 2 * len(table))

    def add(self, access: Access, clock: Clock, since: int) -> bool:
        """Returns whether the log is now full. The access may be taken for a repeat of one after the time `since`."""
        if access.lanes.count > MAX_BLOCK_THREADS:
            access = loose.lightened(access, self._analysis)
        if self._most_loose:
            if len(self._loose) < self._most_loose and access.position.size <= WORTH_KEEPING:
                self._loose.append((access, clock, since))
                return False
            self._sort_into_series()
        lanes, form, weight = access.lanes, None, access.lanes.count
        if not lanes.is_flat and (self.buffer.rows > 1 or weight >= _WORTH_A_SERIES or lanes.is_kept):
            form = lanes, access.position.shape
            if self.buffer.rows > 1 and access.position.ndim < 2:  # One block may stand for all.
                weight //= _ALIKE_DISCOUNT
        series = self._series.get(key := (access.instruction, access.batch, form, access.run is None))
        if series is None:
            kind = KINDS[self._analysis.acts_as[access.instruction]]
            series = self._series[key] = Series(access, kind, self._sieved_as(kind), is_flat=form is None)
            self._kinds.add(STORE if self._splits_by_block(access.instruction) else kind)
        elif series.lanes[-1] is lanes and series.times[-1] > since and series.absorbs(access, clock):
            return False
        series.lanes.append(lanes)
        series.positions.append(access.run or access.position)
        series.times.append(access.time)
        series.clocks.append(clock)
        if series.kind == STORE:
            series.values.append(access.values)  # type: ignore[arg-type]
        self._room -= weight + _ENTRY_COST
        return self._room < 0

    def is_all_of(self, passing: Lanes) -> bool:
        """Whether it has only accesses of the blocks that have these lanes."""
        if not self._straddles:
            logged = chain((each[0].lanes for each in self._loose), *(each.lanes for each in self._series.values()))
            self._straddles = self._kept is not None or not _lie_in_blocks_of(passing, logged)
        return not self._straddles

    def _sort_into_series(self) -> None:
        entries, self._loose, self._most_loose = self._loose, [], 0
        for entry in entries:
            self.add(*entry)

    def _sieved_as(self, kind: int) -> int:
        """Not all atomics get along if some are in a block's scope."""
        return STORE if kind != READ and self._analysis.has_block_atomics else kind

    def _splits_by_block(self, instruction: Indexed) -> bool:
        """Atomics in a block's scope conflict with other blocks' atomics, as stores of different values do."""
        return self.buffer.space is Space.GLOBAL and is_for_one_block(instruction)

    @property
    def is_nearly_full(self) -> bool:
        return self._room < SMALLEST_LIMIT // 4

    def thins_out(self) -> bool:
        """At a barrier. If threads only came back to their own runs of cells, that may make room enough."""
        if self._kept is None and self._in_separate_runs():
            for series in self._series.values():
                self._room += sum(lanes.count for lanes in series.lanes)
                series.thin_out()
                self._room -= sum(lanes.count for lanes in series.lanes)
        return not self.is_nearly_full

    def may_conflict(self) -> bool:
        if self._most_loose and (not self._loose or loose.are_apart(self._loose, self._analysis)):
            return False
        self._sort_into_series()
        if not self._series or (len(self._kinds) == 1 and max(self._kinds) < STORE):
            return False
        return self._kept is not None or not (self._in_separate_runs() or self._in_own_cells())

    def _in_own_cells(self) -> bool:
        """Whether the same lanes came back to the very same cells every time, and no two share one."""
        first = next(iter(self._series.values()))
        lanes, position = first.lanes[0], first.positions[0]
        for series in self._series.values():
            if (
                series.first_thread != first.first_thread
                or not series.unit == series.instruction.dtype.itemsize == first.unit
            ):
                return False
            if not (all(map(is_, series.lanes, repeat(lanes))) and all(map(is_, series.positions, repeat(position)))):
                return False
        return self.buffer.rows == 1 and not isinstance(position, range) and loose.is_rising(position, lanes, False)

    def _in_separate_runs(self) -> bool:
        """Whether all accesses were to consecutive cells, which overlap only if the same threads came back to them."""
        stretches = set()
        for series in self._series.values():
            unit = series.unit
            if not isinstance(series.positions[0], range) or unit != series.instruction.dtype.itemsize:
                return False
            for run, lanes in zip(series.positions, series.lanes, strict=True):
                stretches.add((run.start * unit, run.stop * unit, id(lanes), series.first_thread))
        return all(one[1] <= other[0] for one, other in pairwise(sorted(stretches)))

    def one_block_for_all(self) -> Stacks | None:
        """One block's accesses, if it can stand for all because a thread's cells do not depend on its block.

        That block is taken to make every access that any block made, so if it is clean, all are.
        """
        if self.buffer.rows == 1 or self._kept is not None:
            return None
        stacks: dict[tuple[Indexed, int], Stacks] = defaultdict(dict)
        if not order_all_blocks_alike(set[Clock]().union(*(series.clocks for series in self._series.values()))):
            return None
        for series in self._series.values():
            if (found := series.stack_of_one_block()) is None:
                return None
            stacks[series.instruction, series.unit][series] = found
        return dict(map(as_one, stacks.values()))

    def tables(
        self, everything: bool = False, barrier: Clock | None = None, one_block: Stacks | None = None
    ) -> Iterator[tuple[Table, list[Clock]]]:
        """The accesses to contested cells, or to all. With `one_block`, that block's, taking values to differ.

        Given the clock after a `barrier`, a few of the accesses that lie behind it can stand for the rest.
        Examining a table takes far more memory than its log did, so a long log comes in batches of whole cells.
        """
        self._settle_grain()
        kept, size = self._kept, self.buffer.size // self.grain * (1 if one_block else self.buffer.rows) + 1
        sieved = one_block or dict.fromkeys(_without_updated_reads([*self._series.values()]))
        pieces_of = {series: self._pieces(series, stack) for series, stack in sieved.items()}
        sieved_pieces = [*chain(*pieces_of.values())]
        wanted = TRUE if everything else self._contested(sieved_pieces, size, bool(one_block))
        if wanted is None or (not everything and kept is None and stints.are_apart(sieved_pieces, size)):
            return
        everyone = one_block or self._series.values()
        pieces = [piece for series in everyone for piece in pieces_of.get(series) or self._pieces(series, None)]
        telling = self._telling(pieces, size, barrier) if everything else None
        counts = map(np.count_nonzero, telling) if telling else (piece.cells.size for piece in pieces)
        accesses = int(sum(counts)) + len(kept or ())
        batches = np.arange(1, min(accesses // _BATCH_ROWS + 1, _MOST_BATCHES) + 1, dtype=np.uint8)
        is_one = batches.size == 1 and wanted.ndim
        batch_of_cell = wanted.view(np.uint8) if is_one else batches.repeat(-(-size // batches.size))[:size] * wanted
        labels = [batch_of_cell.take(piece.cells).reshape(-1) for piece in pieces]
        for label, marks in zip(labels, telling or (), strict=False):
            label *= marks
        kept_labels = batch_of_cell[:0] if kept is None else batch_of_cell.take(kept.cell)
        for batch in batches:
            clocks: dict[Clock, int] = {}
            parts = [
                self._rows(piece, chosen, clocks, bool(one_block))
                for piece, label in zip(pieces, labels, strict=True)
                if (chosen := (label == batch).nonzero()[0]).size
            ]
            if kept is not None and (chosen := (kept_labels == batch).nonzero()[0]).size:
                parts.append(kept[chosen])
            if parts:
                yield Table.sorted_from(parts), list(clocks)

    def _settle_grain(self) -> None:
        grain = self.grain
        for series in self._series.values():
            grain = gcd(grain, series.unit, series.instruction.dtype.itemsize)
        if self._kept is not None and grain != self.grain:
            parts = self.grain // grain
            kept = self._kept = self._kept[np.arange(len(self._kept)).repeat(parts)]
            self._is_open = self._is_open.repeat(parts)
            part = np.arange(len(kept)) % parts
            kept.cell = kept.cell * parts + part
            kept.value = kept.value >> (part * grain * 8).astype(np.uint64) & np.uint64((1 << grain * 8) - 1)
        self.grain = grain

    def _pieces(self, series: Series, of_one_block: Stack | None) -> list[Piece]:
        stack = of_one_block or series.stack()
        threads, cells = stack.threads, stack.positions
        if series.unit != self.grain:
            cells = cells * (series.unit // self.grain)
        if self.buffer.rows > 1 and not of_one_block:
            block = series.lanes[0].block if threads.ndim == 2 else threads // series.lanes[0].width
            cells = cells + block * (self.buffer.size // self.grain)
        if cells.shape[-threads.ndim :] != threads.shape:
            cells = np.broadcast_to(cells, (len(cells), *threads.shape))
        parts = range(series.instruction.dtype.itemsize // self.grain)
        return [Piece(series, stack, part, cells + part if part else cells) for part in parts]

    def _contested(self, pieces: list[Piece], size: int, one_block: bool) -> np.ndarray | None:
        """Marks each cell that one thread changed and another touched, unless a barrier of their block parts them."""
        clocks = set[Clock]().union(*(piece.series.clocks for piece in pieces))
        # What is handed between blocks needs a table anyway, and in a short one a few more cells cost nothing.
        is_handed_over = self._analysis.has_fences and self.buffer.space is Space.GLOBAL
        if is_handed_over and self._kept is None and sum(piece.cells.size for piece in pieces) < _FEW_FOR_ROUNDS:
            return sieve.contested([self._visits(pieces, 1)], size)
        barriers = {(each.first_block, id(each.block)) for each in clocks}
        if one_block or (len(barriers) == len(dict(barriers)) and self._kept is None):
            return sieve.contested([self._visits(pieces, 1)], size)
        if epochs.are_out_of_step(began := epochs.beginnings(pieces)):
            marks = sieve.contested([self._visits(pieces, 1)], size)
            if marks is None or any(each.warp is not ZERO for each in clocks):  # Rounds know nothing of syncwarps.
                return marks
        rounds, layers = epochs.rounds(pieces, began, size, self._kept_at)
        rounds[0] += self._kept_visits(1, self._is_open)
        return sieve.contested([*rounds, self._visits(pieces, pieces[0].series.lanes[0].width)], size, layers)

    def _visits(self, pieces: list[Piece], party: int) -> list[Visit]:
        """Stamped by thread, or with a `party` as large as a block, by block."""
        visits = []
        for series, stack, _, cells in pieces:
            numbers = stack.threads if party == 1 else stack.threads // party
            visits.append(Visit(cells, sieve.stamps(numbers, series.first_thread // party), series.sieved_as))
        return visits + self._kept_visits(party, TRUE)

    def _kept_visits(self, party: int, chosen: np.ndarray) -> list[Visit]:
        if (kept := self._kept) is None:
            return []
        kinds = ((self._sieved_as(kind), chosen & (kept.kind == kind)) for kind in self._kinds)
        return [Visit(kept.cell[rows], sieve.stamps(kept.thread[rows] // party), kind) for kind, rows in kinds]

    def _telling(self, pieces: list[Piece], size: int, barrier: Clock | None) -> list[np.ndarray] | None:
        """Marks enough of each piece's accesses to stand for all. None if all are needed."""
        contested = self._contested(pieces, size, False)
        marks = [FALSE if contested is None else contested.take(piece.cells).reshape(-1) for piece in pieces]
        if all(map(all_of, marks)):
            return None
        if barrier:
            chosen = stand_ins.behind_barrier(pieces, size, self.grain, barrier)
        else:
            chosen = stand_ins.at_any_time(
                pieces, size, self.grain, self._analysis.has_fences or self._analysis.has_gates
            )
        return [*map(or_, marks, chosen)]

    def _rows(self, piece: Piece, chosen: np.ndarray, clocks: dict[Clock, int], one_block: bool) -> Table:
        series, cells = piece.series, piece.cells.reshape(-1)
        ends = chosen.searchsorted(np.cumsum([0, *piece.stack.counts]))
        of_turn, threads = ends[1:] - ends[:-1], piece.stack.threads.reshape(-1)  # How many are chosen.
        threads = threads.take(chosen if threads.size == cells.size else chosen % threads.size) + series.first_thread
        kind, value = np.full(chosen.size, series.kind, np.int8), np.zeros(chosen.size, np.uint64)
        if series.kind == STORE and one_block:
            kind[:] = MIXED_STORES
        elif series.kind == STORE:
            stored, mixed = series.stored()
            value[:] = stored[chosen].view(f"u{self.grain}").reshape(chosen.size, -1)[:, piece.part]
            kind[mixed[chosen]] = MIXED_STORES
        elif self._splits_by_block(series.instruction):
            value[:] = threads // series.lanes[0].width + 1
        for clock in dict.fromkeys(series.clocks):
            clocks.setdefault(clock, len(clocks))
        return Table(
            cell=cells.take(chosen),
            time=np.array(series.times, np.int64).repeat(of_turn),
            thread=threads,
            kind=kind,
            value=value,
            site=np.full(chosen.size, self.sites.setdefault(series.instruction, len(self.sites)), np.int32),
            clock=np.array([*map(clocks.__getitem__, series.clocks)], np.int32).repeat(of_turn),
        )


def _without_updated_reads(everyone: list[Series]) -> list[Series]:
    """Leaves out the loads of `a[i] += x`. Whatever cell they contest, its stores do."""
    stores = {id(series.positions[0]): series for series in everyone if series.kind == STORE}
    return [
        series
        for series in everyone
        if not (series.kind == READ and (store := stores.get(id(series.positions[0]))) and store.follows(series))
    ]


def _lie_in_blocks_of(passing: Lanes, sets: Iterable[Lanes]) -> bool:
    if not (others := {each for each in sets if passing not in (each, each.parent and each.parent())}):
        return True
    passes = np.zeros(passing.height, np.bool_)
    passes[passing.block] = True
    return all(all_of(passes[each.block]) for each in others)
