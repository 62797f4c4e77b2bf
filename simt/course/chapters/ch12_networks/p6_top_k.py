"""The few best cells of each row, in order."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, fractions, whole
from simt.course.chapters.ch12_networks.common import trips, warps_for


def spec(best, scores):
    columns = np.argsort(-scores, axis=1, kind="stable")[:, : best.shape[1]]
    return np.take_along_axis(scores, columns, axis=1), columns


def case(scores, k, label=""):
    outputs = {"best": Output((len(scores), k)), "columns": Output((len(scores), k), np.int32)}
    return Case(**warps_for(scores), **outputs, scores=np.float32(scores), label=label)


def cases(rng):
    yield case(
        [[-np.inf, np.inf, -np.inf, np.inf], [np.inf, 0, np.inf, -np.inf]], 4, "infinite scores, and the whole row"
    )
    yield case(whole(rng, (2, 70), 0, 2), 3, "many ties")
    scores = fractions(rng, (3, 140), -99, -50)
    scores[0, 7::32] += 100
    scores[1, -1] = 0
    yield case(scores, 5, "one lane has all the best")


PUZZLE = Puzzle(
    title="The best few",
    lesson="""
    To pick the next word of a text, a network wants the `k` highest scores of a row. For a small `k`, sorting the row
    is wasteful. Take `k` rounds of puzzle 6.3 instead, each finding the best that is left. Every lane needs a round's
    winner for the next, so fold with a butterfly.

    Which are left? Overwriting each winner with `-inf` would spoil the input, and fail on a row that holds `-inf`.
    There is no need. If higher scores come first, and equal scores go by column, no two cells tie. The cells that are
    left are just those that come **after the last winner** in that order. A warp need remember only that one cell.

    You need two stand-ins for a cell, neither with a real column. One comes before every cell, and is the last winner
    until there is a real one. The other comes after every cell, and is a lane's best until it finds a real one.
    """,
    picture="""
    scores    3 9 4 9 5
    round 0     ^             (9, column 1)
    round 1         ^         (9, column 3): the first that comes after (9, column 1)
    round 2           ^       (5, column 4)
    """,
    task="""
    For each row of `scores`, store its `k` highest scores in `best`, highest first, and where they were in `columns`.
    There is a warp for every row, and there may be some to spare. `k` is `best.shape[1]`, and is at most the row's
    length. Of equal scores, the lower column comes first. Scores may be infinite, but not NaN. Write `comes_before`
    first.
    """,
    stub={"comes_before": "# Your code here.\nreturn False", "best_of_each_row": ""},
    spec=spec,
    example=case([[3, 9, 4, 9, 5]], 3),
    cases=cases,
    tolerance=0,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda best, scores: best.shape[1] * (5 * trips(scores) + 2),
            why="In each round, the lanes share the row.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "Before the first round, let the last winner be `(inf, -1)`, which comes before every cell.",
        "In a round, a lane starts from `(-inf, length)`. It takes a cell that comes after the last winner, and before "
        "its best so far.",
        "Finish each round with a butterfly on score and column, so that every lane knows the winner for the next.",
    ],
)
