"""Collectives and syncwarps on every layout of lanes, held against their definitions lane by lane."""

from functools import reduce

import numpy as np
import pytest

from simt.checks.races.ordering import Clock, ordered
from simt.ir.exchanges import exchange
from simt.ir.instructions import WarpCall
from simt.ir.lobby import Lobby
from simt.ir.values import uniform
from simt.ir.warps import FULL_MASK, Warps, warp_of
from simt.machine.lanes import Lanes

SHAPES = [(1, 32), (1, 48), (3, 20), (2, 64), (12, 96), (9, 100), (2, 640)]
SOURCES = {
    WarpCall.SHUFFLE: lambda lane, operand: operand,
    WarpCall.SHUFFLE_UP: lambda lane, operand: lane - operand if lane >= operand else lane,
    WarpCall.SHUFFLE_DOWN: lambda lane, operand: lane + operand if lane + operand < 32 else lane,
    WarpCall.SHUFFLE_XOR: lambda lane, operand: lane ^ operand,
}


def layouts(rng, whole):
    """All lanes, as they are and as a list; some threads of each block; some warps; and any lanes."""
    listed = whole.listed()
    yield from (whole, listed, whole.subset(whole.thread % 3 > 0))
    yield listed.where(warp_of(listed.ids, whole.width) % 3 != 1)[0]
    yield listed.where(rng.random(whole.count) < 0.7)[0]


def masks(rng, lanes):
    """All lanes, those that are there, tiles, and parties that differ from warp to warp."""
    warps = Warps.of(lanes)
    tiles = 0xFF << (lanes.thread & 24)
    yield from (uniform(FULL_MASK), warps.spread(warps.present), tiles, np.broadcast_to(tiles, lanes.shape).copy())
    yield warps.peers(rng.integers(0, 3, lanes.shape))


def neighbours(lanes, mask):
    """For each lane: its number in its warp, and the place of each lane that is in its mask and among the lanes."""
    place = {number: place for place, number in enumerate(lanes.ids.tolist())}
    for number, its_mask in zip(place, lanes.each(mask), strict=True):
        first = number - (own := number % lanes.width % 32)
        existing = range(min(32, lanes.width - first % lanes.width))
        yield own, {lane: place[first + lane] for lane in existing if its_mask >> lane & 1 and first + lane in place}


@pytest.mark.parametrize("shape", SHAPES)
def test_each_collective_follows_its_definition(shape):
    rng = np.random.default_rng(shape)
    for lanes in layouts(rng, Lanes.whole(*shape)):
        for mask in masks(rng, lanes):
            check_collectives(rng, lanes, mask)


def check_collectives(rng, lanes, mask):
    warps = Warps.of(lanes)
    values = rng.choice(rng.integers(-(2**31), 2**31, 24, np.int32), lanes.shape)
    given, around = lanes.each(values), list(neighbours(lanes, mask))

    def run(call, *operands):
        return lanes.each(exchange(call, warps, warps.parties(mask), list(operands))[0][0])

    def bits(results):
        return [each & FULL_MASK for each in results]

    ayes = [sum(1 << lane for lane, place in near.items() if given[place] > 0) for _, near in around]
    assert bits(run(WarpCall.BALLOT, values > 0)) == ayes
    assert run(WarpCall.ALL, values > 0) == [all(given[place] > 0 for place in near.values()) for _, near in around]
    assert bits(run(WarpCall.MATCH_ANY, values)) == [
        sum(1 << lane for lane, place in near.items() if given[place] == value)
        for value, (_, near) in zip(given, around, strict=True)
    ]
    call, combine = [(WarpCall.REDUCE_MIN, min), (WarpCall.REDUCE_XOR, int.__xor__)][rng.integers(2)]
    assert run(call, values) == [reduce(combine, (given[place] for place in near.values())) for _, near in around]
    for operand in (uniform(3), uniform(3), (lanes.thread + 1) % 32, rng.integers(0, 32, lanes.shape)):
        call = list(SOURCES)[rng.integers(4)]
        pairs = zip(around, lanes.each(operand), strict=True)
        places = [near.get(SOURCES[call](own, its_operand)) for (own, near), its_operand in pairs]
        assert run(call, values, operand) == [0 if place is None else given[place] for place in places]


@pytest.mark.parametrize("shape", SHAPES)
def test_syncwarps_order_what_vector_clocks_do(shape):
    rng, whole = np.random.default_rng(shape), Lanes.whole(*shape)
    own = whole.flat(whole.thread) % 32
    knows, clocks, expected = np.zeros((whole.count, 32), np.int64), [Clock(whole, 0, 0)], []
    sets = list(layouts(rng, whole))
    lanes, mask = whole, uniform(FULL_MASK)
    for time in range(1, 25):
        if rng.random() < 0.7:
            lanes = sets[rng.integers(len(sets))]
            choices = list(masks(rng, lanes))
            # Only tiles name lanes that are not there, as they would lanes that have exited.
            mask = choices[rng.integers(0 if Warps.of(lanes).complete else 1, len(choices))]
        before = knows.copy()
        for number, its_mask in zip(lanes.ids.tolist(), lanes.each(mask), strict=True):
            first = number - own[number]
            named = [lane for lane in range(min(32, whole.width - first % whole.width)) if its_mask >> lane & 1]
            knows[number] = before[first + np.array(named)].max(axis=0)
            knows[number, named] = time
        clocks.append(clocks[-1].after_warp_sync(lanes, mask, time))
        later = rng.choice(lanes.ids, 200)
        earlier = later - rng.integers(0, own[later] + 1)
        expected.append((earlier, later, np.full(200, time), knows[later, own[earlier]]))
    earlier, later, clock, known = map(np.concatenate, zip(*expected, strict=True))
    assert ordered(earlier, known - 1, later, clock, clocks).all()
    assert (ordered(earlier, known, later, clock, clocks) == (earlier == later)).all()


def test_only_warps_with_an_arrival_or_an_exit_are_looked_at_again():
    whole, counts = Lanes.whole(2, 48), {}
    lobby, full = Lobby(whole, counts), {7: uniform(FULL_MASK)}
    lobby.enter(7, whole.subset(whole.thread % 32 > 0))
    assert lobby.hopeful(full, lobby.take_stirred()).size == 0
    assert lobby.take_stirred().size == 0

    lobby.enter(7, Lanes(2, 48, np.array([80])))
    assert lobby.hopeful(full, lobby.take_stirred()).tolist() == list(range(80, 96))
    lobby.leave(7, Lanes(2, 48, np.arange(80, 96)))

    lobby.note_exits(np.arange(96) != 48, 95)
    assert lobby.hopeful(full, lobby.take_stirred()).tolist() == list(range(49, 80))
    assert counts == {7: lobby.at(7).size} == {7: 77}
