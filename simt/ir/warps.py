"""A set of lanes seen as warps, and as the parties that their masks divide them into.

Masks are int64 here. Everything works along the last axis, so a rectangle's blocks share one layout.
"""

from collections.abc import Callable, Sequence
from functools import cached_property, lru_cache
from typing import Any

import numpy as np

from simt.ir.patterns import any_of
from simt.ir.values import ZERO, LaneValues, uniform
from simt.limits import WARP_SIZE

FULL_MASK = (1 << WARP_SIZE) - 1
LANES = np.arange(WARP_SIZE, dtype=np.int64)
_EVERY_LANE, _MASK = uniform(FULL_MASK), np.dtype("<u4")
_WARP_BITS = WARP_SIZE.bit_length() - 1
_FEW = 512  # Lanes, up to which a call to NumPy costs more than its work.
_MOST_MASKS = 16
_SCRAMBLE, _SLOT_BITS = np.uint64(0x9E3779B97F4A7C15), _WARP_BITS + 1


def warps_in(width: int) -> int:
    return -(-width // WARP_SIZE)


def seat_of(ids: LaneValues, width: int) -> LaneValues:
    """Of lanes that are numbered through blocks of this width: their numbers if each block's last warp were full."""
    return ids + ids // width * (-width % WARP_SIZE) if width % WARP_SIZE else ids


def warp_of(ids: LaneValues, width: int) -> LaneValues:
    return seat_of(ids, width) >> _WARP_BITS


def packed(flags: np.ndarray) -> np.ndarray:
    """A mask, as uint32, for each 32 flags along the last axis."""
    masks = np.packbits(flags, bitorder="little").view(_MASK)
    return masks if flags.ndim == 1 else masks.reshape(*flags.shape[:-1], -1)


def unpacked(masks: np.ndarray) -> np.ndarray:
    """A row of 32 flags for each mask."""
    return np.unpackbits(masks.astype(_MASK).view(np.uint8), bitorder="little").view(np.bool_).reshape(-1, WARP_SIZE)


class Warps:
    """How some lanes lie in their warps. It does not say which warps those are, so sets that lie alike share one."""

    existing = _EVERY_LANE  # For each lane, those of its warp that the block has.

    def __init__(self, ids: np.ndarray, width: int) -> None:
        thread = ids % width if width % WARP_SIZE else ids
        self.size, self.lane = ids.size, thread & WARP_SIZE - 1
        first, is_edge = ids - self.lane, np.ones(ids.size + 1, np.bool_)
        np.not_equal(first[1:], first[:-1], out=is_edge[1:-1])
        edges = is_edge.nonzero()[0]
        self.starts, self.count = edges[:-1], edges.size - 1
        self._sizes: Any = edges[1:] - self.starts
        self.bit = 1 << self.lane
        self.of_each: LaneValues = np.bitwise_or.reduceat(self.bit, self.starts)  # The lanes that each warp has here.
        self.present = self.to_lanes(self.of_each)
        if width % WARP_SIZE:
            self.existing = (1 << np.minimum(width - (thread - self.lane), WARP_SIZE)) - 1
        self.complete = not any_of(self.present != self.existing)
        self._parties: dict[object, Parties] = {}

    @staticmethod
    def of(lanes: Any) -> "Warps":
        if lanes.warps is None:
            ids, width = lanes.ids if lanes.is_flat else lanes.thread, lanes.width
            width = width if width % WARP_SIZE else WARP_SIZE
            if ids.size > _FEW:
                lanes.warps = _layout(ids, width)
            else:
                lanes.warps = _shared_layout((ids - ids.item(0) // width * width).tobytes(), width)
        return lanes.warps

    def numbers(self, lanes: Any) -> np.ndarray:
        """Which warps of the wave these lanes are in. A rectangle has a row of them for each block."""
        firsts = lanes.ids[self.starts] if lanes.is_flat else lanes.block * lanes.width + lanes.thread[self.starts]
        return warp_of(firsts, lanes.width)

    @cached_property
    def rank(self) -> np.ndarray:
        """Of each lane's warp, among these."""
        return self.to_lanes(np.arange(self.count, dtype=np.int64))

    def spread(self, values: LaneValues) -> np.ndarray:
        """With a last axis over the lanes."""
        if values.ndim and values.shape[-1] == self.size:
            return values
        return values.repeat(self.size, -1 if values.ndim else None)

    def to_lanes(self, values: np.ndarray) -> np.ndarray:
        """Gives each lane its warp's value."""
        return values.repeat(self._sizes, -1)

    def reduce(self, ufunc: np.ufunc, values: LaneValues) -> np.ndarray:
        """Gives each lane the reduction over its warp."""
        return self.to_lanes(ufunc.reduceat(self.spread(values), self.starts, axis=-1))

    def each(self, work: Callable[..., list[np.ndarray]], operands: Sequence[LaneValues]) -> list[np.ndarray]:
        """Runs work that takes and gives a row for each warp. The warps must be full."""
        spread = np.broadcast_arrays(*map(self.spread, operands))
        return [result.reshape(spread[0].shape) for result in work([each.reshape(-1, WARP_SIZE) for each in spread])]

    def ballots(self, flags: LaneValues) -> np.ndarray:
        """One for each warp."""
        return np.bitwise_or.reduceat(self.bit * flags, self.starts, axis=-1)

    def divided(self, flags: LaneValues, lanes: int) -> int:
        """How many warps, of so many lanes in all, have flags of both kinds."""
        flags = self.spread(flags)
        some, every = (each.reduceat(flags, self.starts, axis=-1) for each in (np.logical_or, np.logical_and))
        return int(np.count_nonzero(some != every)) * (lanes // flags.size)

    def peers(self, keys: LaneValues) -> LaneValues:
        """For each lane, the mask of the lanes of its warp that have the same key."""
        if not keys.ndim:
            return self.present
        keys = self.spread(keys)
        if keys.size <= _FEW:
            same = keys.take(self._places_in_warp, axis=-1, mode="wrap") == keys[..., None]
            return packed(same.ravel()).reshape(keys.shape) & self.present
        rows = keys.size // self.size
        warp = (np.arange(rows, dtype=np.int64)[:, None] * self.count + self.rank).ravel() if rows > 1 else self.rank
        return _alike(warp, keys.astype(np.uint64).ravel(), np.tile(self.bit, rows)).reshape(keys.shape)

    def pattern(self, values: LaneValues) -> LaneValues | None:
        """The first warp's values, if the lanes are many, and all warps are full and have the same."""
        return None

    def parties(self, mask: LaneValues) -> "Parties":
        """The latest are kept, as a loop comes back with the same masks."""
        if mask.ndim == 2 and not any_of(mask[-1] != mask[0]) and not any_of(mask != mask[0]):
            mask = mask[0].copy()
        is_large = mask.size > _FEW
        key = (mask.shape, is_large or mask.tobytes()) if mask.ndim else mask
        parties = self._parties.get(key)
        if parties is None or (is_large and mask is not parties.mask and any_of(mask != parties.mask)):
            if len(self._parties) == _MOST_MASKS:
                self._parties.clear()
            parties = self._parties[key] = Parties(self, mask)
        return parties

    @cached_property
    def _first_places(self) -> np.ndarray:
        return self.to_lanes(np.arange(0, self.count * WARP_SIZE, WARP_SIZE, dtype=np.int64))

    @cached_property
    def _places(self) -> np.ndarray:
        places = np.zeros(self.count * WARP_SIZE, np.int64)
        places[self._first_places + self.lane] = np.arange(self.size)
        return places

    @cached_property
    def _places_in_warp(self) -> np.ndarray:
        return self._places.reshape(-1, WARP_SIZE).repeat(self._sizes, 0)

    def place_of(self, lane: LaneValues) -> np.ndarray:
        """Where on the last axis a lane of each one's own warp is, if it is present."""
        return self._places.take(self._first_places + lane, mode="wrap")

    def fetch(self, values: LaneValues, places: np.ndarray) -> LaneValues:
        """The places may be one warp's, if that is a pattern for all."""
        if not values.ndim or values.shape[-1] != self.size:
            return values
        if values.ndim == places.ndim == 2:
            return values.take(places + np.arange(0, values.size, self.size)[:, None], mode="wrap")
        if places.size < self.size:
            return values.reshape(-1, WARP_SIZE).take(places, axis=-1, mode="wrap").reshape(values.shape)
        return values.take(places, axis=-1, mode="wrap")


class _FullWarps(Warps):
    """All 32 lanes of each. They need no arrays for most questions."""

    present = of_each = _EVERY_LANE
    complete, _sizes = True, WARP_SIZE

    def __init__(self, size: int) -> None:
        self.size, self.count, self._parties = size, size // WARP_SIZE, {}
        self.starts = np.arange(0, size, WARP_SIZE)

    @cached_property
    def lane(self) -> np.ndarray:
        return np.tile(LANES, self.count)

    @cached_property
    def bit(self) -> np.ndarray:
        return np.tile(1 << LANES, self.count)

    def ballots(self, flags: LaneValues) -> np.ndarray:
        return packed(self.spread(flags))

    def pattern(self, values: LaneValues) -> LaneValues | None:
        if self.size <= _FEW or (values.ndim and values.shape != (self.size,)):
            return None
        if not values.ndim:
            return values
        return None if any_of(values[WARP_SIZE:] != values[:-WARP_SIZE]) else values[:WARP_SIZE].copy()

    def place_of(self, lane: LaneValues) -> np.ndarray:
        return self._first_places + lane


ONE_WARP = _FullWarps(WARP_SIZE)


def _layout(ids: np.ndarray, width: int) -> Warps:
    may_be_full = width == WARP_SIZE and not ids.size % WARP_SIZE
    if may_be_full and not any_of(ids[::WARP_SIZE] | WARP_SIZE - 1 != ids[WARP_SIZE - 1 :: WARP_SIZE]):
        return _FullWarps(ids.size)
    return Warps(ids, width)


@lru_cache(maxsize=32)
def _shared_layout(ids: bytes, width: int) -> Warps:
    return _layout(np.frombuffer(ids, np.int64), width)


def _alike(warp: np.ndarray, keys: np.ndarray, bit: np.ndarray) -> np.ndarray:
    """Each warp has a hash table, in which lanes add up their bits. Those whose slot another key took go again."""
    keys = keys * _SCRAMBLE
    slot = (keys >> np.uint64(64 - _SLOT_BITS)).view(np.int64) + (warp << _SLOT_BITS)
    holders = np.empty(warp.item(-1) + 1 << _SLOT_BITS, np.uint64)
    holders[slot] = keys
    lost = (holders.take(slot, mode="wrap") != keys).nonzero()[0]
    slot[lost] = holders.size
    masks = np.zeros(holders.size + 1, np.int64)
    np.add.at(masks, slot, bit)
    masks = masks.take(slot, mode="wrap")
    if lost.size:
        masks[lost] = _alike(warp[lost], keys[lost], bit[lost])
    return masks


class Parties:
    """A party is the lanes of one warp that came with one mask. Values are over the lanes."""

    peers: LaneValues  # The lanes of its party.
    lacking: LaneValues  # Those that its mask names and its block has, but its party has not.
    is_short: bool  # Whether any lacks one.
    has_outsiders: bool  # Whether any is not in its own mask.
    span_warps: bool  # If so, each is all that is here of its warp, and names all of that.
    model: "Parties | None"  # Those of one warp, if it is a pattern for all.

    def __init__(self, warps: Warps, mask: LaneValues) -> None:
        self.mask, self.routes = mask, dict[object, Any]()
        self.is_plain = not mask.ndim and bool(mask == FULL_MASK)
        self.members = mask & warps.present  # Those that the mask names and that are here, with any mask.
        pattern = warps.pattern(mask)
        self.model = None if pattern is None else ONE_WARP.parties(pattern)
        if self.model and not (self.model.has_outsiders or self.model.is_short):
            self.peers, self.span_warps, self.has_outsiders, self.lacking = mask, self.model.span_warps, False, ZERO
        else:
            self.span_warps = not any_of(mask != warps.present if mask.ndim else self.members != warps.present)
            self.peers = warps.present if self.span_warps else warps.peers(mask)
            self.has_outsiders = not self.span_warps and any_of(mask & warps.bit == 0)
            self.lacking = ZERO if self.span_warps and mask.ndim else mask & warps.existing & ~self.peers
        self.is_short, self._existing = any_of(self.lacking), warps.existing

    @cached_property
    def names_everyone(self) -> bool:
        """Whether each mask names all that there is of its warp."""
        return not any_of(self._existing & ~self.mask)

    @cached_property
    def leader(self) -> LaneValues:
        """The lowest lane of the party."""
        return np.bitwise_count(self.peers ^ self.peers - 1).astype(np.int64) - 1
