"""How the memory system serves a warp: in 32-byte sectors from global memory, and from 32 banks in shared memory."""

from dataclasses import dataclass

import numpy as np

from simt.ir.program import Space
from simt.ir.warps import Warps
from simt.limits import WARP_SIZE
from simt.machine.events import Access

SECTOR_BYTES = 32
BANKS, BANK_BYTES = 32, 4


@dataclass
class Requests:
    """One row of byte addresses for each warp, with -1 for a lane that takes no part. Arrays start on a sector."""

    addresses: np.ndarray
    width: int
    repeats: int = 1  # Blocks that all make these same requests.

    @staticmethod
    def of(access: Access) -> "Requests":
        lanes, warps, bytes_ = access.lanes, Warps.of(access.lanes), access.position * access.unit
        if access.buffer.space is Space.SHARED:  # It may be a neighbour's.
            bytes_ = bytes_ % access.buffer.size
        bytes_ = warps.spread(bytes_).reshape(-1, warps.lane.size)
        if warps.lane.size < warps.count * WARP_SIZE:
            addresses = np.full((len(bytes_), warps.count * WARP_SIZE), -1, np.int64)
            addresses[:, warps.rank * WARP_SIZE + warps.lane] = bytes_
            bytes_ = addresses
        width = access.instruction.width or access.instruction.dtype.itemsize
        return Requests(bytes_.reshape(-1, WARP_SIZE), width, lanes.count // (len(bytes_) * warps.lane.size))

    @property
    def count(self) -> int:
        return len(self.addresses) * self.repeats

    def sectors(self) -> int:
        return _count_distinct(self.addresses // SECTOR_BYTES) * self.repeats

    def collisions(self) -> int:
        """Lanes that must wait because another lane of their warp updates the same cell."""
        return (int(np.count_nonzero(self.addresses >= 0)) - _count_distinct(self.addresses)) * self.repeats

    def bank_conflicts(self) -> int:
        """The extra passes needed because lanes want different words of one bank. The same word is broadcast.

        Wider elements are served a half or a quarter of the warp at a time, or twice that many lanes if
        neighbours share their addresses.
        """
        parts = max(1, self.width // BANK_BYTES)
        words = self.addresses // (BANK_BYTES * parts)
        served, extra = [(words, WARP_SIZE)], 0
        if parts > 1:
            paired = self._neighbours_share(1) | self._neighbours_share(2)
            served = [(words[~paired], WARP_SIZE // parts), (words[paired], 2 * WARP_SIZE // parts)]
        elif np.ptp(words, axis=1).max() < BANKS:  # Words so near each other are all in different banks.
            return 0
        for rows, lanes in served:
            if rows.size:
                wanted, banks = _distinct(rows.reshape(-1, lanes)), BANKS // parts
                slots = (np.arange(len(wanted))[:, None] * banks + wanted % banks)[wanted >= 0]
                passes = (
                    np.bincount(slots.astype(np.intp), minlength=len(wanted) * banks).reshape(-1, banks).max(axis=1)
                )
                extra += int(np.maximum(passes - 1, 0).sum())
        return extra * self.repeats

    def _neighbours_share(self, distance: int) -> np.ndarray:
        own, other = self.addresses, self.addresses[:, np.arange(WARP_SIZE) ^ distance]
        return ((own == other) | (own < 0) | (other < 0)).all(axis=1)


def _count_distinct(rows: np.ndarray) -> int:
    """Over all rows, and without -1."""
    rows = np.sort(rows, axis=1)
    return int(np.count_nonzero(rows[:, 1:] != rows[:, :-1]) + np.count_nonzero(rows[:, 0] >= 0))


def _distinct(rows: np.ndarray) -> np.ndarray:
    """Each row sorted, with -1 in place of every repeat."""
    rows = np.sort(rows, axis=1)
    rows[:, 1:][rows[:, 1:] == rows[:, :-1]] = -1
    return rows
