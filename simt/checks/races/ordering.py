"""Which accesses are ordered by barriers and syncwarps.

A Clock says what a batch's lanes know to have happened: everything in the grid before one time, everything in their
block before another, everything in their warp before a third. Only a syncwarp of part of a warp needs more: a row
of 32 times, one for each lane of the warp.
"""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field

import numpy as np

from simt.checks.races.vectors import Vectors
from simt.ir.arithmetic.lanewise import choose
from simt.ir.gates import by_key
from simt.ir.patterns import any_of
from simt.ir.values import ZERO, LaneValues, uniform
from simt.ir.warps import LANES, Parties, Warps, unpacked, warps_in
from simt.limits import WARP_SIZE
from simt.machine.lanes import Lanes

_NO_ROWS = np.zeros((1, WARP_SIZE), np.int64)
_LATEST = np.iinfo(np.int64).max


@dataclass(eq=False, slots=True)
class Clock:
    """Never changed once made. `block` and `row` are values over the batch's lanes, and `warp` over its warps."""

    whole: Lanes
    first_block: int
    epoch: int  # When all of the batch's live lanes last met, or a time before it began.
    grid: LaneValues = ZERO
    block: LaneValues = ZERO
    warp: LaneValues = ZERO
    row: LaneValues = ZERO
    rows: np.ndarray = field(default_factory=lambda: _NO_ROWS)  # The first knows nothing.
    met: int = 0  # The time of the latest syncwarp of part of a warp, for which the rows have _LATEST.
    latest: tuple[Lanes, Parties] | None = None  # Who met then.
    vectors: Vectors | None = None  # What else they know, in a kernel with gates.

    def after_barrier(self, lanes: Lanes, everyone: bool, whole_grid: bool, time: int) -> "Clock":
        now = uniform(time)
        if everyone or lanes.height == 1:
            return Clock(self.whole, self.first_block, time, now if whole_grid else self.grid, now)
        # Threads that have exited count as having arrived.
        block = choose(lanes.per_block() > 0, now, self.block.ravel())[:, None]
        warp_parts = self.warp, self.row, self.rows, self.met, self.latest
        return Clock(self.whole, self.first_block, self.epoch, self.grid, block, *warp_parts, self.vectors)

    def after_warp_sync(self, lanes: Lanes, mask: LaneValues, time: int) -> "Clock":
        warps = Warps.of(lanes)
        parties, clock = warps.parties(mask), Clock(self.whole, self.first_block, self.epoch, self.grid, self.block)
        clock.vectors = self.vectors
        if not parties.names_everyone:
            clock.warp, clock.met, clock.latest = self.warp, time, (lanes, parties)
            is_again = clock.latest == self.latest  # Then they have nothing to tell each other but the time.
            clock.row, clock.rows = (self.row, self.rows) if is_again else self._joined(lanes, warps, parties)
        elif lanes.count < self.whole.count:
            clock.warp = self._warp_times(lanes, warps, time)
            clock.row, clock.rows, clock.met, clock.latest = self.row, self.rows, self.met, self.latest
        else:
            clock.warp = uniform(time)
        return clock

    def _warp_times(self, lanes: Lanes, warps: Warps, time: int) -> np.ndarray:
        whole = self.whole
        is_alike = self.warp.ndim < 2 and lanes.all_blocks
        times = np.empty(warps_in(whole.width) if is_alike else (whole.height, warps_in(whole.width)), np.int64)
        times[...] = self.warp
        times.ravel()[lanes.thread[warps.starts] // WARP_SIZE if is_alike else warps.numbers(lanes)] = time
        return times

    def _joined(self, lanes: Lanes, warps: Warps, parties: Parties) -> tuple[np.ndarray, np.ndarray]:
        """Each party gets a row. A lane in the mask that has exited counts as having arrived, with all that it knew."""
        first_lane = lanes.thread - warps.lane + (lanes.block * lanes.width if self.row.ndim == 2 else 0)
        leads, first_lane, mask = np.broadcast_arrays(
            parties.leader == warps.lane, first_lane, parties.mask & warps.existing | parties.peers
        )
        party = warps.fetch(leads.cumsum(dtype=np.int32).reshape(leads.shape), warps.place_of(parties.leader))
        named, rows = unpacked(mask[leads]), np.minimum(self.rows, self.met)
        known = self.row.take(first_lane[leads][:, None] + LANES, mode="clip") * named
        joined = rows.take(highest := known.max(axis=1), axis=0)
        while any_of(known := known * (known != highest[:, None])):
            joined = np.maximum(joined, rows.take(highest := known.max(axis=1), axis=0))
        joined[named] = _LATEST
        row = lanes.place(party + (len(rows) - 1), self.row)
        is_used = np.zeros(len(rows) + len(joined), np.bool_)
        is_used[0] = is_used[row] = True
        return (is_used.cumsum(dtype=np.int32) - 1).take(row), np.concatenate([rows, joined]).compress(is_used, axis=0)

    def leaves_open(self, threads: np.ndarray, times: np.ndarray) -> np.ndarray:
        """Which of these accesses are by blocks of its batch that have passed no barrier since."""
        blocks = threads // self.whole.width - self.first_block
        return (blocks >= 0) & (blocks < self.whole.height) & (times > self.block.ravel().take(blocks, mode="clip"))


def order_all_blocks_alike(clocks: Collection[Clock]) -> bool:
    """Of the accesses made under them. Which blocks passed a barrier before them all makes no difference."""
    span_barriers = len({id(each.block) for each in clocks}) > 1
    return all(
        each.warp.ndim < 2
        and each.row.ndim < 2
        and each.vectors is None
        and not (span_barriers and each.block.ndim == 2)
        for each in clocks
    )


def ordered(
    earlier: np.ndarray, time: np.ndarray, later: np.ndarray, clock: np.ndarray, clocks: Sequence[Clock]
) -> np.ndarray:
    """For pairs of threads: whether what `earlier` did at `time` comes before `later`, under `clocks[clock]`."""
    width, result = clocks[0].whole.width, earlier == later
    have_met = any(each.block is not ZERO or each.warp is not ZERO or each.met for each in clocks)
    if any(times := [each.grid for each in clocks]):
        result |= time < np.array(times).take(clock)
    if have_met and (pairs := ((earlier // width == later // width) & ~result).nonzero()[0]).size:
        result[pairs] = time[pairs] < _known_in_block(earlier[pairs], later[pairs], clock[pairs], clocks)
    for its_clock, part in _by_clock(~result, clock, clocks) if clocks[0].vectors else ():
        assert its_clock.vectors
        first = its_clock.first_block * width
        result[part] = its_clock.vectors.know(later[part] - first, earlier[part] - first, time[part])
    return result


def _known_in_block(earlier: np.ndarray, later: np.ndarray, clock: np.ndarray, clocks: Sequence[Clock]) -> np.ndarray:
    """Up to what time threads know what others of their block did."""
    width = clocks[0].whole.width
    block = later // width
    thread, other = later - block * width, earlier - block * width
    block -= np.array([each.first_block for each in clocks]).take(clock)
    warp = thread // WARP_SIZE
    in_warp = _entries([each.warp for each in clocks], clock, block, warp)
    if any(met := [each.met for each in clocks]):
        row = _entries([each.row for each in clocks], clock, block, thread)
        by_lane = _entries([each.rows for each in clocks], clock, row, other % WARP_SIZE)
        in_warp = np.maximum(in_warp, np.minimum(by_lane, np.array(met).take(clock)))
    return np.maximum(last_barrier(clocks, clock, block), in_warp * (warp == other // WARP_SIZE))


def last_barrier(clocks: Sequence[Clock], clock: np.ndarray, block: np.ndarray) -> np.ndarray:
    return _entries([each.block for each in clocks], clock, block, ZERO)


def last_meeting(clocks: Sequence[Clock], clock: np.ndarray, block: np.ndarray, thread: np.ndarray) -> np.ndarray:
    """When all of each thread's warp last met, at a syncwarp or a barrier. Blocks are numbered in the batch."""
    at_syncwarp = _entries([each.warp for each in clocks], clock, block, thread // WARP_SIZE)
    return np.maximum(at_syncwarp, last_barrier(clocks, clock, block))


def _entries(tables: list[LaneValues], which: np.ndarray, row: np.ndarray, column: np.ndarray) -> np.ndarray:
    """`tables[which][row, column]`, for tables that broadcast."""
    if not any(each.ndim for each in tables):
        return np.array(tables).take(which)
    distinct = {id(each): each for each in tables}
    layouts, size = {}, 0
    for key, table in distinct.items():
        height, width = (1, 1, *table.shape)[-2:]
        layouts[key], size = (size, width * (height > 1), width > 1), size + table.size
    start, *steps = np.array([layouts[id(each)] for each in tables]).T
    places = sum(
        (index * step.take(which) for index, step in zip((row, column), steps, strict=True) if step.any()),
        start.take(which),
    )
    return np.concatenate([*distinct.values()], axis=None).take(places)


def _by_clock(unsure: np.ndarray, clock: np.ndarray, clocks: Sequence[Clock]) -> Iterator[tuple[Clock, np.ndarray]]:
    if (pairs := unsure.nonzero()[0]).size:
        yield from ((clocks[number], pairs[places]) for number, places in by_key(clock[pairs]))
