"""Finds the few cells whose accesses need a closer look, by stamping each cell with who changed it."""

from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from simt.limits import MAX_BLOCK_THREADS
from simt.machine.lanes import Lanes, any_of

_THREAD_STAMPS = np.arange(1, MAX_BLOCK_THREADS + 1, dtype=np.int16)


class Visit(NamedTuple):
    """Accesses to cells, with a stamp for whoever made each. No stamp is 0, which marks a cell that nobody changed."""

    cells: np.ndarray
    stamps: np.ndarray
    only_reads: bool


def stamps(numbers: np.ndarray, first: int = 0) -> np.ndarray:
    return np.add(numbers, first + 1, dtype=np.uint32, casting="unsafe")


def contested(rounds: Sequence[Sequence[Visit]], size: int) -> np.ndarray | None:
    """Marks each cell that, within any one round, one party changed and another touched. None if there is none."""
    owner, marks = np.zeros(size, np.uint32), None
    for visits in rounds:
        changes = [visit for visit in visits if not visit.only_reads]
        for cells, who, _ in changes:
            owner[cells] = who
        for cells, who, only_reads in visits if changes else ():
            found = owner.take(cells)
            others = found != who
            if only_reads:
                others &= found != 0
            if any_of(others):
                marks = np.zeros(size, np.bool_) if marks is None else marks
                marks[cells[others]] = True
        for cells, _, _ in changes if visits is not rounds[-1] else ():
            owner[cells] = 0
    return marks


def is_uncontested_in_any_block(visits: Collection[tuple[np.ndarray, Lanes, bool]], size: int) -> bool:
    """Lays all blocks over each other. A visit is cells of shared memory, its lanes, and whether they only read."""
    owner = np.zeros(size, np.int16)
    stamped = [(*_stamped(cells, lanes), only_reads) for cells, lanes, only_reads in visits]
    for cells, who, only_reads in stamped:
        if not only_reads:
            owner[cells] = who
    for cells, who, only_reads in stamped:
        found = owner.take(cells)
        others = found != who
        if any_of(np.logical_and(others, found) if only_reads else others):
            return False
    return True


def _stamped(cells: np.ndarray, lanes: Lanes) -> tuple[np.ndarray, np.ndarray]:
    who = _THREAD_STAMPS.take(lanes.thread)
    return cells if cells.shape[-1:] == who.shape else np.broadcast_to(cells, (*cells.shape[:-1], who.size)), who


def representatives(parts: Iterable[tuple[np.ndarray, np.ndarray]], size: int) -> list[np.ndarray]:
    """Given flat cells and a key for each access, marks for each cell one access, and one with another key if any."""
    parts = list(parts)
    starts = np.cumsum([0, *(cells.size for cells, _ in parts)])
    one, other, key_of_one = np.full(size, -1), np.full(size, -1), np.zeros(size, parts[0][1].dtype)
    for start, (cells, keys) in zip(starts, parts, strict=False):
        one[cells], key_of_one[cells] = np.arange(start, start + cells.size), keys
    for start, (cells, keys) in zip(starts, parts, strict=False):
        rows = (key_of_one.take(cells) != keys).nonzero()[0]
        other[cells[rows]] = rows + start
    marks = np.zeros(starts[-1] + 1, np.bool_)
    marks[one] = marks[other] = True
    return np.split(marks[:-1], starts[1:-1])
