"""Who waits at which warp collective. An arrival or an exit costs no work for the lanes of other warps."""

from functools import cached_property, reduce
from operator import or_
from typing import Any

import numpy as np

from simt.ir.patterns import any_of
from simt.ir.values import LaneValues
from simt.ir.warps import FULL_MASK, LANES, Warps, packed, seat_of, unpacked, warps_in
from simt.limits import WARP_SIZE

_NOWHERE = -1
_MOST_UNFILED = 8


class Lobby:
    """Of the lanes of a wave. A site is a basic block that ends in a collective; `counts` has the lanes at each."""

    def __init__(self, whole: Any, counts: dict[int, int]) -> None:
        self._whole, self._counts, self.survivors = whole, counts, whole.count
        self._first_lanes = (whole.ids[:: whole.width, None] + np.arange(0, whole.width, WARP_SIZE)).reshape(-1, 1)
        self._alive = np.full((whole.height, warps_in(whole.width)), Warps.of(whole).of_each).ravel()
        self._sites = np.full((self._alive.size, WARP_SIZE), _NOWHERE, np.int32)
        self._seats = self._sites.ravel()
        self._stirred = np.zeros(self._alive.size, np.bool_)  # The warps in which a lane has arrived or exited.

    def enter(self, site: int, lanes: Any) -> None:
        self._seats[seats := seat_of(lanes.ids, lanes.width)] = site
        self._stirred[seats // WARP_SIZE] = True
        self._counts[site] = self._counts.get(site, 0) + lanes.count

    def leave(self, site: int, lanes: Any) -> None:
        self._seats[seat_of(lanes.ids, lanes.width)] = _NOWHERE
        self._counts[site] -= lanes.count
        if not self._counts[site]:
            del self._counts[site]

    def note_exits(self, is_alive: np.ndarray, survivors: int) -> None:
        alive = Warps.of(self._whole).ballots(is_alive.reshape(self._whole.shape)).ravel()
        self._stirred |= alive != self._alive
        self._alive[:], self.survivors = alive, survivors

    def alive(self, lanes: Any) -> np.ndarray:
        """For each lane, the live ones of its warp."""
        warps = Warps.of(lanes)
        return warps.to_lanes(self._alive[warps.numbers(lanes)])

    def take_stirred(self) -> np.ndarray:
        """The only warps in which a collective can have become complete since the last time."""
        numbers = self._stirred.nonzero()[0]
        self._stirred[numbers] = False
        return numbers

    def hopeful(self, masks: dict[int, LaneValues], numbers: np.ndarray) -> np.ndarray:
        """The lanes in these warps at the sites of these masks, but for warps that lack one whom all masks name."""
        sites, named = self._sites.take(numbers, axis=0), FULL_MASK
        here = reduce(or_, [sites == site for site in masks])
        for mask in masks.values():
            named &= 0 if mask.ndim else int(mask)
        chosen = (~packed(here.ravel()) & named & self._alive[numbers] == 0).nonzero()[0]
        return (self._first_lanes[numbers[chosen]] + LANES)[here[chosen]] if chosen.size else chosen

    def at(self, site: int) -> np.ndarray:
        """All the lanes that wait there."""
        return (self._first_lanes + LANES)[self._sites == site]

    def sites_of(self, lanes: Any) -> np.ndarray:
        return self._seats[seat_of(lanes.ids, lanes.width)]


class PartialCalls:
    """The site and the mask of each lane's last call with a partial mask. Few are ever asked for."""

    def __init__(self, count: int) -> None:
        self._count, self._is_used = count, False
        self._unfiled: dict[Any, tuple[int, LaneValues]] = {}  # By set of lanes, from the earliest.

    @cached_property
    def _last(self) -> np.ndarray:
        """As site << 32 | mask."""
        return np.full(self._count, -1, np.int64)

    def note(self, site: int, lanes: Any, mask: LaneValues) -> None:
        if self._unfiled.pop(lanes, None) is None and len(self._unfiled) == _MOST_UNFILED:
            self._file()
        self._unfiled[lanes], self._is_used = (site, mask), True

    def _file(self) -> None:
        for lanes, (site, mask) in self._unfiled.items():
            self._last[lanes.ids.reshape(lanes.shape)] = mask | site << WARP_SIZE
        self._unfiled.clear()

    def snub(self, site: int, lanes: Any, mask: LaneValues, gone: LaneValues) -> list[tuple[np.ndarray, int]]:
        """Looks among the exited lanes that each one names for a last call at this site that left that one out.

        If it finds one, it returns the lanes that were left out, and the lane that did it, each with a mask.
        """
        if not self._is_used:
            return []
        self._file()
        caller, named = unpacked(lanes.flat(gone)).nonzero()
        own = lanes.flat(Warps.of(lanes).lane)[caller]
        theirs = self._last[others := lanes.ids[caller] - own + named]
        differs = (theirs >> WARP_SIZE == site) & (theirs >> own & 1 == 0)
        if not any_of(differs):
            return []
        pairs = (differs & (named == named[differs].min())).nonzero()[0]
        masks = int(lanes.flat(mask)[caller[pairs[0]]]), int(theirs[pairs[0]]) & FULL_MASK
        return [(lanes.ids[caller[pairs]], masks[0]), (others[pairs[:1]], masks[1])]
