"""One thread for each cell."""

import numpy as np

from simt.course.authoring import SHARED_WORK, Case, Code, Output, Puzzle, Text, reals


def spec(a):
    return a * a


def cases(rng):
    for size in (7, 32, rng.integers(33, 200), 1024):
        yield Case(grid=1, block=int(size), out=Output(size), a=reals(rng, size, -9, 9))


PUZZLE = Puzzle(
    title="Map",
    lesson="""
    `@cuda.jit` above a function makes it a kernel, which many threads run at once. If it is called `square`, then
    `square[1, 4](out, a)` **launches** it: that starts 1 group of 4 threads, all running the same code with the same
    arguments. Such a group is called a **block**. The grader does the launching for you.

    Only one thing tells them apart. `cuda.threadIdx.x` is 0 in the first thread, 1 in the second, and so on. Use it
    where a loop would use its counter, and the loop is gone.

    A kernel returns nothing. It leaves its result in an array that the caller passes in, here `out`.
    """,
    picture="""
    a              3     0    -2     5
                   |     |     |     |
    threadIdx.x    0     1     2     3      four threads, one line of code
                   v     v     v     v
    out            9     0     4    25
    """,
    cuda_c={
        "@cuda.jit": "__global__ void",
        "square[1, 4](out, a)": "square<<<1, 4>>>(out, a)",
        "cuda.threadIdx.x": "threadIdx.x",
    },
    task="Square each cell of `a`, and store it in the same cell of `out`. There is one thread for each cell.",
    stub={"square": ""},
    spec=spec,
    example=Case(grid=1, block=4, out=Output(4), a=np.float32([3, 0, -2, 5])),
    cases=cases,
    limits=[SHARED_WORK],
    hints=[
        "Write the loop `for i in range(a.size): ...` in your head. The kernel is only its body.",
        "Begin with `i = cuda.threadIdx.x`. Then one assignment to `out[i]` is enough.",
    ],
    experiments=[
        Text("Watch your kernel run on the example. Each step is one line, run by all four threads together."),
        Code('course.show("map")'),
    ],
)
