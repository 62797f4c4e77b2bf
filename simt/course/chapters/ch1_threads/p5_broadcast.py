"""Many threads read one cell."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, Output, Puzzle, reals


def spec(a, b):
    return abs(a[:, np.newaxis] - b[np.newaxis, :])


def cases(rng):
    for rows, columns, block in ((1, 7, (8, 2)), (7, 1, (2, 8)), (8, 8, (8, 8)), (rng.integers(9, 16), 27, (32, 16))):
        a, b = reals(rng, rows, -9, 9), reals(rng, columns, -9, 9)
        yield Case(grid=1, block=block, out=Output((rows, columns)), a=a, b=b)


PUZZLE = Puzzle(
    title="Broadcast",
    lesson="""
    So far the inputs had about the shape of the output. When they do not, follow one rule: **give each thread one cell
    of the output, and work backwards to the inputs that it needs.**

    That way no two threads write the same cell. Many may *read* the same cell, and that is always safe. NumPy calls it
    **broadcasting** when one cell of an input serves a whole row or column of the output.
    """,
    picture="""
                b[0]  b[1]  b[2]
                 |     |     |
                 v     v     v
              +-----+-----+-----+
    a[0] ---> |     |     |     |      every thread of a row reads the same a,
              +-----+-----+-----+      every thread of a column the same b
    a[1] ---> |     |     |     |
              +-----+-----+-----+
    """,
    task="""
    `a` and `b` are positions along a road. Fill `out[i, j]` with the distance between `a[i]` and `b[j]`. As before, x
    runs along a row, and the block may be larger than `out`. Python's `abs` works in a kernel.
    """,
    stub={"distances": ""},
    spec=spec,
    example=Case(grid=1, block=(4, 4), out=Output((2, 3)), a=np.float32([0, 5]), b=np.float32([1, 4, 9])),
    cases=cases,
    limits=[SHARED_WORK],
    forbidden_advice=["same-value-store"],
    hints=[
        "Start as in the last puzzle: a row, a column, and a guard on each.",
        "`a` has a cell for each row of `out`, and `b` has one for each column.",
    ],
)
