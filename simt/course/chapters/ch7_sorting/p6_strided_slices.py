"""Sorting a view where it lies."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle
from simt.course.chapters.ch7_sorting.common import A_PAIR_A_STEP, THROUGH_THE_NETWORK, tied_keys


def spec(memory, shape, strides):
    view = np.lib.stride_tricks.as_strided(memory, shape, strides * memory.itemsize)
    rows = view.reshape(-1, shape[-1])
    return np.sort(rows, axis=1), np.argsort(rows, axis=1, kind="stable")


def case(memory, view, block, label=""):
    size = (view.size // view.shape[-1], view.shape[-1])
    shape, strides = np.int32(view.shape), np.int32(np.array(view.strides) // view.itemsize)
    out, order = Output(size), Output(size, np.int32)
    return Case(
        grid=size[0], block=block, out=out, order=order, memory=memory, shape=shape, strides=strides, label=label
    )


def cases(rng):
    small, large = tied_keys(rng, 60, 20), tied_keys(rng, 840, 99)
    yield case(small, small[::7], 8, "one row")
    yield case(small, small.reshape(6, 10)[:, :7], 4, "part of each row")
    yield case(small, small.reshape(3, 4, 5).transpose(0, 2, 1), 2, "the middle axis")
    yield case(large, large.reshape(70, 2, 2, 3).transpose(3, 1, 2, 0), 64, "the first of four axes")
    yield case(large, large[:96].reshape(2, 1, 3, 2, 2, 2, 2).transpose(4, 1, 0, 6, 3, 5, 2), 2, "seven axes")


MEMORY = np.float32([5, 1, 3, 8, 9, 7, 2, 6, 4, 0, 2, 3])

PUZZLE = Puzzle(
    title="Strided slices",
    lesson="""
    A library is handed *views*: a transpose, some of the columns, every other row. Copying one into tidy rows first
    would cost a pass over memory. There is no need, as the sort copies each row into shared memory anyway.

    A view is flat memory, a **shape**, and a **stride** for each axis: how many cells one step along that axis moves.
    Element `[i, j, k]` lies at `i * strides[0] + j * strides[1] + k * strides[2]`. To sort along some axis, the caller
    just lists that axis last.

    A block knows only the number of its row. It gets the row's coordinates as you get the digits of a number, last
    first, except that each axis has its own base: take `%` by the axis's size, then `//`, and go on to the axis before.
    """,
    picture="""
    shape = (2, 3, 2), strides = (6, 1, 3): six rows of 2

    row 4:   4 % 3 = 1 on axis 1,  the quotient 1 on axis 0,  so it starts at 1 * 6 + 1 * 1 = 7

    cell     0   1   2   3   4   5   6   7   8   9  10  11
    row      0   1   2   0   1   2   3   4   5   3   4   5       its keys lie 3 apart
    """,
    task="""
    `shape` and `strides` are arrays with a cell for each axis of a view of `memory`. There may be any number of axes
    from 1 up, and strides are positive. Block `b` sorts row `b` of the view along its last axis, into `out[b]` and
    `order[b]`, which are ordinary 2-D arrays.

    The last puzzle is given as `sort_slice`. It takes three 1-D arrays, such as `out[b]` or `memory[start:stop:step]`.
    """,
    stub={"sort_view": ""},
    spec=spec,
    example=case(MEMORY, MEMORY.reshape(2, 2, 3).transpose(0, 2, 1), 1),
    cases=cases,
    tolerance=0,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda shape: 12 * shape.size + 4,
            why="Each thread reads the shape and the strides, and fetches its two keys.",
        ),
        A_PAIR_A_STEP,
        THROUGH_THE_NETWORK,
    ],
    hints=[
        "Go through the axes before the last, backwards: `for axis in range(shape.size - 2, -1, -1):`.",
        "`rest` starts as the row's number. Add `rest % shape[axis] * strides[axis]`, then `rest //= shape[axis]`.",
        "The row is `memory[start : start + shape[-1] * strides[-1] : strides[-1]]`.",
    ],
)
