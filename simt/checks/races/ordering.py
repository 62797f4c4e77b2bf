"""Which accesses are ordered by barriers and syncwarps.

A Clock says what a batch's lanes know to have happened: everything in the grid before one time, everything in their
block before another, everything in their warp before a third. Only a syncwarp of part of a warp needs more: a row
of 32 times, one for each lane of the warp.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from simt.checks.races.vectors import Vectors
from simt.ir.arithmetic.lanewise import choose
from simt.ir.gates import by_key
from simt.ir.patterns import any_of
from simt.ir.values import FALSE, ZERO, LaneValues, uniform
from simt.ir.warps import FULL_MASK, Warps
from simt.limits import WARP_SIZE
from simt.machine.lanes import Lanes

_NO_ROWS = np.zeros((1, WARP_SIZE), np.int64)
_BLOCK, _FIRST_WARP = -1, -2

# Up to what time a block's accesses are known: by thread number, by warp counted down from _FIRST_WARP, or _BLOCK.
Reach = dict[int, int]


def reach_of(reach: Reach, thread: int) -> int:
    return max(reach.get(thread, 0), reach.get(_FIRST_WARP - thread // WARP_SIZE, 0), reach.get(_BLOCK, 0))


@dataclass(eq=False, slots=True)
class Clock:
    """Never changed once made. `block`, `warp` and `row` are values over the batch's lanes."""

    whole: Lanes
    first_block: int
    epoch: int  # When all of the batch's live lanes last met, or a time before it began.
    grid: LaneValues = ZERO
    block: LaneValues = ZERO
    warp: LaneValues = ZERO
    row: LaneValues = ZERO
    rows: np.ndarray = field(default_factory=lambda: _NO_ROWS)
    vectors: Vectors | None = None  # What else they know, in a kernel with gates.

    def after_barrier(self, lanes: Lanes, everyone: bool, whole_grid: bool, time: int) -> "Clock":
        now = uniform(time)
        if everyone or lanes.height == 1:
            return Clock(self.whole, self.first_block, time, now if whole_grid else self.grid, now)
        # Threads that have exited count as having arrived.
        block = choose(lanes.per_block() > 0, now, self.block.ravel())[:, None]
        return Clock(
            self.whole, self.first_block, self.epoch, self.grid, block, self.warp, self.row, self.rows, self.vectors
        )

    def after_warp_sync(self, lanes: Lanes, mask: LaneValues, time: int) -> "Clock":
        if not mask.ndim and mask == FULL_MASK:
            others = None if lanes.count == self.whole.count else self.warp
            return replace(self, warp=lanes.place(uniform(time), others))
        warps = Warps.of(lanes)
        if self.rows is not _NO_ROWS and any_of(mask & warps.existing & ~warps.present):
            return self._after_warp_sync_with_exited(lanes.listed(), lanes.flat(mask), time)
        row = lanes.pick(self.row)
        # A party is the lanes of one warp with one mask; its lowest lane stands for it.
        members = mask & warps.present
        party = warps.number * WARP_SIZE + np.bitwise_count((members & -members) - 1)
        if len(lanes.shape) == 2 and (party.ndim == 2 or row.ndim == 2):
            party = party + lanes.block * (lanes.width + WARP_SIZE)
        party, row, mask = np.broadcast_arrays(party, row, mask)
        pairs, first, inverse = np.unique(party * len(self.rows) + row, return_index=True, return_inverse=True)
        parties, known = np.divmod(pairs, len(self.rows))
        starts = np.concatenate([[True], parties[1:] != parties[:-1]])
        joined = np.maximum.reduceat(self.rows[known], starts.nonzero()[0])
        joined[mask.reshape(-1)[first[starts], None] >> np.arange(WARP_SIZE) & 1 == 1] = time
        new = (starts.cumsum() - 1)[inverse].reshape(party.shape) + len(self.rows)
        return self._with_rows(lanes, new, joined)

    def _after_warp_sync_with_exited(self, lanes: Lanes, mask: np.ndarray, time: int) -> "Clock":
        """A lane in the mask that has exited counts as having arrived, with all that it knew."""
        warps, row = Warps.of(lanes), self.whole.flat(self.row)
        _, first, party = np.unique(warps.number << WARP_SIZE | mask, return_index=True, return_inverse=True)
        named = (mask & warps.existing)[first, None] >> np.arange(WARP_SIZE) & 1 == 1
        members = (lanes.ids - warps.lane)[first, None] + np.arange(WARP_SIZE)
        joined = (self.rows[row[members * named]] * named[..., None]).max(axis=1)
        joined[named] = time
        return self._with_rows(lanes, party + len(self.rows), joined)

    def _with_rows(self, lanes: Lanes, new: np.ndarray, joined: np.ndarray) -> "Clock":
        used, row = np.unique(placed := lanes.place(new, self.row), return_inverse=True)
        return replace(self, row=row.reshape(placed.shape), rows=np.concatenate([self.rows, joined])[used])

    @property
    def same_in_all_blocks(self) -> bool:
        return self.block.ndim < 2 and self.warp.ndim < 2 and self.row.ndim < 2 and self.vectors is None

    def reaches(self, lanes: Lanes, now: int) -> Iterator[Reach]:
        """What each of the lanes knows of its own block."""
        columns = lanes.thread, *(lanes.pick(each) for each in (self.block, self.warp, self.row))
        rows = self.rows.tolist()
        for thread, block, warp, row in zip(*map(lanes.each, columns), strict=True):
            reach = dict(enumerate(rows[row], thread - thread % WARP_SIZE)) if self.rows is not _NO_ROWS else {}
            reach[thread], reach[_FIRST_WARP - thread // WARP_SIZE], reach[_BLOCK] = now, warp, block
            yield reach

    def knows(self, later: LaneValues, earlier: LaneValues, time: LaneValues) -> LaneValues:
        """Whether threads know what others of their block did at a time. Threads are numbered in the grid."""
        whole = self.whole
        lanes = Lanes(whole.height, whole.width, np.atleast_1d(later - self.first_block * whole.width))
        warp, lane = divmod(earlier % whole.width, WARP_SIZE)
        in_warp = np.maximum(lanes.pick(self.warp), self.rows[lanes.pick(self.row), lane])
        return time < np.maximum(lanes.pick(self.block), in_warp * (warp == lanes.thread // WARP_SIZE))


def ordered(
    earlier: np.ndarray, time: np.ndarray, later: np.ndarray, clock: np.ndarray, clocks: Sequence[Clock]
) -> np.ndarray:
    """For pairs of threads: whether what `earlier` did at `time` comes before `later`, under `clocks[clock]`."""
    width = clocks[0].whole.width
    same_block, result = earlier // width == later // width, earlier == later

    def covered(name: str) -> LaneValues:
        times = [0 if (known := getattr(each, name)).ndim else known for each in clocks]
        return time < np.array(times).take(clock) if any(times) else FALSE

    result |= covered("grid") | (same_block & covered("block"))
    if (by_warp := covered("warp")).ndim:
        result |= by_warp & same_block & (earlier % width // WARP_SIZE == later % width // WARP_SIZE)
    varies = np.array([bool(each.block.ndim or each.warp.ndim or each.row.ndim) for each in clocks])
    for its_clock, part in _by_clock(~result & same_block & varies[clock], clock, clocks) if varies.any() else ():
        result[part] = its_clock.knows(later[part], earlier[part], time[part])
    for its_clock, part in _by_clock(~result, clock, clocks) if clocks[0].vectors else ():
        assert its_clock.vectors
        first = its_clock.first_block * width
        result[part] = its_clock.vectors.know(later[part] - first, earlier[part] - first, time[part])
    return result


def _by_clock(unsure: np.ndarray, clock: np.ndarray, clocks: Sequence[Clock]) -> Iterator[tuple[Clock, np.ndarray]]:
    if (pairs := unsure.nonzero()[0]).size:
        yield from ((clocks[number], pairs[places]) for number, places in by_key(clock[pairs]))
