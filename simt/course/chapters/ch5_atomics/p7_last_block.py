"""A grid's sum in one launch."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Limit, Output, Puzzle, Scratch, fractions


def spec(a):
    return a.sum()


def case(grid, block, a, label=""):
    partials, done = Scratch(np.full(grid, np.nan, np.float32)), Scratch(np.zeros(1, np.int32))
    return Case(grid=grid, block=block, out=Output(1), partials=partials, done=done, a=a, label=label)


def cases(rng):
    for size, grid, block in ((40, 1, 64), (134, 6, 32), (384, 3, 128), (rng.integers(2210, 2240), 70, 32)):
        yield case(grid, block, fractions(rng, size, 1, 9))
    yield case(5, 32, fractions(rng, 160, -9, -1) * np.float32(2**70), "far too large for an integer")
    # Starting from 2**24 changes the sum in float32. It does in float64 too, by losing the crumbs that break a tie.
    # The grader reverses the blocks of only the smallest cases, so the others with several blocks are larger.
    rounded = np.zeros(129, np.float32)
    rounded[::32] = 2**-29, 2**-29, 1.5, 3.5, 2**24
    yield case(5, 32, rounded, "a sum that depends on its order")


PUZZLE = Puzzle(
    title="The last block done",
    lesson="""
    Each block can sum its own part of an array. Adding those sums to one cell with atomics would work, but floats round
    differently in a different order, so the result would vary from run to run. Better to store them all, and have one
    thread add them in a fixed order.

    Which thread? Block 0 must not wait for the others: a GPU need not start them until it has ended. So nobody waits.
    Each block stores its sum and then takes a ticket. Whichever gets the **last** ticket knows that all the others have
    finished, and does the final step.

    The ticket hands data over just as the lock did, and needs the same two fences.
    """,
    picture="""
    block 2    partials[2] = ..  fence  ticket 0
    block 0         partials[0] = ..  fence  ticket 1
    block 1              partials[1] = ..  fence  ticket 2: the last  fence  reads all three
    """,
    task="""
    Store the sum of `a` in `out[0]`, which does not start as 0. The code so far gives thread 0 of each block that
    block's sum. `partials` has a cell for each of the `cuda.gridDim.x` blocks, and the ticket counter `done[0]` starts
    as 0. You may leave anything in those two. The result must be the same to the last bit, whichever block is last, and
    no block may wait for another.
    """,
    stub={
        "sum_in_one_launch": """
        i = cuda.grid(1)
        total = block_sum(a[i] if i < a.size else np.float32(0))
        if cuda.threadIdx.x == 0:
            pass  # Your code here.
        """
    },
    spec=spec,
    example=case(2, 32, np.arange(40, dtype=np.float32)),
    cases=cases,
    repeatable=True,
    limits=[
        Limit(
            "total.global_atomics",
            at_least=lambda blocks: blocks if blocks > 1 else None,
            at_most=lambda blocks: blocks,
            why="Each block takes one ticket, and none waits for the counter to change.",
        ),
        Limit(
            "busiest.global_loads",
            at_most=lambda blocks: 2 * blocks + 4,
            why="The last block reads the blocks' sums, not all of `a`.",
        ),
        NO_GRID_SYNC,
        Limit(
            "loops that wait for an atomic",
            measure=lambda costs: costs.waiting_loops,
            at_most=0,
            why="Any block may be the last to start, so none may wait for another.",
        ),
    ],
    hints=[
        "In order: store `partials[cuda.blockIdx.x]`, fence, and take a ticket from `done`.",
        "Tickets start at 0, so the last is `cuda.gridDim.x - 1`. It can go to any block.",
        "The thread that gets it needs another `cuda.threadfence()` before it reads `partials`.",
    ],
)
