"""A table in which each cell needs its neighbours."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, InPlace, Limit, Puzzle, whole


def spec(table, a, b):
    for i in range(1, a.size + 1):
        for j in range(1, b.size + 1):
            change = int(a[i - 1] != b[j - 1])
            above, left, corner = table[i - 1, j], table[i, j - 1], table[i - 1, j - 1]
            table[i, j] = min(above + 1, left + 1, corner + change)
    return table


def case(block, a, b, label=""):
    table = np.full((len(a) + 1, len(b) + 1), -1, np.int32)
    table[:, 0], table[0] = range(len(a) + 1), range(len(b) + 1)
    return Case(grid=1, block=block, table=InPlace(table), a=np.int32(a), b=np.int32(b), label=label)


def cases(rng):
    yield case(4, [1], [1])
    yield case(2, whole(rng, 9, 0, 2), whole(rng, 6, 0, 2), "diagonals longer than the block")
    yield case(64, whole(rng, 35, 0, 3), whole(rng, 40, 0, 3))


PUZZLE = Puzzle(
    title="A wavefront",
    lesson="""
    The **edit distance** of two words is the fewest letters to insert, delete or change to turn one into the other. It
    comes from a table, in which cell `[i, j]` is the distance between the first `i` letters of one word and the first
    `j` of the other. Each cell needs the one above it, the one to its left, and the one in the corner between those
    two. Row 0 and column 0 stand for no letters, so cell `[i, j]` compares `a[i - 1]` with `b[j - 1]`.

    So neither a row nor a column can be done all at once. But the cells of a **diagonal**, where `i + j` is the same,
    need only the two diagonals before it. The work moves across the table as a **wavefront**: one diagonal, a barrier,
    and then the next. A barrier orders a block's accesses to global memory too.
    """,
    picture="""
          j  1 2 3 4
    i = 1    2 3 4 5       each cell shows its diagonal, i + j
    i = 2    3 4 5 6
    i = 3    4 5 6 7
    """,
    task="""
    Fill in `table` with one block. It has `a.size + 1` rows and `b.size + 1` columns, and row 0 and column 0 are done.
    The letters are numbers. Either word may be the longer, and a diagonal may have more cells than the block has
    threads.
    """,
    stub={"edit_distances": ""},
    spec=spec,
    example=case(4, [3, 1, 4], [1, 4, 4, 2]),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_stores",
            at_most=lambda a, b, threads: (a.size + b.size) * -(-max(a.size, b.size) // threads),
            why="Share the cells of each diagonal among the threads.",
        ),
        Limit("total.barriers", at_most=lambda a, b: 2 * (a.size + b.size + 1), why="One for each diagonal is enough."),
        NO_ATOMICS,
    ],
    hints=[
        "The outer loop is over `diagonal`, from 2 to `a.size + b.size` inclusive, and every thread makes every trip.",
        "Inside, the threads share the rows `i` in steps of `cuda.blockDim.x`. The column is `j = diagonal - i`.",
        "Skip a `j` that is not from 1 to `b.size`. The barrier goes after the inner loop, not in it.",
    ],
)
