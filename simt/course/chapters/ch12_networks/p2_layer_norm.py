"""Each row brought to a mean of 0 and a variance of 1."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, halves, reals
from simt.course.chapters.ch12_networks.common import trips, warps_for

EPSILON = 1e-5


def spec(x, gain, bias):
    centred = x - x.mean(axis=1, keepdims=True, dtype=float)
    variance = (centred**2).mean(axis=1, keepdims=True)
    return centred / np.sqrt(variance + EPSILON) * gain + bias


def case(x, gain, bias, label=""):
    arrays = {"x": np.float32(x), "gain": np.float32(gain), "bias": np.float32(bias)}
    return Case(**warps_for(x), out=Output(np.shape(x)), **arrays, label=label)


def cases(rng):
    for x, label in (
        ([[7] * 5, np.arange(5) / 512], "rows that hardly vary"),
        (8192 + halves(rng, (2, 64), -4, 4), "a large mean"),
        (reals(rng, (5, 33), -3, 9), ""),
        (reals(rng, (3, 200), -9, 3), ""),
    ):
        yield case(x, reals(rng, len(x[0]), 1, 2), reals(rng, len(x[0])), label)


PUZZLE = Puzzle(
    title="Layer norm",
    lesson="""
    **Layer normalisation** keeps a network's numbers in range. From each row it subtracts the row's mean, and divides
    by the square root of its **variance**, the mean of the squared differences. A small `EPSILON` under the root saves
    a constant row from 0 / 0. Each column is then multiplied by a factor of its own, its **gain**, and has a bias
    added.

    The variance is also the mean of the squares less the square of the mean, which would save a pass. In float32 that
    is a trap. With cells near 8,000, both are near 64,000,000, where floats are 4 apart, so a variance of 5 is lost.
    Find the mean first, and square the differences.
    """,
    picture="""
    x              1   1   5   5      mean 3
    differences   -2  -2   2   2      variance 4
    normalised    -1  -1   1   1      then times gain, plus bias
    """,
    task="""
    Normalise each row of `x` into `out`, all in float32. There is a warp for every row, and there may be some to spare.
    Rows have any length, and their mean may be large. `gain` and `bias` have a cell for each column. `warp_sum` is
    given.
    """,
    stub={"normalise_rows": ""},
    spec=spec,
    example=case([[1, 1, 5, 5]], [1, 2, 1, 2], [0, 0, 10, 10]),
    cases=cases,
    tolerance=1e-3,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda x: 7 * trips(x) + 1,
            why="The lanes share each of the three passes over the row.",
        ),
        Limit(
            "total.float64_operations",
            at_most=0,
            why="Float64 is the costly way round the trap. Start sums at `np.float32(0)`, and convert the length too.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "There are three loops over `range(cuda.laneid, length, 32)`: for the mean, the variance and the results.",
        "After each of the first two, all 32 lanes call `warp_sum`, and divide by the row's length.",
        "`EPSILON` goes inside the root: `math.sqrt(variance + EPSILON)`.",
    ],
)
