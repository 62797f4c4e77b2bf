"""A barrier for the whole grid."""

import numpy as np

from simt.course.authoring import Case, InPlace, Limit, Puzzle, whole


def spec(ring, rounds):
    for _ in range(rounds):
        ring = np.roll(ring, 1) ^ np.roll(ring, -1)
    return ring


def cases(rng):
    for size, rounds, grid, block in (
        (3, 1, 1, 32),
        (20, 0, 1, 32),
        (64, 2, 2, 32),
        (rng.integers(260, 300), 7, 6, 64),
    ):
        yield Case(grid=grid, block=block, ring=InPlace(whole(rng, size, -(2**31), 2**31 - 1, np.int32)), rounds=rounds)


PUZZLE = Puzzle(
    title="Grid sync",
    lesson="""
    Some work goes in rounds, each needing all of the round before. The usual barrier between blocks is the end of a
    launch. A **cooperative** launch has one inside the kernel:

    `grid = cuda.cg.this_grid()`, and then `grid.sync()` as often as you like.

    It is `syncthreads` for the whole grid: every thread must reach it, and all reads and writes before it come before
    all those after. It needs no fence. numba makes the launch cooperative when it sees the call.

    The catch is that all the blocks must be running at once, so a GPU refuses a grid that is too large to fit.
    """,
    picture="""
                 block 0     |   block 1
    ring       0   0   0   1 | 0   0   0
    round 1    0   0   1   0 | 1   0   0      a cell at a block's edge reads from the next block
    round 2    0   1   0   0 | 0   1   0
    """,
    cuda_c={"cuda.cg.this_grid()": "cooperative_groups::this_grid()", "grid.sync()": "grid.sync()"},
    task="""
    In one round, all cells of `ring` at once become `left ^ right`, the exclusive or of their two neighbours. The first
    and last cells are neighbours. Play `rounds` rounds, in place. There is a thread for each cell, and there may be
    some to spare.
    """,
    stub={"evolve": ""},
    spec=spec,
    example=Case(grid=2, block=4, ring=InPlace(np.int32([0, 0, 0, 1, 0, 0, 0])), rounds=2),
    cases=cases,
    limits=[
        Limit(
            "loads by the busiest thread, global and shared",
            measure=lambda costs: costs.busiest.global_loads + costs.busiest.shared_loads,
            at_most=lambda rounds: 4 * rounds + 2,
            why="A thread looks after one cell, and reads its neighbours once a round.",
        ),
        Limit(
            "grid syncs",
            measure=lambda costs: costs.grid_syncs,
            at_least=lambda rounds, blocks: rounds if blocks > 1 else None,
            why="The whole grid plays each round, and waits for it to end.",
        ),
    ],
    hints=[
        "Work out the new value into a variable. When is it safe to store it, and when to read again?",
        "A round is: read, `grid.sync()`, write, `grid.sync()`.",
        "Keep the syncs outside any guard: spare threads must reach them too.",
    ],
)
