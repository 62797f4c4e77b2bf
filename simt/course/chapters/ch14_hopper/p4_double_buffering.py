"""Fetching the next tile while this one is used."""

from operator import attrgetter

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, constant, fractions, shared_bytes
from simt.course.chapters.ch14_hopper.copies import Copies

TILE = constant(__file__, "TILE")


def spec(a, points):
    return np.abs(points - a[:, None]).sum(axis=1)


def case(a, points, label=""):
    return Case(grid=a.size // TILE, block=TILE, out=Output(a.size), a=a, points=points, label=label)


def cases(rng):
    for blocks, tiles, label in ((1, 1, "one tile"), (1, 3, "three tiles"), (2, 6, "six tiles")):
        yield case(fractions(rng, blocks * TILE, -50, 50), fractions(rng, tiles * TILE, -50, 50), label)


PUZZLE = Puzzle(
    title="Double buffering",
    lesson="""
    A copy that is waited for at once gains little: the block still fetches, then computes, then fetches. With **double
    buffering** it has two buffers. It computes on one while the next tile is copied into the other, and then they swap
    jobs. If the computing takes as long as the copy, the copy costs no time at all.

    A buffer now has two rules to keep:

    - It may be **read** only when every thread's copy into it has arrived: a wait, and after it a barrier.
    - A **copy** into it may start only when every thread has finished reading what it held: a barrier again.

    `__pipeline_wait_prior(0)` waits for everything, including a copy that you have only just started. Either wait
    before you start the next copy, or use `__pipeline_wait_prior(1)`, which waits for all but the thread's 1 newest
    group. An empty group counts as a group.
    """,
    task="""
    Each thread adds up the distances from its cell of `a` to all the `points`, which pass through shared memory a tile
    at a time. The kernel is right, but nothing is being copied while it computes. Give it a second buffer, so that tile
    `k + 1` is under way during all of `distances` on tile `k`. There is a thread for each cell of `a`, and `points` is
    one whole tile or more.
    """,
    stub={},
    spec=spec,
    example=case(np.arange(TILE, dtype=np.float32) % 4, np.repeat(np.float32([0, 2]), TILE)),
    cases=cases,
    limits=[
        Limit(
            "shared loads with no copy under way",
            counter=Copies,
            measure=attrgetter("unaccompanied_loads"),
            at_most=lambda threads: threads * TILE,
            why="That is the last tile's. Start the next copy before you read a tile, and wait for it only afterwards.",
        ),
        Limit(
            "plain loads of global memory",
            counter=Copies,
            measure=attrgetter("plain_loads"),
            at_most=lambda a: a.size,
            why="Those are for `a`. Fetch `points` by asynchronous copies.",
        ),
        Limit(
            "asynchronous copies",
            counter=Copies,
            measure=attrgetter("count"),
            at_most=lambda blocks, points: blocks * (points.size + TILE),
            why="A block needs each tile only once.",
        ),
        shared_bytes(2 * 4 * TILE + 128, "Two buffers are enough, for any number of tiles."),
    ],
    hints=[
        "Declare `buffers[2][TILE]`, and keep tile `k` in `buffers[k % 2]`. Start and commit tile 0 before the loop.",
        "Lap `k` starts the copy of tile `k + 1`, if there is one. What says that its buffer is free?",
        "In each lap: wait, `__syncthreads()`, start and commit the next copy, compute. One barrier is enough.",
    ],
)
