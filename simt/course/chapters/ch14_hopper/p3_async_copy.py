"""A copy from global to shared memory that the thread does not stand and wait for."""

from operator import attrgetter

import numpy as np

from simt.course.authoring import Case, Code, Limit, Output, Puzzle, Text, constant, reals
from simt.course.chapters.ch14_hopper.copies import Copies

THREADS = constant(__file__, "THREADS")
TILE = 4 * THREADS


def spec(a):
    return np.concatenate([a[at : at + TILE][::-1] for at in range(0, a.size, TILE)])


def case(a):
    return Case(grid=-(-a.size // TILE), block=THREADS, out=Output(a.size), a=a)


def cases(rng):
    for size in (4, TILE, TILE + 4, 3 * TILE + 4 * int(rng.integers(10, 30))):
        yield case(reals(rng, size))


PUZZLE = Puzzle(
    title="An asynchronous copy",
    lesson="""
    `tile[t] = a[i]` is a load into a register and then a store. The thread stands still between the two, for the
    hundreds of cycles that global memory takes. An **asynchronous copy** goes from global to shared memory by itself,
    through no register, while the thread goes on. It takes three calls:

    | Call | What it does |
    |:--|:--|
    | `__pipeline_memcpy_async(&tile[4], &a[20], 16)` | Starts a copy of 16 bytes, from `a[20]` on to `tile[4]` on |
    | `__pipeline_commit()` | Closes a **group** of copies: this thread's since its last commit, if any |
    | `__pipeline_wait_prior(0)` | Waits until all the groups that this thread has committed have arrived |

    The size may be 4, 8 or 16 bytes, and both addresses must be multiples of it. `__align__(16)` starts `tile` at one.

    Until that wait, the cells hold old or new values, by luck, and to touch them is a race: even for the thread that
    started the copy. `__syncthreads()` does not wait for copies. And the wait covers only the thread's *own* copies, so
    it says nothing of the cells that other threads are bringing.
    """,
    task="""
    Each block has a stretch of `count` cells of `a`, from `start`. Bring them into `tile` by asynchronous copies of 16
    bytes, one for each thread, and store them in the same stretch of `out` in reverse order. `count` is always a
    multiple of 4, but in the last block it may be less than `TILE`. Keep the stores coalesced.
    """,
    stub={},
    spec=spec,
    example=case(np.float32([3, 1, 4, 1, 5, 9, 2, 6, 5, 3, 5, 8])),
    cases=cases,
    limits=[
        Limit(
            "plain loads of global memory",
            counter=Copies,
            measure=attrgetter("plain_loads"),
            at_most=0,
            why="Fetch `a` by asynchronous copies alone.",
        ),
        Limit(
            "asynchronous copies",
            counter=Copies,
            measure=attrgetter("count"),
            at_most=lambda a: a.size // 4,
            why="Copy four floats at a time.",
        ),
        Limit("busiest.global_loads", at_most=1, why="A copy counts as a load: give each thread one."),
        Limit("busiest.global_stores", at_most=4, why="Share the stores out too."),
        Limit(
            "total.sectors",
            at_most=lambda a: 3 * -(-a.size // 8),
            why="Neighbouring threads must store neighbouring cells of `out`.",
        ),
    ],
    hints=[
        "If `4 * t < count`, thread `t` copies 16 bytes from `&a[start + 4 * t]` to `&tile[4 * t]`.",
        "A thread reads cells that others copied. Each of those must learn that its copy is done, and then say so.",
        "Copy, commit, wait, `__syncthreads()`. Then share out `out[start + k] = tile[count - 1 - k]`.",
    ],
    experiments=[
        Text("Step through your kernel. A cell of `tile` shows ↓ from the start of its copy until the wait."),
        Code('course.show("async_copy")'),
    ],
)
