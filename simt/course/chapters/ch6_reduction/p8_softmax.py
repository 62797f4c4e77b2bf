"""Two reductions and a map in one kernel."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    NO_SHARED_MEMORY,
    Case,
    Limit,
    Output,
    Puzzle,
    lowest_rows,
    peak_in_each,
    reals,
)


def spec(a):
    weights = np.exp(a - a.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)


def cases(rng):
    for rows, length, grid, block in (
        (3, 1, 1, 128),
        (5, 33, 1, 64),
        (18, 2, 1, 32),
        (6, 96, 2, 96),
        (15, rng.integers(130, 160), 3, 64),
    ):
        a = reals(rng, (rows, length), -3, 3)
        a[0] += 1000
        a[1] -= 1000
        a[2, 1::2] = -np.inf
        a[2, -1] = 200
        yield Case(grid=grid, block=block, out=Output(a.shape), a=a)
    a = lowest_rows(rng, 1050)
    a[2, -2:] = np.finfo(np.float32).max
    yield Case(grid=1, block=96, label="the lowest and highest float32", out=Output(a.shape), a=a)
    yield Case(grid=10, block=128, label="a peak in each lane", out=Output((40, 40)), a=100 * peak_in_each(rng, 40))


PUZZLE = Puzzle(
    title="Softmax",
    lesson="""
    Softmax turns a row of scores into probabilities: `exp` of each, divided by the sum of them all. Done just so it
    fails, because in float32 `exp(89)` is already infinite. Subtracting the row's maximum from every score leaves the
    result as it is, and makes the largest term `exp(0)`.

    That is two reductions and a map, each needing the one before. They can be **fused** into one kernel, with nothing
    stored in between, if every lane gets the result of each reduction. That is what chapter 4's butterfly does, and it
    is given here as `warp_max` and `warp_sum`.
    """,
    picture="""
    a                1000   1001   1002      pass 1: the maximum is 1002
    exp(a - 1002)    0.14   0.37   1.00      pass 2: the sum is 1.50
    out              0.09   0.24   0.67      pass 3
    """,
    cuda_c={"math.exp(x)": "expf(x)"},
    task="""
    Store the softmax of each row of `a` in the same row of `out`, with a warp for each row. There may be fewer warps
    than rows, or more. Scores may be very large, very negative or `-inf`, but every row has a finite one.

    Start from `np.float32(-np.inf)` and `np.float32(0)`: a plain `0.0` would turn the arithmetic into float64.
    """,
    stub={"softmax_rows": ""},
    spec=spec,
    example=Case(grid=1, block=32, out=Output((2, 3)), a=np.float32([[1000, 1001, 1002], [0, -np.inf, 0]])),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a, threads: 6 * -(-a.shape[1] // 32) * -(-len(a) * 32 // threads),
            why="In every pass, the 32 lanes share the row.",
        ),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
    ],
    hints=[
        "Loop over the rows as in 6.3. Each pass is `for i in range(cuda.laneid, a.shape[1], 32):`.",
        "Call `warp_max` and `warp_sum` after their loops, not inside: some lanes go round fewer times than others.",
        "The last pass stores `math.exp(a[row, i] - peak) / total`.",
    ],
)
