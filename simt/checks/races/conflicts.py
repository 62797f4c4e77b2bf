"""Finds unordered conflicting accesses in a table of them.

Sorted by time, the accesses to a cell fall into runs that do not conflict among themselves: reads, atomics, or
stores of one value. Order is transitive, so the cell is free of races exactly if every access of each run is
ordered before every access of the next.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from simt.ir.instructions import Atomic, Load, Store
from simt.ir.patterns import any_of
from simt.ir.sorting import sorted_with_order
from simt.limits import WARP_SIZE

READ, ATOMIC, STORE, MIXED_STORES = range(4)  # The last: one thread's stores of several values, as one entry.
KINDS = {Load: READ, Atomic: ATOMIC, Store: STORE}
_PAIRS_AT_ONCE = 1 << 20

# Given rows of the table in pairs, whether the first of each is ordered before the second.
Ordered = Callable[[np.ndarray, np.ndarray], np.ndarray]


@dataclass
class Table:
    cell: np.ndarray
    time: np.ndarray
    thread: np.ndarray  # Numbered in the grid.
    kind: np.ndarray
    value: np.ndarray
    site: np.ndarray
    clock: np.ndarray

    def __len__(self) -> int:
        return self.cell.size

    def __getitem__(self, rows: np.ndarray) -> "Table":
        rows = rows.nonzero()[0] if rows.dtype == np.bool_ else rows
        return Table(*[column.take(rows, mode="wrap") for column in vars(self).values()])

    @staticmethod
    def joined(tables: list["Table"]) -> "Table":
        columns = zip(*(vars(each).values() for each in tables), strict=True)
        return tables[0] if len(tables) == 1 else Table(*map(np.concatenate, columns))

    @staticmethod
    def sorted_from(tables: list["Table"]) -> "Table":
        table = Table.joined(tables)
        age = table.time - table.time.min()
        return table[sorted_with_order(table.cell * (age.max() + 1) + age)[1]]


class Runs:
    """`width` is the size of a block. `handoffs` says whether hand-offs or gates may order threads."""

    def __init__(self, table: Table, width: int, handoffs: bool) -> None:
        self.table, self._width, self._handoffs = table, width, handoffs
        new_cell = changes(table.cell)
        self._starts_run = new_cell | changes(table.kind) | changes(table.value) | (table.kind == MIXED_STORES)
        self._first = self._starts_run.nonzero()[0]
        self._last = ended_by(self._first[1:], len(table)) - 1
        self._run = self._starts_run.cumsum(dtype=np.int64) - 1
        self._follows = ~new_cell[self._first]  # Whether each run comes after another on its cell.

    def races(self, ordered: Ordered) -> tuple[np.ndarray, np.ndarray]:
        """Pairs of rows that race; at least one for any two runs that do."""
        run, first, last = self._run, self._first, self._last
        later = self._follows[run].nonzero()[0]
        earlier = (ended_by(self._follows[1:], False)[run] & ~ended_by(self._starts_run[1:], True)).nonzero()[0]
        # Each row against the nearest of the neighbouring run. Those are all the pairs, unless both runs are long.
        a = np.concatenate([last[run[later] - 1], earlier])
        b = np.concatenate([later, first[run[earlier] + 1]])
        racing = ~ordered(a, b)
        found = [(a[racing], b[racing])]
        long = last > first
        undecided = self._follows & long & np.append(False, long[:-1])
        undecided[run[b[racing]]] = False
        if undecided.any():
            found += self._races_of_long_runs(undecided.nonzero()[0], ordered)
        return np.concatenate([a for a, _ in found]), np.concatenate([b for _, b in found])

    def _races_of_long_runs(self, runs: np.ndarray, ordered: Ordered) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        first, last = self._first, self._last
        rows = np.isin(self._run, runs).nonzero()[0]
        candidates = (np.isin(self._run, runs - 1) & self._dominant()).nonzero()[0]
        starts = candidates.searchsorted(first[self._run[rows] - 1])
        counts = candidates.searchsorted(last[self._run[rows] - 1], "right") - starts
        for part in np.split(np.arange(rows.size), np.flatnonzero(np.diff(counts.cumsum() // _PAIRS_AT_ONCE)) + 1):
            ends = counts[part].cumsum()
            a = candidates[np.arange(ends[-1]) + (starts[part] - ends + counts[part]).repeat(counts[part])]
            b = rows[part].repeat(counts[part])
            racing = ~ordered(a, b)
            yield a[racing], b[racing]

    def outermost(self) -> tuple[np.ndarray, np.ndarray]:
        """Pairs a cell's first access with the next thread's, and its last with the one before's, if they clash."""
        table, new_cell = self.table, changes(self.table.cell)
        starts = (new_cell | changes(table.thread)).nonzero()[0]
        lasts, opens = ended_by(starts[1:], len(table)) - 1, ended_by(new_cell[starts], True)
        seconds = (opens[:-2] & ~opens[1:-1]).nonzero()[0] + 1
        closing = (~opens[:-1] & opens[1:]).nonzero()[0]
        a, b = np.append(starts[seconds - 1], lasts[closing - 1]), np.append(lasts[seconds], lasts[closing])
        clashes = (table.kind[a] != table.kind[b]) | (table.kind[a] >= STORE)
        return a[clashes], b[clashes]

    def same_value_stores(self, ordered: Ordered) -> tuple[np.ndarray, np.ndarray]:
        b = (~self._starts_run & (self.table.kind == STORE)).nonzero()[0]
        b = b[~ordered(b - 1, b)] if b.size else b
        return b - 1, b

    def has_stores_in_a_row(self) -> bool:
        stores, cell = self.table.kind >= STORE, self.table.cell
        return any_of(stores[1:] & stores[:-1] & (cell[1:] == cell[:-1]))

    def _dominant(self) -> np.ndarray:
        """Marks enough rows of each run that whatever is ordered after them is ordered after the whole run.

        Without hand-offs those are each thread's latest in the latest warp, the latest in another warp of that
        block, and the latest in another block. With hand-offs, any thread may be the one left out.
        """
        thread, run, width = self.table.thread, self._run, self._width
        if self._handoffs:
            return _last_of_each(run << 32 | thread)
        block, warp = thread // width, thread - thread % width % WARP_SIZE
        latest = self._last[run]
        near = np.where(block == block[latest], WARP_SIZE, WARP_SIZE + 1)
        return _last_of_each(run * (WARP_SIZE + 2) + np.where(warp == warp[latest], thread - warp, near))

    def still_relevant(self) -> np.ndarray:
        """Marks the dominant rows of each cell's last two runs: a future access extends the last or follows it."""
        followed = ended_by(self._follows[1:], False)
        return ~(followed & ended_by(followed[1:], False))[self._run] & self._dominant()


def ended_by(column: np.ndarray, last: int) -> np.ndarray:
    """`np.append`, at a third of its fixed cost."""
    longer = np.empty(column.size + 1, column.dtype)
    longer[:-1], longer[-1] = column, last
    return longer


def changes(column: np.ndarray) -> np.ndarray:
    """Flags each entry that differs from the one before it, and the first."""
    flags = np.empty(column.size, np.bool_)
    flags[:1] = True
    np.not_equal(column[1:], column[:-1], out=flags[1:])
    return flags


def _last_of_each(keys: np.ndarray) -> np.ndarray:
    keys, order = sorted_with_order(keys)
    marks = np.zeros(keys.size, np.bool_)
    marks[order[ended_by(changes(keys)[1:], True)]] = True
    return marks
