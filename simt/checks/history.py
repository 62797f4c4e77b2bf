"""The log of accesses to one buffer, and the sieve that spares most of them a closer look.

Logging an access only keeps its arrays. When the log is examined, a cell matters only if it was written and more than
one thread touched it, which in a correct kernel is rare. Those cells' accesses become a table for `conflicts`.
"""

from collections.abc import Iterator
from itertools import pairwise
from math import gcd
from typing import NamedTuple

import numpy as np

from simt.checks.conflicts import MIXED_STORES, READ, STORE, Table
from simt.checks.ordering import Clock
from simt.ir.instructions import Indexed
from simt.ir.operation import LaneValues
from simt.machine.access import Access
from simt.machine.lanes import Lanes, any_of, differ
from simt.machine.memory import Buffer

SMALLEST_LIMIT = 1 << 21  # Accesses that a log may hold before it is cut down to what still matters.
_ENTRY_COST = 64  # What logging one instruction weighs, in lanes.


class _Series:
    """The runs of one instruction by one set of lanes, so that a loop's accesses are examined as one array."""

    __slots__ = ("clocks", "first_thread", "instruction", "kind", "lanes", "mixed", "positions", "times", "values")

    def __init__(self, access: Access, kind: int) -> None:
        self.instruction, self.lanes, self.kind = access.instruction, access.lanes, kind
        self.first_thread = access.wave.first_block * access.lanes.width
        self.positions: list[LaneValues] = []
        self.values: list[LaneValues] = []
        self.times: list[int] = []
        self.clocks: list[Clock] = []
        self.mixed: dict[int, LaneValues] = {}

    def add(self, access: Access, clock: Clock) -> bool:
        """Unless it repeats the last access with no synchronisation between, which changes no verdict."""
        position = access.run or access.position
        if self.clocks and self.clocks[-1] is clock and _same(self.positions[-1], position):
            if self.kind == STORE:
                last = len(self.values) - 1
                self.mixed[last] = self.mixed.get(last, np.False_) | differ(self.values[last], access.values)
            return False
        self.positions.append(position)
        self.times.append(access.time)
        self.clocks.append(clock)
        if self.kind == STORE:
            self.values.append(access.values)
        return True

    def stacked(self) -> np.ndarray:
        """All the positions, with time along the first axis."""
        arrays = self.positions
        if isinstance(arrays[0], range):
            arrays = [np.arange(run.start, run.stop).reshape(self.lanes.shape) for run in arrays]
        return arrays[0][None] if len(arrays) == 1 else np.array(arrays)

    def by_thread(self) -> tuple[np.ndarray, np.ndarray] | None:
        """The threads that took part in any block and their positions, if those are the same in every block."""
        positions, lanes = self.stacked(), self.lanes
        if len(lanes.shape) == 2:
            return (lanes.thread, positions) if positions.ndim < 3 else None
        if positions.ndim == 1:
            return np.unique(lanes.thread), positions
        table = np.full((len(positions), lanes.width), -1)
        for row, position in zip(table, positions, strict=True):
            row[lanes.thread] = position
            if any_of(row.take(lanes.thread) != position):
                return None
        threads = (table[0] >= 0).nonzero()[0]
        return threads, table[:, threads]


def _same(a: LaneValues, b: LaneValues) -> bool:
    if isinstance(a, range):
        return a == b
    return a is b or (a.item(-1) == b.item(-1) and not any_of(a != b))


class _Piece(NamedTuple):
    """A series as arrays, with time along the first axis. An access wider than a cell has a piece for each `part`."""

    series: _Series
    part: int
    cells: np.ndarray
    threads: np.ndarray


class History:
    def __init__(self, buffer: Buffer, number: int) -> None:
        self.buffer, self.number = buffer, number
        self.grain = 8  # The bytes of a cell.
        self.sites: dict[Indexed, int] = {}
        self.forget()

    def forget(self) -> None:
        self._series: dict[tuple[Indexed, Lanes, int, tuple[int, ...] | None], _Series] = {}
        self._one_block: list[tuple[_Series, np.ndarray, np.ndarray]] = []
        self._kinds: set[int] = set()
        self._kept: Table | None = None
        self._room = max(SMALLEST_LIMIT, self.buffer.bytes.size)

    def keep_only(self, table: Table) -> None:
        self.forget()
        self._kept, self._kinds = table, set(np.unique(table.kind).tolist())
        self._kept.clock[:] = -1
        self._room = max(self._room, 2 * len(table))

    def add(self, access: Access, kind: int, clock: Clock) -> bool:
        """Returns whether the log is now full."""
        key = (access.instruction, access.lanes, clock.first_block, None if access.run else access.position.shape)
        series = self._series.get(key)
        if series is None:
            series = self._series[key] = _Series(access, kind)
            self._kinds.add(kind)
        if series.add(access, clock):
            self._room -= access.lanes.count + _ENTRY_COST
        return self._room < 0

    @property
    def may_conflict(self) -> bool:
        if not self._series or (len(self._kinds) == 1 and max(self._kinds) < STORE):
            return False
        return self._kept is not None or not self._in_separate_runs()

    def _in_separate_runs(self) -> bool:
        """Whether all accesses were to consecutive cells, which overlap only if the same threads came back to them."""
        stretches = set()
        for series in self._series.values():
            unit = series.instruction.unit
            if not isinstance(series.positions[0], range) or unit != series.instruction.dtype.itemsize:
                return False
            owners = id(series.lanes), series.first_thread
            stretches.update((run.start * unit, run.stop * unit, owners) for run in series.positions)
        return all(one[1] <= other[0] for one, other in pairwise(sorted(stretches)))

    @property
    def same_in_all_blocks(self) -> bool:
        """Whether one block can stand for all, because a thread's cells in shared memory do not depend on its block.

        That block is taken to make every access that any block made, so if it is clean, all are.
        """
        if self.buffer.rows == 1 or self._kept is not None:
            return False
        self._one_block = []
        for series in self._series.values():
            found = series.by_thread() if all(clock.same_in_all_blocks for clock in series.clocks) else None
            if found is None:
                return False
            self._one_block.append((series, *found))
        return True

    def table(self, everything: bool = False, one_block: bool = False) -> tuple[Table | None, list[Clock]]:
        """The accesses to contested cells, or to all. With `one_block`, that block's, taking values to differ."""
        self._settle_grain()
        pieces = list(self._pieces(one_block))
        size = self.buffer.size // self.grain * (1 if one_block else self.buffer.rows)
        contested = None if everything else self._contested(pieces, size + 1)
        if contested is None and not everything:
            return None, []
        clocks: dict[Clock, int] = {}
        tables = [self._rows(piece, contested, clocks, one_block) for piece in pieces]
        if self._kept is not None:
            tables.append(self._kept if contested is None else self._kept[contested[self._kept.cell]])
        return Table.sorted_from(tables), list(clocks)

    def _settle_grain(self) -> None:
        grain = self.grain
        for series in self._series.values():
            grain = gcd(grain, series.instruction.unit, series.instruction.dtype.itemsize)
        if self._kept is not None and grain != self.grain:
            parts = self.grain // grain
            kept = self._kept = self._kept[np.arange(len(self._kept)).repeat(parts)]
            part = np.arange(len(kept)) % parts
            kept.cell = kept.cell * parts + part
            kept.value = kept.value >> (part * grain * 8).astype(np.uint64) & np.uint64((1 << grain * 8) - 1)
        self.grain = grain

    def _pieces(self, one_block: bool) -> Iterator[_Piece]:
        whole = ((each, each.lanes.ids.reshape(each.lanes.shape), each.stacked()) for each in self._series.values())
        for series, threads, cells in self._one_block if one_block else whole:
            instruction, lanes = series.instruction, series.lanes
            if cells.ndim <= threads.ndim:
                cells = cells.reshape(len(cells), *[1] * (threads.ndim + 1 - cells.ndim), *cells.shape[1:])
            if instruction.unit != self.grain:
                cells = cells * (instruction.unit // self.grain)
            if self.buffer.rows > 1 and not one_block:
                cells = cells + lanes.block * (self.buffer.size // self.grain)
            if cells.shape[1:] != threads.shape:
                cells = np.broadcast_to(cells, (len(cells), *threads.shape))
            for part in range(instruction.dtype.itemsize // self.grain):
                yield _Piece(series, part, cells + part if part else cells, threads)

    def _contested(self, pieces: list[_Piece], size: int) -> np.ndarray | None:
        """Marks each cell that one thread changed and another touched."""
        visits = [
            (piece.cells, _tags(piece.threads, piece.series.first_thread), piece.series.kind == READ)
            for piece in pieces
        ]
        if (kept := self._kept) is not None:
            reads = kept.kind == READ
            visits += [(kept.cell[rows], _tags(kept.thread[rows], 0), rows is reads) for rows in (reads, ~reads)]
        owner, contested = np.zeros(size, np.uint32), None
        for cells, tags, only_reads in visits:
            if not only_reads:
                owner[cells] = tags
        for cells, tags, only_reads in visits:
            found = owner.take(cells)
            others = found != tags
            if only_reads:
                others &= found != 0
            if any_of(others):
                contested = np.zeros(size, np.bool_) if contested is None else contested
                contested[cells[others]] = True
        return contested

    def _rows(self, piece: _Piece, contested: np.ndarray | None, clocks: dict[Clock, int], one_block: bool) -> Table:
        series, cells = piece.series, piece.cells.reshape(-1)
        chosen = np.arange(cells.size) if contested is None else contested[cells].nonzero()[0]
        turn, lane = np.divmod(chosen, piece.threads.size)
        kind, value = np.full(chosen.size, series.kind, np.int8), np.zeros(chosen.size, np.uint64)
        if series.kind == STORE and one_block:
            kind[:] = MIXED_STORES
        elif series.kind == STORE and chosen.size:
            stored = np.concatenate([series.lanes.flat(values) for values in series.values])[chosen]
            value[:] = stored.view(f"u{self.grain}").reshape(chosen.size, -1)[:, piece.part]
            for mixed_turn, mixed in series.mixed.items():
                rows = np.arange(*turn.searchsorted([mixed_turn, mixed_turn + 1]))
                kind[rows[series.lanes.flat(mixed)[lane[rows]]]] = MIXED_STORES
        return Table(
            cell=cells[chosen],
            time=np.array(series.times)[turn],
            thread=piece.threads.reshape(-1)[lane] + series.first_thread,
            kind=kind,
            value=value,
            site=np.full(chosen.size, self.sites.setdefault(series.instruction, len(self.sites)), np.int32),
            clock=np.array([clocks.setdefault(clock, len(clocks)) for clock in series.clocks], np.int32)[turn],
        )


def _tags(threads: np.ndarray, first: int) -> np.ndarray:
    """Each thread's number in the grid, plus one, since 0 marks a cell that nobody changed."""
    return np.add(threads, first + 1, dtype=np.uint32, casting="unsafe")
