"""Lanes grouped by the value that they hold."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a):
    out = np.zeros_like(a)
    for start in range(0, a.size, 32):
        warp = a[start : start + 32]
        _, first, count = np.unique(warp, return_index=True, return_counts=True)
        out[start + first] = count
    return out


def case(grid, block, a, label=""):
    return Case(grid=grid, block=block, out=Output(a.size, np.int32), a=a, label=label)


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield case(grid, block, rng.choice(whole(rng, 12, -(10**9), 10**9, np.int32), size))
    yield case(1, 64, np.full(64, rng.integers(99), np.int32), "all equal")
    yield case(1, 64, rng.permutation(64).astype(np.int32), "all different")
    one_bit_apart = whole(rng, 1, 2**30, 2**31 - 1, np.int32) ^ np.int32(1) << np.arange(32, dtype=np.int32)
    yield case(1, 32, one_bit_apart, "values that differ in few bits")


PUZZLE = Puzzle(
    title="Match",
    lesson="""
    A ballot splits a warp in two. `cuda.match_any_sync(ALL_LANES, value)` splits it into as many groups as there are
    different values: each lane gets a mask of its **peers**, the lanes that hold the same value as it does, itself
    included.

    All that you did with a ballot works on this mask. It can be counted, and its lowest lane can act for the group as
    its **leader**. Histograms and hash tables use this to make one update for each key, not one for each lane.
    """,
    picture="""
    lane                 0   1   2   3   4   5   6   7
    value                7   2   7   7   5   2   7   9
    peers of a 7         1   0   1   1   0   0   1   0
    peers of a 2         0   1   0   0   0   1   0   0
    out                  4   2   0   0   1   0   0   1
    """,
    cuda_c={"cuda.match_any_sync(mask, value)": "__match_any_sync(mask, value)"},
    task="""
    If no lower lane of the warp holds the same value as `a[i]`, store in `out[i]` how many lanes of the warp hold it.
    Otherwise store 0.
    """,
    stub={"count_peers": "i = cuda.grid(1)\nvalue = a[i]\n# Your code here."},
    spec=spec,
    example=case(1, 32, DIGITS),
    cases=cases,
    limits=[
        *IN_REGISTERS,
        Limit(
            "shuffles and votes by the busiest thread",
            measure=lambda costs: costs.busiest.shuffles + costs.busiest.votes,
            at_most=2,
            why="One match compares a lane with all the others.",
        ),
    ],
    hints=[
        "One match gives you a mask. What does `cuda.popc` of it count?",
        "A lane is the leader if it is the mask's lowest: `cuda.laneid == cuda.ffs(peers) - 1`.",
    ],
)
