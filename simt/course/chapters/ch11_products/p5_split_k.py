"""A product with few cells and long sums."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, ONE_STORE_EACH, Case, Limit, Output, Puzzle, Scratch
from simt.course.chapters.ch11_products.common import factors, spec


def multiply_in_splits(kernels, out, partials, a, b):
    splits, rows, columns = partials.shape
    across, down = (columns + 7) // 8, (rows + 7) // 8
    kernels.partial_products[(across, down, splits), (8, 8, 1)](partials, a, b)
    kernels.add_partials[(across, down), (8, 8)](out, partials)


def case(a, b, splits, label=""):
    shape = len(a), b.shape[1]
    partials = Scratch(np.full((splits, *shape), np.nan, np.float32))
    return Case(out=Output(shape), partials=partials, a=a, b=b, label=label)


def cases(rng):
    yield case(*factors(rng, 2, 3, 3), 1, "one split")
    yield case(*factors(rng, 3, 2, 2), 5, "more splits than terms")
    yield case(*factors(rng, 9, 20, 3, fine="b"), 4)
    yield case(*factors(rng, 5, 131, 11), 12)


PUZZLE = Puzzle(
    title="Split K",
    lesson="""
    When `out` is small and the depth is large, a thread for each cell makes only a few blocks, each with a long way to
    go. Most of the GPU has nothing to do.

    So share out the depth as well. It is usually called K, and this is **split K**. The grid gets a third dimension,
    and each layer of it, a **split**, adds up its own share of the terms. `cuda.grid(3)` gives `x, y, z`.

    The splits could add their sums to `out` with atomics, but the rounding would then depend on which came first. Here
    each stores its own matrix of partial sums, and a second launch adds those in a fixed order.
    """,
    picture="""
    terms      3 1 | 4 1 | 5
    partials    4     5    5
    out              14
    """,
    task="""
    Write the two kernels that leave `a @ b` in `out`. In both, `x` is the column and `y` the row.

    - `partial_products` stores in `partials[z, row, column]` the sum of split `z`'s share of the terms. Share them as
      you like, but no split may take more than the depth divided by the number of splits, rounded up. The number of
      splits, `partials.shape[0]`, need not divide the depth, and may exceed it.
    - `add_partials` adds up the splits. Neither `partials` nor `out` starts as 0.

    The example has one cell with 5 terms, and 3 splits.
    """,
    stub={"partial_products": "", "add_partials": ""},
    spec=spec,
    driver=multiply_in_splits,
    example=case(np.float32([[3, 1, 4, 1, 5]]), np.ones((5, 1), np.float32), 3),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a, partials: 2 * -(-a.shape[1] // len(partials)),
            why="No split takes more terms than the depth divided by the number of splits, rounded up.",
            kernel="partial_products",
        ),
        ONE_STORE_EACH,
        NO_ATOMICS,
    ],
    hints=[
        "A split's share is `(depth + splits - 1) // splits` terms. The last splits may get fewer, or none.",
        "Split `z` takes `range(z * share, min((z + 1) * share, depth))`. It stores its total even if that is empty.",
    ],
)
