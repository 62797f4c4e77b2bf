"""A warp for each row."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, NO_SHARED_MEMORY, Limit, Puzzle, peak_in_each
from simt.course.chapters.ch6_reduction.common import EXTREMES, awkward_rows, extreme_rows, rows_case, shared_by, spec


def cases(rng):
    for rows, length, grid, block in (
        (3, 1, 1, 128),
        (5, 33, 1, 64),
        (18, 2, 1, 32),
        (6, 96, 2, 96),
        (23, rng.integers(65, 96), 3, 128),
    ):
        yield rows_case(grid, block, awkward_rows(rng, rows, length))
    yield rows_case(2, 128, extreme_rows(rng, 270), EXTREMES)
    yield rows_case(8, 128, peak_in_each(rng, 65), "a peak in each column")


PUZZLE = Puzzle(
    title="A warp for each row",
    lesson="""
    A longer row goes to a warp, in two stages. First each lane finds the best of its **share**: lane k reads columns k,
    k + 32, k + 64, so that the warp always reads adjacent cells. Then the warp folds its 32 candidates with
    `cuda.shfl_down_sync`, as it folded a sum in chapter 4.

    A shuffle moves one number, and a candidate is two. Shuffle the value and the index separately, by the same
    distance, and put the pair together again before you compare.

    If the row is short, some lanes have no share. They hold `NOBODY` and shuffle with the rest.
    """,
    picture="""
    column     0   1   2   3 | 4   5            a warp of 4, to keep it short
    value      3   8   4   1 | 8   6
    lane       0   1   2   3 | 0   1
    shares    (8, 4)  (8, 1)  (4, 2)  (1, 3)
    down 2    (8, 4)  (8, 1)
    down 1    (8, 1)
    """,
    task="""
    The same result, with a warp for each row. Write `best_of_warp`, which folds the 32 lanes' candidates so that lane 0
    gets the best, and the kernel that uses it. Blocks are whole warps. There may be fewer warps than rows, or more.

    The last puzzle's loop is given as `best_of_share`. It takes a row, which you get as `a[row]`.
    """,
    stub={"best_of_warp": "return best  # Your code here.", "argmax_by_warps": ""},
    spec=spec,
    example=rows_case(1, 64, np.float32([[3, 8, 4, 1, 8, 6], [-5, -3, -9, -3, -4, -2]])),
    cases=cases,
    limits=[
        shared_by(32, "The 32 lanes share the reading of a row, and the warps share the rows."),
        Limit(
            "busiest.shuffles",
            at_most=lambda a, threads: 16 * -(-len(a) * 32 // threads),
            why="Five folds of two shuffles are enough for a row.",
        ),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
    ],
    hints=[
        "This is warp `cuda.grid(1) // 32` of `cuda.gridsize(1) // 32`. Make those the start and step of the row loop.",
        "A lane's share is `best_of_share(a[row], cuda.laneid, 32)`. Only lane 0 stores the result.",
        "For each distance from 16 down to 1: shuffle `best[0]`, shuffle `best[1]`, and call `better`.",
    ],
)
