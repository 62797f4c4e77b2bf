"""Sorting a row that rises and then falls."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle
from simt.course.chapters.ch7_sorting.common import IN_SHARED_MEMORY, tied_keys


def spec(a):
    return np.sort(a, axis=1)


def cases(rng):
    for rows, length in ((3, 2), (2, 16), (3, 64), (2, 512)):
        a = np.sort(tied_keys(rng, (rows, 2, length // 2), length))
        a[:, 1] = a[:, 1, ::-1]
        yield Case(grid=rows, block=length // 2, out=Output((rows, length)), a=a.reshape(rows, length))


PUZZLE = Puzzle(
    title="Bitonic merge",
    lesson="""
    A row that rises and then falls is called **bitonic**, and so is one that you get by moving cells from its front to
    its back. Take a step on it at a distance of half its length, and two things come true: no key in the left half is
    larger than any in the right, and each half is bitonic again.

    So take the next step at half that distance, which treats both halves at once, and so on down to 1. The row is then
    sorted. This **merge** takes only 9 steps for 512 keys.

    Each step reads cells that other threads wrote in the step before, so a barrier goes between them. That holds even
    for a single warp. cutorch left the barriers out for rows of up to 64, trusting the lanes to move in step, and on an
    H100 that code missorts many of its rows.
    """,
    picture="""
    bitonic        1   4   6   9   8   5   3   2
    distance 4     1   4   3   2 | 8   5   6   9
    distance 2     1   2 | 3   4 | 6   5 | 8   9
    distance 1     1 | 2 | 3 | 4 | 5 | 6 | 8 | 9
    """,
    task="""
    Each row of `a` rises for its first half and falls for its second. Block `b` stores row `b`, sorted, in `out[b]`.
    The length is a power of two up to `MAX_TILE`, and a block has half that many threads.

    The last puzzle is given as `left_of` and `order_keys`. Pass `False` for `backwards`.
    """,
    stub={"merge_rows": "keys = cuda.shared.array(MAX_TILE, np.float32)\n# Your code here."},
    spec=spec,
    example=Case(grid=1, block=4, out=Output((1, 8)), a=np.float32([[1, 4, 6, 9, 8, 5, 3, 2]])),
    cases=cases,
    tolerance=0,
    limits=[
        IN_SHARED_MEMORY,
        Limit(
            "busiest.shared_loads",
            at_most=lambda block: 6 * block.bit_length() + 4,
            why="Each thread orders one pair at each distance. A merge is much less work than a sort.",
        ),
        Limit(
            "total.shared_stores",
            at_least=lambda a: 2 * a.size + 1 if a.shape[1] >= 512 else None,
            why="Merge by exchanging keys in the tile, not by searching for each key's place.",
        ),
    ],
    hints=[
        "Copy the row in, and at the end out, with `for i in range(cuda.threadIdx.x, length, cuda.blockDim.x):`.",
        "Start with `distance = length // 2`, and halve it `while distance > 0`. Your pair is `cuda.threadIdx.x`.",
        "Put a barrier before every step, and one more before copying out.",
    ],
)
