"""What each warp collective computes, among lanes that have all arrived."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from simt.ir.instructions import WarpCall
from simt.ir.patterns import any_of
from simt.ir.values import FALSE, LaneValues
from simt.ir.warps import ONE_WARP, Parties, Warps
from simt.limits import MAX_BLOCK_THREADS, WARP_SIZE

_MOST_ROUTES = 2 * WARP_SIZE


class Route(NamedTuple):
    """The lane that each one reads in a shuffle, its place, and whether it is absent."""

    source: LaneValues
    places: LaneValues
    absent: LaneValues


# A collective's results, and a shuffle's route.
Exchange = tuple[tuple[LaneValues, ...], Route | None]

# The source lane for each shuffle. PTX keeps five bits of the operand; a lane with no such source reads itself.
_SOURCES: dict[WarpCall, Callable[[Warps, LaneValues], LaneValues]] = {
    WarpCall.SHUFFLE: lambda warps, operand: warps.spread(operand.astype(np.int64, copy=False)),
    WarpCall.SHUFFLE_UP: lambda warps, operand: warps.lane - operand * (warps.lane >= operand),
    WarpCall.SHUFFLE_DOWN: lambda warps, operand: warps.lane + operand * (warps.lane + operand < WARP_SIZE),
    WarpCall.SHUFFLE_XOR: lambda warps, operand: warps.lane ^ operand,
}

_VOTES: dict[WarpCall, Callable[[np.ndarray, np.ndarray], np.ndarray]] = {
    WarpCall.BALLOT: lambda ayes, members: ayes.astype(np.int32),
    WarpCall.ANY: lambda ayes, members: ayes.astype(np.bool_),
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


def exchange(call: WarpCall, warps: Warps, parties: Parties, operands: list[LaneValues]) -> Exchange:
    if not operands:
        return (), None
    values = operands[0]
    if call in _SOURCES:
        route = _route(call, warps, parties, operands[1])
        fetched = warps.fetch(values, route.places)
        return (np.where(route.absent, values.dtype.type(0), fetched) if route.absent.ndim else fetched,), route
    if vote := _VOTES.get(call):
        if parties.span_warps:
            return (warps.to_lanes(vote(warps.ballots(values), warps.of_each)),), None
        return (vote(warps.to_lanes(warps.ballots(values)) & parties.mask, parties.members),), None
    if call in REDUCTIONS:
        return (_reduce(REDUCTIONS[call], warps, parties, values),), None
    same = warps.spread(warps.peers(values.view(f"u{values.dtype.itemsize}")) & parties.mask)
    if call is WarpCall.MATCH_ANY:
        return (same.astype(np.int32),), None
    agree = same == parties.members
    return ((parties.members * agree).astype(np.int32), agree), None


def passed_on(warps: Warps, parties: Parties, route: Route | None, codes: LaneValues) -> LaneValues:
    """The codes of undefined results, from those of the operands. 0 stands for a defined value."""
    if route:
        return warps.fetch(codes, route.places)
    return warps.reduce(np.maximum, codes) * (warps.to_lanes(warps.ballots(codes != 0)) & parties.mask != 0)


def _reduce(ufunc: np.ufunc, warps: Warps, parties: Parties, values: LaneValues) -> LaneValues:
    if parties.span_warps:
        return warps.reduce(ufunc, values).astype(values.dtype, copy=False)
    values, leader = np.broadcast_arrays(values, warps.place_of(parties.leader))
    leader = (leader + np.arange(0, leader.size, warps.size).reshape(*leader.shape[:-1], 1)).ravel()
    totals, others = values.flatten(), leader != np.arange(leader.size)
    ufunc.at(totals, leader[others], totals[others])
    return totals[leader].reshape(values.shape)


def _route(call: WarpCall, warps: Warps, parties: Parties, operand: LaneValues) -> Route:
    """It is kept, unless it is likely to depend on data."""
    if operand.ndim > 1 or operand.size > MAX_BLOCK_THREADS or parties.mask.ndim > 1:
        return _new_route(call, warps, parties, operand)
    route = parties.routes.get(key := (call, operand.ndim, operand.tobytes()))
    if route is None:
        if len(parties.routes) == _MOST_ROUTES:
            parties.routes.clear()
        route = parties.routes[key] = _new_route(call, warps, parties, operand)
    return route


def _new_route(call: WarpCall, warps: Warps, parties: Parties, operand: LaneValues) -> Route:
    if parties.model and (pattern := warps.pattern(operand)) is not None:
        source, places, absent = _route(call, ONE_WARP, parties.model, pattern)
        return Route(np.tile(source, warps.count), places, np.tile(absent, warps.count) if absent.ndim else FALSE)
    source = _SOURCES[call](warps, operand & WARP_SIZE - 1)
    is_anyone = parties.is_plain and not parties.members.ndim
    absent = FALSE if is_anyone else parties.members >> source & 1 == 0
    return Route(source, warps.place_of(source), absent if any_of(absent) else FALSE)
