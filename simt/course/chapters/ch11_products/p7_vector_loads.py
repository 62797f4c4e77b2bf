"""Sixteen bytes in one load. numba.cuda has no array of float4, so this is in C++ only."""

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, reals


def spec(a, scales):
    return a * scales[:, None]


def case(a, scales, block, label=""):
    return Case(grid=len(a), block=block, out=Output(a.shape), a=a, scales=scales, label=label)


def cases(rng):
    for rows, columns, block, label in (
        (5, 1, 32, "rows shorter than their heads"),
        (2, 8, 32, "aligned rows"),
        (4, 7, 32, ""),
        (3, 514, 64, ""),
        (4, 1537, 32, "long rows"),
    ):
        yield case(reals(rng, (rows, columns), 1, 9), reals(rng, rows, 2, 4), block, label)


def most_stores(a, block):
    """One thread may take both the head and the tail."""
    return -(-a.shape[1] // (4 * block)) + 6


PUZZLE = Puzzle(
    title="Vector loads",
    lesson="""
    A thread can load 16 bytes with one instruction. A `float4` is four floats, `x`, `y`, `z` and `w`, and
    `make_float4` builds one. It has no arithmetic, so work on each part. To see floats as such **vectors**, cast the
    pointer:

    ```cuda
    // a[start + 4 * i] and the next three
    float4 v = reinterpret_cast<const float4 *>(a + start)[i];
    reinterpret_cast<float4 *>(out + start)[i] = v;
    ```

    The bytes are the same, so the intensity is too. But they take a quarter of the instructions, and each warp has four
    times as many on their way. Fast matrix products fill their tiles like this.

    The address of a `float4` must be **aligned**: a multiple of 16 bytes. Otherwise the GPU stops the launch. An array
    on the device starts aligned, so every fourth float in it is. But a row of a matrix may start anywhere. It then
    has a **head** of up to 3 cells before the first aligned one, and a **tail** of up to 3 after the last whole vector.
    Those go one float at a time.
    """,
    picture="""
    place in a    0  1  2  3  4  5  6  7  8  9 | 10 11 12 13 14 15 16 17 18 19
                 [ float4   ][ float4   ] tail | head [ float4   ][ float4   ]
    """,
    task="""
    The kernel multiplies each row of `a` by its scale, with a block for each row. Make it load and store `float4`s
    wherever it can. `a` and `out` both start aligned, and the row starts at index `first` in each. A block has at least
    4 threads. A row may have any length, even one that ends before its first aligned cell.
    """,
    stub={},
    spec=spec,
    example=case(np.arange(20, dtype=np.float32).reshape(2, 10), np.float32([2, 10]), 4),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a, block: most_stores(a, block) + 1,
            why="Share out the vectors, and copy each whole `float4` to a variable before you use its parts.",
        ),
        Limit("busiest.global_stores", at_most=most_stores, why="Store each `float4` whole, too."),
    ],
    hints=[
        "The head has `(4 - first % 4) % 4` cells, or all of the row if that is fewer.",
        "After it come `(columns - head) / 4` vectors. Cast `a + first + head` and `out + first + head`, and let the "
        "threads stride over the vectors as they did over the cells.",
        "Thread `t` takes cell `t` of the head and cell `t` of the tail, if there are such cells.",
    ],
    experiments=[
        Text("Compare *loads/thread* and *sectors/request* with the kernel as given. The bytes do not change."),
        Code('course.costs("vector_loads")'),
    ],
)
