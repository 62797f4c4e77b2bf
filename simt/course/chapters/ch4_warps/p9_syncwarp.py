"""A barrier for one warp."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, shared_bytes, whole
from simt.course.chapters.ch4_warps.common import DIGITS


def spec(a, seats):
    table = np.empty_like(a)
    for row in range(len(a)):
        table[row, seats[row]] = a[row]
    return table + np.roll(table, -1, axis=1)


def cases(rng):
    for rows, grid, block in ((2, 1, 32), (3, 1, 128), (7, 1, 64), (18, 1, 32), (rng.integers(19, 27), 3, 96)):
        seats = rng.permuted(np.tile(np.arange(32, dtype=np.int32), (rows, 1)), axis=1)
        a = whole(rng, (rows, 32), -(10**9), 10**9, np.int32)
        yield Case(grid=grid, block=block, out=Output(a.shape, np.int32), a=a, seats=seats)


PUZZLE = Puzzle(
    title="Syncwarp",
    lesson="""
    In a shuffle the receiver names the sender. When only the *sender* knows where a value should go, it has to go
    through shared memory.

    Old code does that inside a warp with no barrier, trusting the lanes to move in step. Since NVIDIA's Volta GPUs of
    2017 they need not, and such code is a race. `cuda.syncwarp()` is a barrier for one warp: it waits for the 32
    lanes, and what they read and wrote before it comes before what they read and write after it. A shuffle or a vote
    makes no such promise about memory.

    It does not hold up the other warps, and it is allowed in a loop that different warps go round a different number
    of times, where `syncthreads` is not.
    """,
    picture="""
    lane        0   1   2   3        a warp of 4, to keep it short
    a           3   1   4   9
    seats       2   0   3   1        lane 0 puts its 3 in seat 2
    table       1   9   3   4
    out        10  12   7   5        each seat plus the next, round the table
    """,
    cuda_c={"cuda.syncwarp()": "__syncwarp()"},
    task="""
    For each row, seat the 32 values at a round table: `a[row, lane]` goes to seat `seats[row, lane]`, and no two go to
    the same. Then store in `out[row, s]` the value in seat `s` plus the value in the next, where seat 0 follows 31.

    The code so far gives each warp its own `table` in shared memory and deals out the rows. A warp may get several, and
    uses the same table for them all.
    """,
    stub={
        "round_table": """
        tables = cuda.shared.array((MAX_WARPS, 32), np.int32)
        table, lane = tables[cuda.threadIdx.x // 32], cuda.laneid
        for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
            pass  # Your code here.
        """
    },
    spec=spec,
    example=Case(
        grid=1, block=32, out=Output((1, 32), np.int32), a=DIGITS.reshape(1, 32), seats=np.int32([np.arange(32) ^ 1])
    ),
    cases=cases,
    limits=[
        Limit("total.barriers", at_most=0, why="No warp needs to wait for another, so there is no `syncthreads`."),
        Limit("total.syncwarps", at_least=1, why="The lanes of a warp wait for each other with `syncwarp`."),
        Limit("total.shared_loads", at_least=lambda a: a.size, why="Pass the values through the table."),
        shared_bytes(2048, "There can be any number of rows, so a warp uses its table again."),
        Limit(
            "busiest.global_loads",
            at_most=lambda a, threads: 3 * -(-a.size // threads),
            why="A lane needs only its own value and its own seat from each row.",
        ),
        NO_ATOMICS,
    ],
    hints=[
        "Write your value to its seat, wait for the warp, then read seats `lane` and `(lane + 1) % 32`.",
        "A quick lane goes on to the next row. What may it overwrite, and who may still be reading that?",
        "The loop needs two `cuda.syncwarp()`: one after the write, and one after the reads.",
    ],
)
