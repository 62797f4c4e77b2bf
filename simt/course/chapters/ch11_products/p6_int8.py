"""A product of bytes, four to a word."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Limit, Output, Puzzle, reals, whole


def spec(a, b, a_scales, b_scales):
    rows = a.view(np.int8).astype(int)
    columns = b.T.copy().view(np.int8).astype(int)
    return rows @ columns.T * a_scales[:, None] * b_scales


def case(block, rows, columns, a_scales, b_scales, label=""):
    a, b = np.int8(rows).view(np.int32), np.int8(columns).view(np.int32).T.copy()
    grid = -(-len(columns) // block[0]), -(-len(rows) // block[1])
    scales = {"a_scales": np.float32(a_scales), "b_scales": np.float32(b_scales)}
    return Case(grid=grid, block=block, out=Output((len(rows), len(columns))), a=a, b=b, **scales, label=label)


def cases(rng):
    extremes = np.repeat([[-128], [127], [-1]], 8, axis=1)
    yield case((4, 4), extremes, extremes, reals(rng, 3, 0.5, 1), reals(rng, 3, 1, 2), "the extreme bytes")
    large = whole(rng, (4, 24), 100, 127, np.int8)
    rows, columns = np.hstack([large, -large[:, ::-1]]), np.full((4, 48), 127)
    yield case((4, 4), rows, columns, reals(rng, 4, 1, 2), reals(rng, 4, 1, 2), "terms that cancel")
    for block, height, depth, width in (((4, 2), 5, 4, 3), ((8, 8), 9, 48, 19)):
        rows, columns = (whole(rng, (count, depth), -128, 127, np.int8) for count in (height, width))
        yield case(block, rows, columns, reals(rng, height, 0.01, 0.1), reals(rng, width, 0.01, 0.1))


PUZZLE = Puzzle(
    title="Eight bits",
    lesson="""
    The other way to fetch less is to make the numbers smaller. A **quantised** matrix keeps whole numbers from -128 to
    127, and one float for each row or column, its **scale**. A cell stands for its whole number times that scale.

    Four such bytes fit in an int32, a **word**, so one load brings four steps of the depth. A GPU even has one
    instruction for their four terms, which here is a function that you write. Byte `n` of a word `x` is
    `np.int8(x >> (8 * n))`. The shift `>>` moves that byte down to the lowest 8 bits. `np.int8` then drops the higher
    bits and keeps the byte's sign, which `& 255` would lose.

    All the terms of a sum have the same two scales. So multiply and add the whole numbers, which is exact even where
    large terms cancel. Then convert the total with `np.float32(total)`, and scale it once.
    """,
    picture="""
    byte                 0    1    2    3
    a[0, 0]              3   -1    4    0
    b[0, 0]              2    7   -1    0
    products             6   -7   -4    0       total -5, times the scales 0.5 and 4
    """,
    task="""
    `a[row, w]` holds steps `4 * w` to `4 * w + 3` of a row, and `b[w, column]` holds the same steps of a column. Write
    `dot_of_four`, and then the kernel: `out[row, column]` is the sum over all the words, times `a_scales[row]` and
    `b_scales[column]`. There is a thread for each cell, `column, row = cuda.grid(2)`, and some to spare.

    In the example, the bytes of `a` are 3, -1, 4, 0, lowest first. Those of `b` are 2, 7, -1, 0 and 1, 1, 0, 0.
    """,
    cuda_c={"dot_of_four(x, y)": "__dp4a(x, y, 0)"},
    stub={"dot_of_four": "# Your code here.\nreturn 0", "quantised_product": ""},
    spec=spec,
    example=case((2, 2), [[3, -1, 4, 0]], [[2, 7, -1, 0], [1, 1, 0, 0]], [0.5], [4, 1]),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * a.shape[1] + 2,
            why="Load each word once for all four of its bytes, and each scale once.",
        ),
        ONE_STORE_EACH,
    ],
    hints=[
        "In `dot_of_four`, loop over the shifts 0, 8, 16 and 24, and add `np.int8(x >> shift) * np.int8(y >> shift)`.",
        "Start the kernel's total as the integer 0. After the loop, take `np.float32(total)` times the two scales.",
    ],
)
