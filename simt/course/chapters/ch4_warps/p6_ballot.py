"""Compaction by a vote."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch4_warps.common import DIGITS, IN_REGISTERS, LAUNCHES


def spec(a):
    warps = a.reshape(-1, 32)
    out = np.ma.masked_all_like(warps)  # A cell that is never set may hold anything.
    for w, values in enumerate(warps):
        kept = values[values > 0]
        out[w, : kept.size] = kept
    return out, (warps > 0).sum(axis=1)


def case(grid, block, a, label=""):
    warps = a.size // 32
    return Case(
        grid=grid, block=block, out=Output((warps, 32), np.int32), counts=Output(warps, np.int32), a=a, label=label
    )


def cases(rng):
    for grid, block, size in LAUNCHES:
        yield case(grid, block, whole(rng, size, -9, 9, np.int32))
    yield case(1, 64, whole(rng, 64, 1, 10**9, np.int32), "all kept")
    yield case(1, 64, whole(rng, 64, -9, 0, np.int32), "none kept")


PUZZLE = Puzzle(
    title="Ballots",
    lesson="""
    `cuda.ballot_sync(ALL_LANES, condition)` is a **vote**. Every lane gets the same 32-bit number, in which bit k is
    set if the condition holds in lane k. `cuda.popc(bits)` counts the set bits, so it counts the lanes that said yes.

    `cuda.lanemask_lt()` has the bits of the lanes below yours. `x & y` keeps the bits that are set in both. Keep only
    those bits of the ballot, and the count is how many lanes *before you* said yes. That numbers them 0, 1, 2, ... with
    no gaps: a scan of yes and no, in one vote.
    """,
    picture="""
    lane                      0   1   2   3   4   5   6   7
    value                     3  -1   4   0  -5   9   2  -6
    bit of the ballot         1   0   1   0   0   1   1   0      4 are set
    lanes below lane 5        1   1   1   1   1   0   0   0
    both                      1   0   1   0   0   0   0   0      2 are set, so 9 goes to place 2
    packed                    3   4   9   2
    """,
    cuda_c={
        "cuda.ballot_sync(mask, condition)": "__ballot_sync(mask, condition)",
        "cuda.popc(bits)": "__popc(bits)",
        "cuda.lanemask_lt()": "(1u << lane) - 1",
    },
    task="""
    Warp `w` packs those of its values that are greater than 0 at the front of row `out[w]`, in their order, and stores
    how many there are in `counts[w]`. The rest of the row does not matter.
    """,
    stub={"pack_positives": "i = cuda.grid(1)\nwarp, value = i // 32, a[i]\n# Your code here."},
    spec=spec,
    example=case(1, 32, DIGITS - 4),
    cases=cases,
    limits=[*IN_REGISTERS, Limit("busiest.shuffles", at_most=1, why="One vote does the work of a whole scan.")],
    hints=[
        "All 32 lanes vote on `value > 0`, before any `if`.",
        "A lane that keeps its value writes it to column `cuda.popc(votes & cuda.lanemask_lt())`.",
        "One lane stores `cuda.popc(votes)`, even in a warp that keeps nothing.",
    ],
)
