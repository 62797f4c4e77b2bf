"""Several arguments, and an array that is updated in place."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, InPlace, Puzzle, reals


def spec(y, x, scale):
    return scale * x + y


def cases(rng):
    for size in (9, 32, rng.integers(33, 200), 256):
        y, x = reals(rng, size, -4, 4), reals(rng, size, -4, 4)
        yield Case(grid=1, block=int(size), y=InPlace(y), x=x, scale=np.float32(rng.uniform(-3, 3)))


PUZZLE = Puzzle(
    title="Zip",
    lesson="""
    A kernel can take any number of arrays and plain numbers, and they are passed differently.

    - A **number** is copied. Each thread has its own, as it has its own local variables.
    - An **array** is not copied for each thread. All threads see the same one.

    So a thread may read a cell and write it back, as long as no other thread uses that cell. If two threads use one
    cell and either of them writes, the result depends on which came first. That is a **race**, and the simulator
    reports it even on a run where the result happens to be right.
    """,
    picture="""
    x              1     2     3     4      scale = 2
    y             10    20    30    40
                   |     |     |     |
    threadIdx.x    0     1     2     3      each reads its own column ...
                   v     v     v     v
    y             12    24    36    48      ... and writes only there
    """,
    task="""
    Add `scale` times `x` to `y`, in place, and leave `x` as it was. There is one thread for each cell. Linear algebra
    libraries call this *axpy*.
    """,
    stub={"scale_and_add": ""},
    spec=spec,
    example=Case(
        grid=1, block=4, y=InPlace(np.float32([10, 20, 30, 40])), x=np.float32([1, 2, 3, 4]), scale=np.float32(2)
    ),
    cases=cases,
    limits=[SHARED_WORK],
    hints=[
        "One index serves for both arrays. `scale` is a number, and needs none.",
        "With `i = cuda.threadIdx.x`, the kernel is one `+=` on `y[i]`.",
    ],
)
