"""The bug of MindSpore's arg-reductions: the value that stands for "nothing yet" can beat real data."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Code, Limit, Output, Puzzle, Text, peak_in_each, whole
from simt.course.chapters.ch6_reduction.common import EXTREMES, extreme_rows

LOWEST = np.finfo(np.float32).min


def spec(a):
    return a.max(axis=1), a.argmax(axis=1)


def case(a, label=""):
    rows = len(a)
    return Case(grid=rows, block=32, label=label, values=Output(rows), indices=Output(rows, np.int32), a=a)


def cases(rng):
    yield case(whole(rng, (5, 1)))
    yield case(whole(rng, (4, int(rng.integers(70, 96))), -3, 3), "many ties")
    yield case(whole(rng, (3, 33), -999, -1), "all negative")
    for columns in (5, 40):
        a = np.full((4, columns), -np.inf, np.float32)
        a[1] = LOWEST
        a[2, rng.integers(1, columns) :] = LOWEST
        a[3, rng.integers(columns)] = np.inf
        yield case(a, "infinities and the lowest float32")
    yield case(extreme_rows(rng, 270), EXTREMES)
    yield case(peak_in_each(rng, 65), "a peak in each column")


PUZZLE = Puzzle(
    title="Right for ordinary numbers",
    lesson="""
    This argmax, with a warp for each row, also follows MindSpore. It has no race, no bad index and no bad mask, so the
    simulator finds no fault in it. Some bugs only the right input will show.

    Language models rule positions out by setting their scores to `-inf`, or to the lowest finite float32, and now and
    then a whole row is ruled out. On an H100, the original answered both kinds of row with index -1. Whatever then uses
    that index reads outside the row, or in Python, quietly from its far end.
    """,
    task="""
    For each row of `a`, store its maximum in `values` and the first column that holds it in `indices`. A row has at
    least one cell. It may hold any float32 but NaN, including the infinities. Each row has a block of 32 threads. Mend
    it: you may change both functions.
    """,
    stub={
        "wins": "return value > best or (value == best and (where < 0 or column < where))",
        "row_argmax": """
        row, lane = cuda.blockIdx.x, cuda.threadIdx.x
        best, where = np.float32(-3.4028235e38), -1  # The lowest float32, and no column yet.
        for column in range(lane, a.shape[1], 32):
            value = a[row, column]
            if wins(value, column, best, where):
                best, where = value, column
        for distance in (16, 8, 4, 2, 1):
            value = cuda.shfl_down_sync(0xFFFFFFFF, best, distance)
            column = cuda.shfl_down_sync(0xFFFFFFFF, where, distance)
            if wins(value, column, best, where):
                best, where = value, column
        if lane == 0:
            values[row], indices[row] = best, where
        """,
    },
    spec=spec,
    example=case(np.float32([[3, 9, 4, 9], [-5, -9, -2, -6]])),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * ((a.shape[1] + 31) // 32) + 1,
            why="That is twice an even share of the row, and one more: keep all the lanes working.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "Is there a float32 that is less than the starting value? What does `wins` say about it?",
        "Starting at `-np.inf` is half a cure. In a row of 5, most lanes still hold column -1 when the shuffles begin. "
        "Who wins a tie between column 0 and column -1?",
        "Do without a made-up candidate. Every row has a cell 0, and it does no harm if several lanes start from it.",
    ],
    experiments=[
        Text("An ordinary row, and two that are ruled out. NumPy's answers are on the right."),
        Code("""
        with course.experiment("start_value") as yours:
            a = np.float32([[1, 7, 3], [-np.inf] * 3, [np.finfo(np.float32).min] * 3])
            values, indices = np.zeros(3, np.float32), np.zeros(3, np.int32)
            yours.row_argmax[3, 32](values, indices, a)
            for row, value, index in zip(a, values, indices, strict=True):
                print(f"{value:>12g} at {index:>2}    {row.max():>12g} at {row.argmax()}")
        """),
    ],
)
