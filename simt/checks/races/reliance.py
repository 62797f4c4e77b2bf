"""The pairs of accesses that a launch left to hand-offs, kept to be judged again with only what its waits asked for."""

from typing import NamedTuple

import numpy as np

from simt.checks.races import chains
from simt.checks.races.diaries import Pairs
from simt.checks.races.timetable import Timetable
from simt.ir.geometry import Geometry


class Needs(NamedTuple):
    """Columns as in a timetable. No poll is among the writes: it releases too, but nobody can wait for one."""

    writes: np.ndarray
    looks: np.ndarray  # The last poll of each wait.
    needed: np.ndarray  # For each of those, the time and the thread of the write that ended the wait.


class Reliance:
    """`kept` has the pairs with the fences and meetings around them, unless there were too many."""

    def __init__(self, geometry: Geometry, kept: tuple[Pairs, Timetable] | None = None) -> None:
        self._geometry, self._kept = geometry, kept
        self._met_by: Needs | None = None  # A host's loop asks the same again and again.

    def is_met_by(self, needs: Needs) -> bool:
        if self._kept is None:
            return False
        if (known := self._met_by) and all(map(np.array_equal, known, needs)):
            return True
        pairs, meetings = self._kept
        is_signal = np.isin(pairs.time << 32 | pairs.earlier, needs.writes[0] << 32 | needs.writes[1])
        pairs = pairs._replace(atomic_cell=np.where(is_signal, pairs.atomic_cell, -1))
        timetable = meetings._replace(writes=needs.writes, looks=needs.looks)
        if not chains.order(timetable, self._geometry, pairs, needs.needed).ordered.all():
            return False
        self._met_by = needs
        return True
