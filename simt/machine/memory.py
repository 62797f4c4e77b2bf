"""Allocations of bytes, and the record of which of them hold a defined value."""

from collections.abc import Callable
from math import gcd

import numpy as np

from simt.ir.patterns import all_of
from simt.ir.program import Space

IN_USE, FREED = 1, 2  # In a heap's map.
_FEW_FLAGS = 4096


class Buffer:
    """One allocation. Shared memory has a row of `size` bytes for each block, local memory for each thread.

    Positions are counted in `unit` bytes from the start of the row; the unit is the element's size except in
    records, where fields of several widths lie side by side.
    """

    address = 0  # By which the host knows it, if it does.
    freed = False
    has_map = False  # A heap has, past its extent, a byte for the state of each byte.
    # For an undefined value that a kernel stored here, where it came from. 0 means that nothing wrote the cell.
    origins: np.ndarray | None = None
    stores_since_recount = 0
    fetch: Callable[[int, int], None] | None = None  # If set, a stretch of bytes is stale until it is passed to this.

    def __init__(self, data: np.ndarray, space: Space = Space.GLOBAL, rows: int = 1, written: bool = True) -> None:
        self.bytes, self.space, self.rows = data, space, rows
        self.size = self.extent = data.size // rows  # The extent may be used. It is less if a row is padded or freed.
        self.grain = gcd(self.size, 16)
        # One flag for each `grain` bytes, of just one row while all are alike. None once everything is defined.
        self.undefined: np.ndarray | None = None if written else np.ones(self.size // self.grain, np.bool_)
        self._views: dict[tuple[np.dtype, int], np.ndarray] = {}

    @classmethod
    def allocate(cls, size: int, space: Space = Space.GLOBAL, rows: int = 1) -> "Buffer":
        """Memory that nothing has written yet."""
        return cls(np.zeros(size * rows, np.uint8), space, rows, written=False)

    @classmethod
    def holding(cls, array: np.ndarray, space: Space = Space.GLOBAL) -> "Buffer":
        """The memory of a C- or Fortran-contiguous array, not a copy of it."""
        flat = array.ravel("A")
        buffer = cls(flat.view(np.uint8), space)
        buffer._views[flat.dtype, flat.itemsize] = flat
        return buffer

    def copy(self, contents: bool = True) -> "Buffer":
        contents |= self.has_map
        twin = Buffer(self.bytes.copy() if contents else np.zeros(self.bytes.size, np.uint8), self.space, self.rows)
        if contents and self.undefined is not None:
            twin.grain, twin.undefined = self.grain, self.undefined.copy()
        twin.size, twin.extent, twin.address, twin.freed = self.size, self.extent, self.address, self.freed
        twin.has_map = self.has_map
        return twin

    def free(self) -> None:
        self.bytes, self.extent, self.freed = self.bytes[:0].copy(), 0, True
        self.undefined, self.origins, self._views = None, None, {}

    def cells(self, dtype: np.dtype, unit: int) -> np.ndarray:
        """All rows as one flat array, with an element starting at every `unit` bytes."""
        view = self._views.get((dtype, unit))
        if view is None:
            count = max(0, (self.bytes.size - dtype.itemsize) // unit + 1)
            view = self._views[dtype, unit] = np.ndarray((count,), dtype, self.bytes, 0, (unit,))
        return view

    def flags(self) -> np.ndarray:
        """The `undefined` flags of every row, made anew if they were dropped, for a caller that will set some."""
        if self.undefined is None:
            self.undefined = np.zeros(self.bytes.size // self.grain, np.bool_)
        elif self.rows_are_alike:
            self.undefined = np.tile(self.undefined, self.rows)
        return self.undefined

    @property
    def rows_are_alike(self) -> bool:
        return self.undefined is not None and self.undefined.size * self.grain < self.bytes.size

    def refine(self, unit: int) -> None:
        """Makes the flags fine enough to tell apart any two positions `unit` bytes from each other."""
        grain = gcd(self.grain, unit)
        if grain != self.grain:
            if self.undefined is not None:
                is_fresh, count = all_of(self.undefined), self.undefined.size * self.grain // grain
                self.undefined = np.ones(count, np.bool_) if is_fresh else self.undefined.repeat(self.grain // grain)
            if self.origins is not None:
                self.origins = self.origins.repeat(self.grain // grain)
            self.grain = grain

    def window(self, offset: int, shape: tuple[int, ...], strides: tuple[int, ...], dtype: np.dtype) -> np.ndarray:
        """The host's view of a device array. Offset and strides are in bytes."""
        return np.ndarray(shape, dtype, self.bytes, offset if 0 not in shape else 0, strides)

    def discard(self, rows: np.ndarray, starts: np.ndarray, size: int) -> None:
        """Makes so many bytes of these rows as if nothing had written them. The starts are multiples of `size`."""
        self.refine(size)
        cells = (rows * self.size + starts)[:, None] // self.grain + np.arange(size // self.grain)
        self.flags()[cells] = True
        if self.origins is not None:
            self.origins[cells] = 0

    def count_stores(self, count: int) -> None:
        self.stores_since_recount += count
        if self.undefined is not None and self.stores_since_recount * 8 + _FEW_FLAGS >= self.undefined.size:
            self.drop_flags_if_defined()

    def drop_flags_if_defined(self) -> None:
        self.stores_since_recount = 0
        if self.undefined is not None and not (self.undefined.size and self.undefined[self.undefined.argmax()]):
            self.undefined = self.origins = None


NOWHERE = Buffer(np.zeros(0, np.uint8))
