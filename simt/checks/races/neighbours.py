"""A block's shared memory exists only while it runs. Finds uses of it that may come before that, or after."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from simt.checks.races.vectors import Learning
from simt.ir.instructions import Indexed
from simt.ir.patterns import any_of
from simt.machine.events import Access, Batch


class Absence(NamedTuple):
    """The first of so many `threads`, and the block that may not be there. Both are numbered in the grid."""

    instruction: Indexed
    thread: int
    time: int
    block: int
    has_exited: bool  # Or else it has not started.
    threads: int


class Neighbours:
    """Those of one batch."""

    def __init__(self, batch: Batch, learning: Learning) -> None:
        self._batch, self._learning, self._width = batch, learning, batch.lanes.width
        self._ranks = learning.team // self._width
        self._latest = np.zeros((batch.lanes.count, self._ranks), np.int64)  # Each lane's last use of each block.
        self._instructions: dict[int, Indexed] = {}  # By time.

    def access(self, access: Access, polls: bool) -> Iterator[Absence]:
        """A block has started if anything is known of one of its threads. Where threads poll, a flag may say so."""
        away = access.position * access.unit // access.buffer.size
        if not any_of(away):
            return
        remote, chosen = access.lanes.where(away != 0)
        ids, (row, rows) = remote.ids, self._learning.now
        rank = (ids // self._width + access.lanes.flat(away)[chosen]) % self._ranks
        self._instructions[access.time] = access.instruction
        has_started = rows[:, : self._learning.team].reshape(len(rows), self._ranks, -1).max(axis=2) > 0
        self._latest[ids, rank] = access.time
        if any_of(early := ~has_started[row[ids], rank]) and not polls:
            yield self._absence(ids[early], rank[early], has_exited=False)

    def end(self, polls: bool) -> Iterator[Absence]:
        """One thread of the block must know of the use when it exits. Where threads poll, it may have seen a flag."""
        (row, rows), team, width = self._learning.now, self._learning.team, self._width
        if not self._instructions or not self._learning.exited_at.all():
            return
        if polls:
            known = self._learning.exited_at.reshape(-1, width).max(axis=1)[:, None]
        else:
            known = np.stack([rows[np.unique(each), :team].max(axis=0) for each in row.reshape(-1, width)])
        late = self._latest.reshape(-1, team, self._ranks) > known.reshape(-1, self._ranks, known.shape[1]).mT
        ids, rank = late.reshape(self._latest.shape).nonzero()
        times = self._latest[ids, rank]
        for time in np.unique(times):
            yield self._absence(ids[times == time], rank[times == time], has_exited=True)

    def _absence(self, ids: np.ndarray, rank: np.ndarray, has_exited: bool) -> Absence:
        first, time = self._batch.first_block, int(self._latest[ids[0], rank[0]])
        block = first + int(ids[0] // self._learning.team * self._ranks + rank[0])
        return Absence(self._instructions[time], first * self._width + int(ids[0]), time, block, has_exited, ids.size)
