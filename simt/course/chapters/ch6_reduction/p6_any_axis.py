"""One kernel for every axis of every shape."""

import math

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch6_reduction.common import extreme_rows


def spec(a, axis):
    return a.max(axis), a.argmax(axis)


def reduce_along(kernels, values, indices, a, axis):
    length, inner = a.shape[axis], math.prod(a.shape[axis + 1 :])
    flattened = values.ravel(), indices.ravel(), a.ravel()
    kernels.argmax_along[2, 64](*flattened, length, inner)


def case(a, axis):
    shape = a.shape[:axis] + a.shape[axis + 1 :]
    return Case(values=Output(shape), indices=Output(shape, np.int32), a=a, axis=axis)


def cases(rng):
    for shape, axis in (
        ((5, 3), 0),
        ((4, 7), 1),
        ((3, 1, 5), 1),
        ((2, 3, 5, 7), 2),
        ((5, 6, 4, 16), 1),
        ((33, 2, 67), 1),
    ):
        yield case(whole(rng, shape, -9, -1) + np.float32(0.1), axis)
    yield case(extreme_rows(rng, 270).T.copy(), 0)


PUZZLE = Puzzle(
    title="Any axis",
    lesson="""
    A library cannot have a kernel for each axis of each shape, and needs only one. Memory is flat, with the last axis
    running fastest. Seen from one axis, any array has just three sizes:

    - `outer`, the product of the axes before it;
    - `length`, the axis itself;
    - `inner`, the product of the axes after it.

    The array is `outer` slabs of `length * inner` cells. Each slab holds `inner` rows, woven together: they start in
    its first `inner` cells, and each goes on in steps of `inner`. So when `inner` is large, a thread for each row reads
    well even if the rows are long, because neighbouring threads are at neighbouring addresses.
    """,
    picture="""
    shape (2, 3, 2), axis 1: outer = 2, length = 3, inner = 2

                 slab 0                  slab 1
    flat index   0   1   2   3   4   5 | 6   7   8   9  10  11
    row          0   1   0   1   0   1 | 2   3   2   3   2   3
    index in it  0   0   1   1   2   2 | 0   0   1   1   2   2
    """,
    task="""
    Your kernel gets all three arrays flattened. With the rows numbered as in the picture, store each row's maximum in
    `values[row]` and its index *within the row* in `indices[row]`. One thread takes a row, and there may be more rows
    than threads.

    A slice such as `a[start:stop:step]` works in a kernel, and copies nothing.
    """,
    stub={"argmax_along": ""},
    spec=spec,
    driver=reduce_along,
    example=case(np.float32([[[3, 1], [4, 1], [2, 0]], [[2, 6], [5, 3], [5, 8]]]), 1),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a, axis, values, threads: -(-values.size // threads) * (2 * a.shape[axis] + 2),
            why="Deal the rows out evenly among the threads.",
        )
    ],
    forbidden_advice=["same-value-store"],
    hints=[
        "There are `values.size` rows. Row `row` is number `row % inner` of slab `row // inner`.",
        "It starts at `row // inner * length * inner + row % inner`.",
        "With that start, the row is `a[start : start + length * inner : inner]`. Hand it to `best_of_share`.",
    ],
)
