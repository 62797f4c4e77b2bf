"""What the blocks that are not recorded write to global memory: enough that a trace says nothing false about a cell."""

import numpy as np

from simt.machine.events import Access
from simt.tracing.selection import Recorded
from simt.tracing.steps import Array


class UnseenWrites:
    """Its clock is the number of effects that have been recorded."""

    def __init__(self) -> None:
        # For a buffer and a width, how often each element was written, and when that first and last happened.
        self._tables: dict[tuple[int, int], np.ndarray] = {}

    def note(self, access: Access, recorded: Recorded | None, now: int) -> None:
        positions, width = access.lanes.flat(access.position), access.instruction.dtype.itemsize
        elements = (np.delete(positions, recorded.places) if recorded else positions) * access.unit // width
        if (access.number, width) not in self._tables:
            self._tables[access.number, width] = np.zeros((3, access.buffer.size // width + 1), np.int64)
        counts, first, last = self._tables[access.number, width]
        first[elements[counts[elements] == 0]] = now
        last[elements] = now
        np.add.at(counts, elements, 1)

    def describe(self, array: Array, addresses: np.ndarray) -> None:
        """Fills in the array's columns for its kept cells, which are at these addresses."""
        counts, first, last = np.zeros((3, addresses.size), np.int64)
        for (buffer, width), table in self._tables.items():
            for byte in range(0, array.dtype.itemsize, width) if buffer == array.buffer else ():
                more, since, until = table[:, (addresses + byte) // width]
                first = np.where((more > 0) & ((counts == 0) | (since < first)), since, first)
                counts, last = np.maximum(counts, more), np.maximum(last, until)
        array.unseen, array.unseen_from, array.unseen_until = counts, first, last
