"""For each byte of an allocation, the latest work of one stream to use it in one way."""

from collections.abc import Hashable, Sequence
from enum import StrEnum
from functools import lru_cache
from math import gcd, prod
from mmap import PAGESIZE
from typing import Any, NamedTuple

import numpy as np

from simt.checks.host import Call, Region
from simt.ir.arrays import NamedArray

_WIDEST_GRAIN = 16
_MOST_NOTES = 4096
_SAMPLED_FOR_PAGES = 61
_MOST_NOTED_POSITIONS = 1 << 22
_WEIGHT_OF_A_NOTE = _MOST_NOTED_POSITIONS // _MOST_NOTES


class Mode(StrEnum):
    READ = "reads"
    WRITE = "writes"
    ATOMIC = "atomically updates"
    ATOMIC_READ = "atomically reads"


CLASHING = {
    Mode.READ: (Mode.WRITE, Mode.ATOMIC),
    Mode.WRITE: tuple(Mode),
    Mode.ATOMIC: (Mode.WRITE, Mode.READ),
    Mode.ATOMIC_READ: (Mode.WRITE,),
}


class Cells(NamedTuple):
    """`width` bytes at each position. Positions count `unit` bytes, and a range has no gaps between its cells."""

    positions: range | np.ndarray
    unit: int
    width: int

    @staticmethod
    @lru_cache(maxsize=256)
    def between(start: int, stop: int) -> "Cells":
        unit = gcd(start, stop, _WIDEST_GRAIN)
        return Cells(range(start // unit, stop // unit), unit, unit)

    @staticmethod
    def of(region: Region) -> "Cells":
        buffer, offset, shape, strides, dtype = region
        if strides == (dtype.itemsize,) or buffer.window(offset, shape, strides, dtype).flags.forc:
            return Cells.between(offset, offset + prod(shape) * dtype.itemsize)
        unit = gcd(offset, dtype.itemsize, *strides)
        steps = (np.arange(length) * (stride // unit) for length, stride in zip(shape, strides, strict=True))
        return Cells(np.asarray(sum(np.ix_(*steps), offset // unit)), unit, dtype.itemsize)

    def bounds(self) -> tuple[int, int]:
        """The stretch of bytes in which they lie."""
        positions, unit, width = self
        if isinstance(positions, range):
            return positions.start * unit, positions.stop * unit
        if not positions.size:
            return 0, 0
        return positions.item(positions.argmin()) * unit, positions.item(positions.argmax()) * unit + width

    def key(self, grain: int) -> Any:
        """Selects them in an array that has an entry for every `grain` bytes."""
        positions, scale = self.positions, self.unit // grain
        if isinstance(positions, range):
            return slice(positions.start * scale, positions.stop * scale)
        if self.unit == self.width == grain:
            return positions.ravel()
        return (positions.reshape(-1, 1) * scale + np.arange(self.width // grain)).ravel()


_NOTHING = Cells.between(0, 0)


class Work(NamedTuple):
    """A call, with a kernel's names for the memory that it is given."""

    ticket: int
    call: Call
    arrays: Sequence[NamedArray] = ()


Note = tuple[Work, int, range | np.ndarray, int, int]  # With the buffer's number in that work, and the cells.


class Ledger:
    """Older work need not be kept: whatever waits for the latest has waited for that too.

    It does no more than is asked. New uses are only kept, while no other stream or host comes near the allocation. Then
    their bounds are found, which is enough while each keeps to a stretch of its own. Only after that are bytes marked.
    """

    def __init__(self, size: int) -> None:
        self.latest = 0
        self._start, self._stop = size, 0  # The uses lie between these bytes.
        self._has_unbounded = False  # But for new ones that are no ranges.
        self._size = size
        self._grain = gcd(size, _WIDEST_GRAIN)
        self._tickets: np.ndarray | None = None
        self._works: dict[int, tuple[Work, int]] = {}
        self._new: dict[Hashable, Note] = {}  # A loop of launches uses the same cells again and again.
        self._notes: list[tuple[int, Cells]] = []
        self._room = _MOST_NOTED_POSITIONS
        self._pages: np.ndarray | None = None  # The latest ticket in each page, once someone has asked.
        self._into_page = 0

    def note(self, work: Work, number: int, positions: range | np.ndarray, unit: int, width: int) -> None:
        self.latest = work.ticket
        if isinstance(positions, range):
            self._new[positions, unit] = work, number, positions, unit, width
            self._room -= _WEIGHT_OF_A_NOTE
            if positions.start * unit < self._start:
                self._start = positions.start * unit
            if positions.stop * unit > self._stop:
                self._stop = positions.stop * unit
        else:
            self._new[id(positions), unit, width] = work, number, positions, unit, width
            self._room -= _WEIGHT_OF_A_NOTE + positions.size
            self._has_unbounded = True
        if self._room < 0:
            self._settled(_NOTHING)

    def bounds(self) -> tuple[int, int]:
        if self._has_unbounded:
            self._bound_new()
        return self._start, self._stop

    def reaches(self, start: int, stop: int) -> bool:
        """Whether it may have a use of this stretch."""
        if self._has_unbounded:
            self._bound_new()
        return start < self._stop and self._start < stop

    def _bound_new(self) -> None:
        for work, number, positions, unit, width in sorted(self._new.values(), key=lambda note: note[0].ticket):
            start, stop = (cells := Cells(positions, unit, width)).bounds()
            self._works[work.ticket] = work, number
            self._start, self._stop = min(self._start, start), max(self._stop, stop)
            self._notes.append((work.ticket, cells))
            if self._pages is not None:
                self._note_pages(self._pages, work.ticket, cells, start, stop)
        self._new, self._has_unbounded = {}, False

    def first_after(self, finished: int, cells: Cells) -> tuple[Work, int, int] | None:
        """Of these cells' users with a later ticket than `finished`, that of the first byte: work, number and byte."""
        if isinstance(cells.positions, range):  # A stretch needs no finer grains, since all of a grain is used alike.
            tickets, (start, stop) = self._settled(_NOTHING), cells.key(1).indices(self._size)[:2]
            index = slice(start // self._grain, -(-stop // self._grain))
        else:
            tickets, index = self._settled(cells), cells.key(self._grain)
        users = tickets[index] if isinstance(index, slice) else tickets.take(index)
        if not users.size or users.item(users.argmax()) <= finished:
            return None
        late = users > finished
        entry = index.start + int(late.argmax()) if isinstance(index, slice) else int(index[late].min())
        return *self._works[int(tickets[entry])], entry * self._grain

    def used_after(self, finished: int, start: int, stop: int) -> np.ndarray:
        """Likewise, a flag for each byte of a stretch."""
        cells = Cells.between(start, stop)
        tickets = self._settled(cells)
        return (tickets[cells.key(self._grain)] > finished).repeat(self._grain)

    def pages_after(self, finished: int, address: int) -> np.ndarray:
        """Likewise, a flag for each of the host's pages that the allocation has a part in, if it is at this address."""
        self._bound_new()
        if self._pages is None:
            self._into_page = address % PAGESIZE
            starts = np.arange(-self._into_page, self._size, PAGESIZE).clip(0) // self._grain
            known = self._tickets
            self._pages = np.zeros(starts.size, np.uint32) if known is None else np.maximum.reduceat(known, starts)
            for ticket, cells in self._notes:
                self._note_pages(self._pages, ticket, cells, *cells.bounds())
        return self._pages > finished

    def _note_pages(self, pages: np.ndarray, ticket: int, cells: Cells, start: int, stop: int) -> None:
        first, last = (start + self._into_page) // PAGESIZE, (stop - 1 + self._into_page) // PAGESIZE
        if isinstance(cells.positions, range) or last - first < 2:
            pages[first : last + 1] = ticket
            return
        for step in (_SAMPLED_FOR_PAGES, 1):  # Mostly a sample reaches every page between the bounds.
            pages[(cells.positions.reshape(-1)[::step] * cells.unit + self._into_page) // PAGESIZE] = ticket
            if pages[first + 1 : last].min() == ticket:
                break
        pages[first] = pages[last] = ticket

    def _settled(self, asked: Cells) -> np.ndarray:
        """The ticket of each grain, with grains small enough for the notes and the cells asked about."""
        grain = gcd(self._grain, asked.unit, asked.width)
        if self._tickets is not None and grain == self._grain and not (self._new or self._notes):
            return self._tickets
        self._bound_new()
        for _, cells in self._notes:
            grain = gcd(grain, cells.unit, cells.width)
        if self._tickets is None:
            self._tickets = np.zeros(self._size // grain, np.uint32)
        elif grain != self._grain:
            self._tickets = self._tickets.repeat(self._grain // grain)
        self._grain = grain
        for ticket, cells in self._notes:
            self._tickets[cells.key(grain)] = ticket
        self._notes, self._room = [], _MOST_NOTED_POSITIONS
        if len(self._works) > _MOST_NOTES + 2 * self._tickets.size:
            self._works = {ticket: self._works[ticket] for ticket in np.unique(self._tickets).tolist() if ticket}
        return self._tickets
