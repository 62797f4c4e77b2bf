"""A block with two axes."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, Output, Puzzle, fractions


def spec(image):
    return image[:, ::-1]


def cases(rng):
    for rows, columns, block in ((5, 2, (2, 8)), (4, 8, (8, 4)), (3, 13, (16, 4)), (rng.integers(9, 16), 29, (32, 16))):
        yield Case(grid=1, block=block, out=Output((rows, columns)), image=fractions(rng, (rows, columns), 0, 255))


PUZZLE = Puzzle(
    title="Two dimensions",
    lesson="""
    An array can have rows and columns, and then `a.shape` is the pair `(rows, columns)`. To match it, a block can be a
    rectangle of threads. `mirror[1, (4, 3)]` makes one that is 4 wide and 3 high, in which `cuda.threadIdx.x` runs from
    0 to 3 and `cuda.threadIdx.y` from 0 to 2.

    Mind the order. A block's shape is `(x, y)`: width first. An array's index is `[row, column]`: height first. So **x
    is the column**, and a thread's cell is `[y, x]`. Threads with neighbouring x then use cells that lie side by side
    in memory, which makes a GPU much faster, as chapter 3 shows.

    A rectangle can overhang its array on two sides, so each **axis**, or direction, needs a guard of its own.
    """,
    picture="""
    threadIdx     x=0      x=1      x=2      x=3
               +--------+--------+--------+
         y=0   | [0, 0] | [0, 1] | [0, 2] |   .
               +--------+--------+--------+
         y=1   | [1, 0] | [1, 1] | [1, 2] |   .        a (4, 3) block over
               +--------+--------+--------+            an array of shape (2, 3)
         y=2       .        .        .        .
    """,
    cuda_c={"mirror[1, (4, 3)]": "mirror<<<1, dim3(4, 3)>>>", "a[row, column]": "a[row * columns + column]"},
    task="Mirror `image` from left to right into `out`. The block is at least as wide and as high as the image.",
    stub={"mirror": ""},
    spec=spec,
    example=Case(grid=1, block=(4, 3), out=Output((2, 3)), image=np.float32([[1, 2, 3], [4, 5, 6]])),
    cases=cases,
    limits=[SHARED_WORK],
    forbidden_advice=["same-value-store"],
    hints=[
        "Name things first: `row = cuda.threadIdx.y`, `column = cuda.threadIdx.x`, `rows, columns = image.shape`.",
        "Column 0 takes its value from column `columns - 1`. Which does column 1 take?",
        "Under `if row < rows and column < columns:`, read `image[row, columns - 1 - column]`.",
    ],
)
