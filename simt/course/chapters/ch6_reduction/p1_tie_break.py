"""A comparison whose winner does not depend on the order."""

import numpy as np

from simt.course.authoring import Case, Output, Puzzle, whole

VALUES = np.float32([-np.inf, np.finfo(np.float32).min, -2.5, -0.0, 0, 1e-30, 1, 1 + 2**-23, 3e38, np.inf])


def spec(a, a_index, b, b_index):
    b_wins = (b > a) | ((b == a) & (b_index < a_index))
    return np.where(b_wins, b, a), np.where(b_wins, b_index, a_index)


def case(grid, block, a, a_index, b, b_index):
    values, indices = Output(a.size), Output(a.size, np.int32)
    return Case(grid=grid, block=block, values=values, indices=indices, a=a, a_index=a_index, b=b, b_index=b_index)


def cases(rng):
    for size, grid, block in ((20, 1, 32), (64, 1, 64)):
        a, b = rng.choice(VALUES, (2, size))
        yield case(grid, block, a, whole(rng, size, 0, 999, np.int32), b, whole(rng, size, 0, 999, np.int32))
    # Every two values meet, with the lower index on either side, and with indices that a float32 cannot tell apart.
    a, b, step, index = (grid.ravel() for grid in np.meshgrid(VALUES, VALUES, np.int32([-1, 1]), np.int32([1, 2**30])))
    yield case(5, 96, a, index, b, index + step)


PUZZLE = Puzzle(
    title="The tie-break",
    lesson="""
    To find *where* the maximum is, carry a **candidate**, the pair `(value, index)`, and keep the better of two.

    When the maximum occurs twice, NumPy reports the first. A loop from left to right gets that for free, by keeping
    what it has on a tie. A parallel reduction meets its candidates in another order, so "keep what I have" would give
    an answer that depends on the number of threads. The rule itself must settle ties: **the lower index wins**. Then
    the candidates can meet in any order, and the same one wins.

    Tuples work in a kernel: you can build one, return it, and unpack it with `value, index = ours`.
    """,
    picture="""
    index        0   1   2   3
    value        5   9   9   2
    fold by 2   (9, 2)  (9, 1)         the left one now has the higher index
    fold by 1   (9, 1)                 right only if the indices are compared
    """,
    cuda_c={"@cuda.jit(device=True)": "__device__"},
    task="""
    Write `better`, which returns one of its two candidates: the one with the larger value, or with the lower index if
    the values are equal. No value is NaN, *not a number*, until puzzle 6.7. The kernel is given.
    """,
    stub={"better": "return ours  # Your code here."},
    spec=spec,
    example=case(
        1, 4, np.float32([5, 9, 9, 9]), np.int32([0, 1, 2, 3]), np.float32([9, 2, 9, 9]), np.int32([4, 0, 1, 7])
    ),
    cases=cases,
    hints=[
        "Unpack both: `value, index = ours` and `rival, rival_index = theirs`.",
        "`theirs` wins in two cases: its value is larger, or it is equal and its index is lower.",
    ],
)
