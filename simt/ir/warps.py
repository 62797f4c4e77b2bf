"""A set of lanes seen as warps, and what each warp collective computes.

Masks are int64 here. Everything works along the last axis, so a rectangle's blocks share one layout.
"""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from simt.ir.instructions import WarpCall
from simt.ir.values import FALSE, LaneValues, uniform
from simt.limits import WARP_SIZE

FULL_MASK = (1 << WARP_SIZE) - 1
_WARP_BITS = WARP_SIZE.bit_length() - 1


class Warps:
    """Of any lanes that have a `block` and a `thread` each, a `shape`, and the `width` of a block."""

    def __init__(self, lanes: Any) -> None:
        self.lane = lanes.thread & WARP_SIZE - 1
        self.bit = 1 << self.lane
        self.number = lanes.thread >> _WARP_BITS  # In the wave, or in the block for a rectangle.
        if len(lanes.shape) == 1:
            self.number = self.number + lanes.block * -(-lanes.width // WARP_SIZE)
        is_first = np.ones(self.lane.size, np.bool_)
        np.not_equal(self.number[1:], self.number[:-1], out=is_first[1:])
        self._starts = is_first.nonzero()[0]
        self.rank = is_first.cumsum() - 1  # Of each lane's warp, among these.
        self.count = self._starts.size
        self.present = self.reduce(np.bitwise_or, self.bit)
        self.existing = uniform(FULL_MASK)
        if lanes.width % WARP_SIZE:
            self.existing = (1 << np.minimum(lanes.width - (lanes.thread - self.lane), WARP_SIZE)) - 1
        self.complete = not np.count_nonzero(self.present != self.existing)
        self.routes: dict[tuple[WarpCall, int], tuple[np.ndarray, np.ndarray, LaneValues]] = {}

    @staticmethod
    def of(lanes: Any) -> "Warps":
        if lanes.warps is None:
            lanes.warps = Warps(lanes)
        return lanes.warps

    def spread(self, values: LaneValues) -> np.ndarray:
        """With a last axis over the lanes."""
        if values.ndim and values.shape[-1] == self.lane.size:
            return values
        return np.broadcast_to(values, (*values.shape[:-1], self.lane.size))

    def reduce(self, ufunc: np.ufunc, values: LaneValues) -> np.ndarray:
        """Gives each lane the reduction over its warp."""
        return ufunc.reduceat(self.spread(values), self._starts, axis=-1).take(self.rank, axis=-1)

    def each(self, work: Callable[..., list[np.ndarray]], operands: Sequence[LaneValues]) -> list[np.ndarray]:
        """Runs work that takes and gives a row for each warp. The warps must be full."""
        spread = np.broadcast_arrays(*map(self.spread, operands))
        return [result.reshape(spread[0].shape) for result in work([each.reshape(-1, WARP_SIZE) for each in spread])]

    def ballot(self, flags: LaneValues) -> np.ndarray:
        return self.reduce(np.bitwise_or, self.bit * flags)

    def divided(self, flags: LaneValues, lanes: int) -> int:
        """How many warps, of so many lanes in all, have flags of both kinds."""
        flags = self.spread(flags)
        some, every = (each.reduceat(flags, self._starts, axis=-1) for each in (np.logical_or, np.logical_and))
        return int(np.count_nonzero(some != every)) * (lanes // flags.size)

    def peers(self, keys: LaneValues) -> np.ndarray:
        """For each lane, the mask of the lanes of its warp that have the same key."""
        if not keys.ndim:
            return self.present
        keys = self.spread(keys)
        rank = (np.arange(keys.size // self.lane.size)[:, None] * self.lane.size + self.rank).reshape(-1)
        order = np.lexsort((keys.reshape(-1), rank))
        sorted_keys, rank = keys.reshape(-1)[order], rank[order]
        is_first = np.concatenate([[True], (sorted_keys[1:] != sorted_keys[:-1]) | (rank[1:] != rank[:-1])])
        masks = np.bitwise_or.reduceat(self.bit.take(order, mode="wrap"), is_first.nonzero()[0])
        result = np.empty(keys.size, np.int64)
        result[order] = masks[is_first.cumsum() - 1]
        return result.reshape(keys.shape)

    @cached_property
    def _first_places(self) -> np.ndarray:
        return self.rank * WARP_SIZE

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.zeros(self._starts.size * WARP_SIZE, np.int64)
        places[self._first_places + self.lane] = np.arange(self.lane.size)
        return places

    def place_of(self, lane: LaneValues) -> np.ndarray:
        """Where on the last axis a lane of each one's own warp is, if it is present."""
        return self._places.take(self._first_places + lane, mode="wrap")

    def fetch(self, values: LaneValues, places: np.ndarray) -> LaneValues:
        if not values.ndim or values.shape[-1] != self.lane.size:
            return values
        if places.ndim == 1:
            return values.take(places, axis=-1)
        return np.take_along_axis(np.broadcast_to(values, places.shape), places, axis=-1)


class Exchange(NamedTuple):
    """A collective's results. A shuffle adds the lane that each one read, its place, and whether it was absent."""

    results: tuple[LaneValues, ...] = ()
    source: LaneValues | None = None
    places: LaneValues | None = None
    absent: LaneValues = FALSE


# The source lane for each shuffle. PTX keeps five bits of the operand; a lane with no such source reads itself.
_SOURCES: dict[WarpCall, Callable[[np.ndarray, LaneValues], LaneValues]] = {
    WarpCall.SHUFFLE: lambda lane, operand: operand + 0 * lane,
    WarpCall.SHUFFLE_UP: lambda lane, operand: lane - operand * (lane >= operand),
    WarpCall.SHUFFLE_DOWN: lambda lane, operand: lane + operand * (lane + operand < WARP_SIZE),
    WarpCall.SHUFFLE_XOR: lambda lane, operand: lane ^ operand,
}


def exchange(call: WarpCall, warps: Warps, mask: LaneValues, operands: list[LaneValues]) -> Exchange:
    """Runs a collective among lanes that have all arrived."""
    if call in _SOURCES:
        return _shuffle(call, warps, mask, *operands)
    if call is WarpCall.SYNC:
        return Exchange()
    members = warps.present & mask
    if call in (WarpCall.MATCH_ANY, WarpCall.MATCH_ALL):
        same = warps.peers(operands[0].view(f"u{operands[0].dtype.itemsize}")) & mask
        if call is WarpCall.MATCH_ANY:
            return Exchange((same.astype(np.int32),))
        return Exchange(((members * (same == members)).astype(np.int32), same == members))
    if call in REDUCTIONS:
        return Exchange((_reduce(REDUCTIONS[call], warps, mask, operands[0]),))
    ayes = warps.ballot(operands[0]) & mask
    return Exchange((_VOTES[call](ayes, members),))


_VOTES: dict[WarpCall, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    WarpCall.BALLOT: lambda ayes, members: ayes.astype(np.int32),
    WarpCall.ANY: lambda ayes, members: ayes != 0,
    WarpCall.ALL: lambda ayes, members: ayes == members,
    WarpCall.EQUAL: lambda ayes, members: (ayes == 0) | (ayes == members),
}


REDUCTIONS: dict[WarpCall, np.ufunc] = {
    WarpCall.REDUCE_ADD: np.add,
    WarpCall.REDUCE_MIN: np.minimum,
    WarpCall.REDUCE_MAX: np.maximum,
    WarpCall.REDUCE_AND: np.bitwise_and,
    WarpCall.REDUCE_OR: np.bitwise_or,
    WarpCall.REDUCE_XOR: np.bitwise_xor,
}


def _reduce(ufunc: np.ufunc, warps: Warps, mask: LaneValues, values: LaneValues) -> LaneValues:
    if not np.count_nonzero(warps.present & ~mask):
        return warps.reduce(ufunc, values).astype(values.dtype)
    total, others = values, warps.present & mask & ~warps.bit
    for lane in range(WARP_SIZE):
        total = np.where(others >> lane & 1, ufunc(total, warps.fetch(values, warps.place_of(uniform(lane)))), total)
    return total


def _shuffle(call: WarpCall, warps: Warps, mask: LaneValues, values: LaneValues, operand: LaneValues) -> Exchange:
    key = (call, int(operand) % WARP_SIZE) if not (operand.ndim or mask.ndim) and mask == FULL_MASK else None
    route = warps.routes.get(key) if key else None
    if route is None:
        source = _SOURCES[call](warps.lane, operand & (WARP_SIZE - 1))
        absent = (warps.present & mask) >> source & 1 == 0
        route = source, warps.place_of(source), absent if np.count_nonzero(absent) else FALSE
        if key:
            warps.routes[key] = route
    source, places, absent = route
    fetched = warps.fetch(values, places)
    if absent.ndim:
        fetched = np.where(absent, values.dtype.type(0), fetched)
    return Exchange((fetched,), source, places, absent)
