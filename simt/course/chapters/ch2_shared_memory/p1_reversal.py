"""A shared array and a barrier."""

import numpy as np

from simt.course.authoring import ONE_STORE_EACH, Case, Code, InPlace, Limit, Puzzle, Text, constant, fractions

MAX_THREADS = constant(__file__, "MAX_THREADS")


def spec(a):
    return a[:, ::-1]


def cases(rng):
    for rows, columns in ((11, 1), (3, 32), (2, 33), (4, int(rng.integers(65, 200))), (3, MAX_THREADS)):
        yield Case(grid=rows, block=columns, a=InPlace(fractions(rng, (rows, columns))))


PUZZLE = Puzzle(
    title="Reversal",
    lesson="""
    A variable belongs to one thread. To hand a value to another thread of its block, a thread leaves it in a shared
    array. One that holds a piece of a larger array is called a **tile**:

    ```python
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    ```

    Every thread runs this line, but the block gets one array, and each block gets its own. Its size must be a number or
    a constant set outside the kernel, with no arithmetic in the call. `np.float32` is the type of its cells: a float of
    4 bytes, like those of `a`. Its cells start as rubbish, not as zeros.

    Threads do not keep in step: one may look for a value before another has left it. `cuda.syncthreads()` is a
    **barrier**. No thread of the block passes it until all have reached it, so whatever was written before it can be
    read after it. All the threads must reach the same one: a barrier inside an `if` that only some of them enter fails,
    in every puzzle.
    """,
    picture="""
    a[row]     3   1   4   5
               v   v   v   v      each thread copies its own cell
    tile       3   1   4   5
             ================     cuda.syncthreads()
    a[row]     5   4   1   3      each thread takes the cell opposite its own
    """,
    cuda_c={
        "tile = cuda.shared.array(256, np.float32)": "__shared__ float tile[256];",
        "cuda.syncthreads()": "__syncthreads()",
    },
    task="""
    Reverse each row of `a` in place, by way of a shared array. There is a block for each row, with exactly one thread
    for each column. Rows have any length up to `MAX_THREADS`.
    """,
    stub={"reverse_rows": ""},
    spec=spec,
    example=Case(grid=2, block=4, a=InPlace(np.float32([[3, 1, 4, 5], [9, 2, 6, 8]]))),
    cases=cases,
    limits=[
        ONE_STORE_EACH,
        Limit(
            "total.shared_loads",
            at_least=lambda a: a.size - a.shape[0] * (a.shape[1] % 2),
            why="Every cell that moves must pass through shared memory.",
        ),
    ],
    hints=[
        "Your row is `cuda.blockIdx.x` and your column is `cuda.threadIdx.x`. Follow the picture from the top.",
        "The row fills only the first `cuda.blockDim.x` cells of the tile. Which of those is opposite cell `t`?",
        "`tile[t] = a[row, t]`, then the barrier, then `a[row, t] = tile[cuda.blockDim.x - 1 - t]`.",
    ],
    experiments=[
        Text("Once it passes, step through your kernel and watch the tile fill."),
        Code('course.show("reversal")'),
        Text("""
        What does the barrier prevent? This kernel has none. The simulator calls that a **race**, and `simt.witness`
        proves it by finding two orders of the threads, both allowed on a GPU, that give different results.
        """),
        Code("""
        @cuda.jit
        def pass_left(out):
            tile = cuda.shared.array(64, np.int32)
            t = cuda.threadIdx.x
            tile[t] = t
            out[t] = tile[(t + 1) % 64]


        print(simt.witness(pass_left[1, 64], np.zeros(64, np.int32)))
        """),
    ],
)
