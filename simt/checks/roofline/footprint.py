"""The different sectors of global memory that a launch must read and write."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from simt.checks.roofline.work import Mask
from simt.checks.traffic import SECTOR_BYTES
from simt.machine.events import Access
from simt.machine.memory import Buffer

_LOADED, _READ, _WRITTEN = 1, 2, 4
_MOST_KEPT = 1 << 22  # Lanes' loads. Beyond these a sector is kept only for the first lane that loads it.


class Footprint:
    def __init__(self) -> None:
        self._states: dict[Buffer, np.ndarray] = {}
        self.kept = 0

    @property
    def bytes_read(self) -> int:
        """Without the sectors that the launch wrote first."""
        return self._bytes(_READ)

    @property
    def bytes_written(self) -> int:
        return self._bytes(_WRITTEN)

    def _bytes(self, state: int) -> int:
        return SECTOR_BYTES * sum(int(np.count_nonzero(each & state)) for each in self._states.values())

    def _sectors(self, access: Access) -> tuple[np.ndarray, Any]:
        """The buffer's states, and a sector for each lane. That of one lane alone is a plain number."""
        if access.buffer not in self._states:
            self._states[access.buffer] = np.zeros(access.buffer.size // SECTOR_BYTES + 1, np.uint8)
        if access.lanes.count == 1:
            return self._states[access.buffer], access.position.item() * access.unit // SECTOR_BYTES
        return self._states[access.buffer], access.lanes.flat(access.position * access.unit // SECTOR_BYTES)

    def store(self, access: Access) -> None:
        states, sectors = self._sectors(access)
        states[sectors] |= _WRITTEN

    def load(self, access: Access) -> Callable[[Mask], None] | None:
        """Gives a function that counts the load for those lanes that turn out to need it. None if nothing is new."""
        states, sectors = self._sectors(access)
        if access.lanes.count == 1:
            if (state := states.item(sectors)) & (_READ | _WRITTEN) or (state and self.kept >= _MOST_KEPT):
                return None
            self.kept += 1
            states[sectors] = _LOADED
            return partial(_read_one, states, sectors, access.lanes.ids.item())
        found = states[sectors]
        if self.kept < _MOST_KEPT:
            new = np.flatnonzero(found & (_READ | _WRITTEN) == 0)
        else:
            new = np.flatnonzero(found == 0)
            new = new[np.unique(sectors[new], return_index=True)[1]]
        if not new.size:
            return None
        self.kept += new.size
        sectors, found, lanes = (
            each if new.size == each.size else each[new] for each in (sectors, found, access.lanes.ids)
        )
        states[sectors] = found | _LOADED
        return partial(_read, states, sectors, lanes)


def _read_one(states: np.ndarray, sector: int, lane: int, wanted: Mask) -> None:
    if wanted >> lane & 1:
        states[sector] = states.item(sector) | _READ


def _read(states: np.ndarray, sectors: np.ndarray, lanes: np.ndarray, wanted: Mask) -> None:
    count = max(wanted.bit_length(), int(lanes[-1]) + 1)
    flags = np.unpackbits(np.frombuffer(wanted.to_bytes(count // 8 + 1, "little"), np.uint8), bitorder="little")
    states[sectors[flags.view(np.bool_).take(lanes, mode="wrap")]] |= _READ
