"""A thread for each row, and where its loop starts."""

import numpy as np

from simt.course.authoring import Puzzle
from simt.course.chapters.ch6_reduction.common import EXTREMES, awkward_rows, extreme_rows, rows_case, shared_by, spec


def cases(rng):
    for rows, length, grid, block in (
        (5, 1, 1, 32),
        (33, 4, 1, 64),
        (70, 2, 2, 32),
        (40, 2, 1, 1),
        (rng.integers(400, 500), 3, 3, 64),
    ):
        yield rows_case(grid, block, awkward_rows(rng, rows, length))
    yield rows_case(1, 32, extreme_rows(rng, 270), EXTREMES)


PUZZLE = Puzzle(
    title="A thread for each row",
    lesson="""
    For rows of a few cells, the best team is one thread with a loop. The only question is what `best` starts as.

    A start of `(0, 0)` beats every negative number. The lowest finite float, with index -1, looks safe, and a real
    library used it. But scores that have been ruled out are often `-inf`, and for a row of those it returned a value
    that was not in the row, at an index that does not exist.

    The start must **lose to every real candidate**. Nothing is lower than `-inf`, and the tie-break does the rest if
    the index is higher than any real one. That pair is given as `NOBODY`. Starting from the row's first cell works here
    too, but in the next puzzles some threads will have no cell at all.
    """,
    picture="""
    the row           -inf        -inf        -inf
    best   NOBODY -> (-inf, 0) -> (-inf, 0) -> (-inf, 0)
    """,
    task="""
    Store the largest value of each row of `a` in `values[row]`, and its column in `indices[row]`. One thread takes a
    whole row. There may be fewer threads than rows, or more.
    """,
    stub={"argmax_by_threads": ""},
    spec=spec,
    example=rows_case(1, 2, np.float32([[1, 7, 7], [-4, -2, -3], [-np.inf] * 3])),
    cases=cases,
    limits=[shared_by(1, "Deal the rows out evenly among the threads.")],
    forbidden_advice=["same-value-store"],
    hints=[
        "A grid-stride loop over `a.shape[0]` rows, and inside it a plain loop over `a.shape[1]` columns.",
        "Set `best = NOBODY` for each row. Each cell is then `best = better(best, (a[row, i], i))`.",
    ],
)
