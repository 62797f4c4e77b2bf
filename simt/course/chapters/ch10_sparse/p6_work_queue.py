"""Blocks that take jobs until there are none left."""

import numpy as np

from simt.course.authoring import Case, InPlace, Limit, Puzzle, Scratch, halves, whole
from simt.course.chapters.ch10_sparse.common import starts_of


def spec(values, queue, starts, factors):
    for job in range(queue[0], factors.size):
        values[starts[job] : starts[job + 1]] *= factors[job]
    return values


def case(grid, block, lengths, values, factors, taken=0, label=""):
    arrays = {"values": InPlace(np.float32(values)), "queue": Scratch(np.int32([taken])), "starts": starts_of(lengths)}
    return Case(grid=grid, block=block, **arrays, factors=np.float32(factors), label=label)


def cases(rng):
    for grid, block, lengths, taken, label in (
        (3, 2, [3], 0, "more blocks than jobs"),
        (2, 4, [2, 1, 0, 5, 0, 3], 2, "two jobs are taken already"),
        (2, 64, [150, *whole(rng, 4, 1, 9, int), 70], 0, ""),
    ):
        values, factors = halves(rng, sum(lengths), 1, 99), halves(rng, len(lengths), 2, 9)
        yield case(grid, block, lengths, values, factors, taken, label)


PUZZLE = Puzzle(
    title="A work queue",
    lesson="""
    A grid-stride loop deals out the jobs before any has begun. If some take far longer than others, one block may be
    dealt all the long ones, and finish long after the rest.

    With a **work queue**, a block takes its next job only when it is free. The queue is just a counter, and a ticket is
    a job's number. Blocks that stay and take job after job like this are called **persistent**.

    One thread takes the ticket for its block, and passes it on through shared memory. That cell is used again on every
    trip, so think of puzzle 8.1: when may it be read, and when may it be replaced?
    """,
    picture="""
    block 0    job 0 ..................... | no job left
    block 1    job 1 ... | job 2 ....... | no job left
    """,
    task="""
    Job `j` is to multiply the cells of `values` from `starts[j]` up to `starts[j + 1]` by `factors[j]`. Each block
    takes jobs from the counter `queue[0]` until none is left, and its threads share each job's cells.

    The counter need not start at 0: jobs before it are someone else's, so leave them alone. The counter may end at any
    value.
    """,
    stub={"scale_lists": "ticket = cuda.shared.array(1, np.int32)\n# Your code here."},
    spec=spec,
    example=case(2, 2, [5, 1, 2], [3, 1, 4, 1, 5, 9, 2, 6], [2, 10, -1]),
    cases=cases,
    limits=[
        Limit(
            "total.global_atomics",
            at_least=lambda factors, queue, blocks: factors.size - queue[0] + blocks,
            at_most=lambda factors, blocks: factors.size + 2 * blocks,
            why="One thread takes the tickets for its block: one for each job, and in every block one more, to learn "
            "that none is left.",
        ),
        Limit(
            "busiest.global_stores",
            at_most=lambda starts, block: (-(-np.diff(starts) // block) + 1).sum() + 2,
            why="All the threads of a block share its job.",
        ),
    ],
    hints=[
        "In `while True:`, thread 0 puts `cuda.atomic.add(queue, 0, 1)` in `ticket[0]`. After a barrier, all read it.",
        "Leave the loop if that job is `factors.size` or more. The whole block leaves together, so that is allowed.",
        "A second barrier, after the read, keeps thread 0 from replacing the ticket while others have yet to see it.",
    ],
)
