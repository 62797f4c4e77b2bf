"""A shuffle among some of the lanes."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, NO_SHARED_MEMORY, Case, Limit, Output, Puzzle, whole
from simt.course.chapters.ch4_warps.common import DIGITS


def spec(a):
    warps = a.reshape(-1, 32)
    out = np.zeros_like(warps)
    for w, values in enumerate(warps):
        readings = values[values != 0]
        out[w, values != 0] = readings - readings[:1]
    return out.ravel(), (out == 0).all(axis=1)


def case(grid, block, a, label=""):
    out, steady = Output(a.size, np.int32), Output(a.size // 32, np.int32)
    return Case(grid=grid, block=block, out=out, steady=steady, a=a, label=label)


def cases(rng):
    for grid, block, size in ((1, 32, 32), (1, 64, 512), (2, 96, 1120)):
        yield case(grid, block, whole(rng, size, -(10**9), 10**9, np.int32) * whole(rng, size, 0, 1, np.int32))
    edges = whole(rng, 128, 1, 99, np.int32)
    edges[:63], edges[96:] = 0, [0, 1] * 16
    yield case(1, 32, edges, "warps with no readings, with one in lane 31, with 32, and with equal ones")


PUZZLE = Puzzle(
    title="Partial masks",
    lesson="""
    A mask is a promise: *each of these lanes will make this call, with this mask*. Inside an `if` that only some
    lanes enter, `ALL_LANES` breaks the promise, and a GPU may hang or return rubbish.

    The right mask is the set of lanes that enter, and a ballot is just that. Take it **before** the `if`, where the
    warp is still whole. The source lane must be in the mask too, and lane 0 may not be. `cuda.ffs(mask)` finds the
    first set bit, counting from 1, so the lowest lane of a mask is `cuda.ffs(mask) - 1`.

    `cuda.activemask()` looks like a short cut and is not one. It names the lanes that happen to be running together,
    and a GPU may let the lanes of one branch arrive in several groups. The grader tries that too.
    """,
    picture="""
    lane             0   1   2   3   4   5   6   7
    value            0   0   4   0   5   9   0   2      0: no reading
    bit of mask      0   0   1   0   1   1   0   1      ffs is 3: the first is lane 2
    in the if                4       4   4       4      shuffled from lane 2
    change           0   0   0   0   1   5   0  -2
    """,
    cuda_c={
        "cuda.ffs(bits)": "__ffs(bits)",
        "cuda.activemask()": "__activemask()",
        "cuda.all_sync(mask, condition)": "__all_sync(mask, condition)",
    },
    task="""
    `a` holds a sensor's readings, with 0 where one is missing. Write the device function `change_since_first`, which
    all 32 lanes call. A lane with a reading returns it less the first reading in its warp. A lane without one returns
    0, and takes no part in any shuffle.

    The kernel is given. Its warps take 32 cells at a time, and each round ends with another vote, `all_sync`, which is
    true if the condition holds in every lane.
    """,
    stub={"change_since_first": "return 0  # Your code here."},
    spec=spec,
    example=case(1, 32, DIGITS * (DIGITS > 3)),
    cases=cases,
    limits=[
        Limit("total.global_loads", at_most=lambda a: a.size, why="Each cell is read once, as in the given kernel."),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
        Limit(
            "total.shuffles",
            at_least=lambda a: max(0, int(np.count_nonzero(a)) - a.size // 32),
            at_most=lambda a: int(np.count_nonzero(a)),
            why="Only the lanes with a reading shuffle, once each.",
        ),
    ],
    hints=[
        "Try `ALL_LANES` inside `if value != 0:` first, and read what the simulator says.",
        "`mask = cuda.ballot_sync(ALL_LANES, value != 0)` comes first, in every lane.",
        "Inside the `if`, the first reading is `cuda.shfl_sync(mask, value, cuda.ffs(mask) - 1)`.",
    ],
)
