"""Finds the few cells whose accesses need a closer look, by stamping each cell with who changed it."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

import numpy as np

from simt.checks.races.conflicts import STORE
from simt.ir.patterns import any_of
from simt.ir.values import WORTH_KEEPING
from simt.machine.lanes import Lanes

_SEVERAL = np.iinfo(np.uint32).max  # In place of one stamp.
_LARGE, _SPARSE = 1 << 16, 16  # Cells, and cells for each access.


class Visit(NamedTuple):
    """Accesses to cells, with a stamp for whoever made each. No stamp is 0, which marks a cell that nobody changed."""

    cells: np.ndarray
    stamps: np.ndarray
    kind: int


def stamps(numbers: np.ndarray, first: int = 0) -> np.ndarray:
    stamped = numbers.astype(np.uint32)
    stamped += np.uint32((first + 1) % 2**32)
    return stamped


@lru_cache(maxsize=64)
def _stamps_of(lanes: Lanes, in_any_block: bool) -> np.ndarray:
    return stamps(lanes.thread if in_any_block else lanes.ids.reshape(lanes.shape))


def visit(cells: np.ndarray, lanes: Lanes, in_any_block: bool, kind: int) -> Visit:
    """One access. Its lanes are known by their numbers in the batch, or else in their blocks."""
    who = (
        _stamps_of(lanes, in_any_block) if lanes.count <= WORTH_KEEPING else _stamps_of.__wrapped__(lanes, in_any_block)
    )
    if cells.shape[-who.ndim :] != who.shape:
        cells = cells + np.zeros(who.shape, cells.dtype)
    return Visit(cells, who, kind)


def contested(rounds: Sequence[Sequence[Visit]], size: int, layers: int = 1) -> np.ndarray | None:
    """Marks each cell that, within any one round, one party changed and another touched. None if there is none.

    Atomics get along with each other. Visits may be to several `layers` of `size` cells, which share their marks.
    A cell that had no visit has any mark.
    """
    owner, marks = _cleared(rounds, size * layers, np.uint32), None
    for visits in rounds:
        for cells in _clashing(visits, owner, is_last=visits is rounds[-1]):
            if marks is None:
                marks = _cleared(rounds, size, np.bool_) if layers == 1 else np.zeros(size, np.bool_)
            marks[cells if layers == 1 else cells % size] = True
    return marks


def _clashing(visits: Sequence[Visit], owner: np.ndarray, is_last: bool) -> Iterator[np.ndarray]:
    """It leaves `owner` as clear as it was, but for the last time."""
    reads, atomics, stores = kinds = list[Visit](), list[Visit](), list[Visit]()
    for each in visits:
        kinds[min(each.kind, STORE)].append(each)
    for cells, who, _ in stores:
        owner[cells] = who
    for each in visits if stores else ():
        if any_of(others := _by_others(each, owner)):
            yield each.cells[others]
    if atomics and reads:  # A cell with a store too has no other party by now, or is marked.
        for cells, who, _ in atomics:
            owner[cells] = who
        for each in atomics:
            owner[each.cells[_by_others(each, owner)]] = _SEVERAL
        for each in reads:
            if any_of(others := _by_others(each, owner)):
                yield each.cells[others]
    for cells, _, _ in () if is_last else stores + atomics * bool(reads):
        owner[cells] = 0


def _by_others(visit: Visit, owner: np.ndarray) -> np.ndarray:
    found = owner.take(visit.cells, mode="wrap")
    others: np.ndarray = found != visit.stamps
    if visit.kind < STORE:
        others &= found != 0
    return others


def _cleared(rounds: Sequence[Sequence[Visit]], size: int, dtype: type) -> np.ndarray:
    """A small launch on a large array clears only the cells that it used."""
    if size < _LARGE or size < _SPARSE * sum(each.cells.size for visits in rounds for each in visits):
        return np.zeros(size, dtype)
    cells: np.ndarray = np.empty(size, dtype)
    for each in chain(*rounds):
        cells[each.cells] = 0
    return cells
