"""A reduction that leaves its result in every lane."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, fractions, lowest_rows
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a, width):
    groups = a.reshape(-1, width)
    return (groups - groups.max(axis=1, keepdims=True)).ravel()


def cases(rng):
    for (grid, block, size), width in zip(LAUNCHES, (2, 32, 8, 16), strict=True):
        yield Case(grid=grid, block=block, out=Output(size), a=fractions(rng, size), width=width)
    yield Case(grid=2, block=96, out=Output(192), a=fractions(rng, 192, -999, -1), width=32, label="all negative")
    lowest = lowest_rows(rng, 32)[:2].ravel()
    yield Case(grid=1, block=64, out=Output(64), a=lowest, width=32, label="-inf and the lowest float32")


PUZZLE = Puzzle(
    title="Butterfly",
    lesson="""
    Often every lane needs the result of a reduction. `cuda.shfl_xor_sync(ALL_LANES, value, d)` gives lane k the value
    of lane `k ^ d`. The operator `^`, *exclusive or*, flips those bits of `k` that are set in `d`. When `d` is a power
    of two, that is the lane whose number differs in one bit, and its partner is lane k in turn: the two **swap**.

    If both then keep the larger value, both know the maximum of the pair. A swap at distance 2 tells all four lanes
    the maximum of two pairs, and so on. No lane drops out, and you can stop at any group size. Drawn with lines, the
    swaps look like wings, so this is called a **butterfly**.
    """,
    picture="""
    lane              0   1   2   3   4   5   6   7
    value             3   1   4   1   5   9   2   6
    max with k ^ 1    3   3 | 4   4 | 9   9 | 6   6
    max with k ^ 2    4   4   4   4 | 9   9   9   9
    max with k ^ 4    9   9   9   9   9   9   9   9
    """,
    cuda_c={"cuda.shfl_xor_sync(mask, value, d)": "__shfl_xor_sync(mask, value, d)"},
    task="""
    Cut `a` into groups of `width` adjacent cells, where `width` is 2, 4, 8, 16 or 32. Store in `out[i]` the thread's
    own value, less the largest in its group. A value may be `-np.inf`, but every group has a finite one.
    """,
    stub={"below_the_peak": "i = cuda.grid(1)\nvalue = a[i]\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=32, out=Output(32), a=DIGITS.astype(np.float32), width=4),
    cases=cases,
    limits=[
        *IN_REGISTERS,
        Limit(
            "busiest.shuffles",
            at_most=lambda width: int(np.log2(width)),
            why="One for each doubling of the group, with no broadcast at the end.",
        ),
    ],
    hints=[
        "Keep two variables: your own value, and the largest that you have heard of so far.",
        "Start with `distance = 1` and double it `while distance < width`.",
        "Each round is `peak = max(peak, cuda.shfl_xor_sync(ALL_LANES, peak, distance))`.",
    ],
)
