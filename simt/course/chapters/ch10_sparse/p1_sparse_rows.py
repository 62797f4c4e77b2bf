"""A sparse matrix times a vector, with a thread for each row."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Limit, Puzzle, whole
from simt.course.chapters.ch10_sparse.common import sparse_case, sparse_example, spec


def cases(rng):
    yield sparse_case(rng, [0, 3, 0], 5, 1, 32, "the first and last rows are empty")
    yield sparse_case(rng, [1, 40, 2], 50, 1, 3, "one long row")
    yield sparse_case(rng, whole(rng, 150, 0, 6, int), 90, 3, 64)


PUZZLE = Puzzle(
    title="A sparse matrix",
    lesson="""
    In most large matrices nearly every cell is 0. The **compressed sparse row** format, or CSR, keeps only the others,
    called **entries**, row after row. `values` has their numbers, `columns` says which column each is in, and `starts`
    says where each row's entries begin.

    To multiply by a vector `x`, multiply each entry of a row by the cell of `x` for its column, and add those up. The
    index into `x` is itself loaded from memory. Such a load is called a **gather**.
    """,
    picture="""
    3 . . 1      starts    0 2 2 5 6
    . . . .      columns   0 3 | | 0 1 2 | 3
    4 1 5 .      values    3 1 | | 4 1 5 | 9
    . . . 9
    """,
    task="""
    Store the matrix times `x` in `out`, with a thread for each row. There may be more threads than rows. An empty row
    gives 0.
    """,
    stub={"multiply_by_threads": ""},
    spec=spec,
    example=sparse_example(1, 8),
    cases=cases,
    limits=[
        ONE_STORE_EACH,
        Limit(
            "busiest.global_loads",
            at_most=lambda starts: 5 * np.diff(starts).max() + 4,
            why="A thread looks only at its own row's entries.",
        ),
    ],
    hints=[
        "Row `row` has the entries in `range(starts[row], starts[row + 1])`. Guard on `out.size`, not `starts.size`.",
        "Each adds `values[entry] * x[columns[entry]]` to a total in a variable. Store that once, after the loop.",
    ],
)
