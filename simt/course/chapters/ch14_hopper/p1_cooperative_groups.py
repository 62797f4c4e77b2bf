"""Teams of lanes as objects, which keep their own masks."""

import numpy as np

from simt.course.authoring import (
    NO_ATOMICS,
    NO_SHARED_MEMORY,
    Case,
    Limit,
    Output,
    Puzzle,
    constant,
    fractions,
    whole_masks,
)

TEAM = constant(__file__, "TEAM")


def spec(a):
    return a - a.mean(axis=1, keepdims=True)


def case(a, block, label=""):
    return Case(grid=-(-len(a) * TEAM // block), block=block, out=Output(a.shape), a=a, label=label)


def cases(rng):
    yield case(fractions(rng, (5, 3)), 32, "fewer columns than threads")
    for rows, columns, block in ((4, 8, 32), (11, 17, 64), (int(rng.integers(25, 35)), 45, 96)):
        yield case(fractions(rng, (rows, columns)), block)


def share(a):
    return -(-a.shape[1] // TEAM)


PUZZLE = Puzzle(
    title="Cooperative groups",
    lesson="""
    So far, teamwork has meant arithmetic on `threadIdx` and masks made by hand, and a wrong mask is a bug that mostly
    works. A **cooperative group** is an object that stands for a set of threads, and keeps the mask for you.

    ```cuda
    auto block = cg::this_thread_block();
    auto team = cg::tiled_partition<8>(block);  // Threads 0 to 7, 8 to 15, and so on.
    ```

    Each thread gets the team that it is in. The size is a constant and a power of two, and up to 32 a team lies within
    one warp.

    | Call | Gives |
    |:--|:--|
    | `team.thread_rank()` | This thread's place in its team, from 0 |
    | `team.size()` | How many threads a team has |
    | `team.meta_group_rank()` | Which of the block's teams this is, from 0 |
    | `team.meta_group_size()` | How many teams the block has |
    | `team.sync()` | A barrier for this team alone |
    | `team.shfl(x, rank)`, `team.shfl_xor(x, bits)` | A shuffle within the team |
    | `cg::reduce(team, x, cg::plus<float>())` | The sum of the team's `x`, to each of its threads |
    | `cg::reduce(team, x, cg::greater<float>())` | Likewise, the largest |

    Every thread of a team must make the last four kinds of call, but no other thread need. So a whole team may leave
    early while the rest of its warp goes on.
    """,
    task="""
    Subtract from each cell of `a` the mean of its row. Give each row to a team of `TEAM` threads: block 0's teams take
    the first rows, block 1's the next, and so on. Blocks come in several sizes, the last may have teams to spare, and a
    row may be shorter or longer than a team. Use a group, and write no mask of your own.
    """,
    stub={},
    spec=spec,
    example=case(np.float32([[3, 1, 4, 1, 5, 9, 2, 6, 5, 4], [2, 7, 1, 8, 2, 8, 1, 8, 2, 11]]), 32),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * share(a),
            why="Share a row out among its team. A thread may read its own cells twice.",
        ),
        NO_SHARED_MEMORY,
        NO_ATOMICS,
        whole_masks("Name only your own team, as a group's calls do."),
    ],
    hints=[
        "A team's row is `blockIdx.x * team.meta_group_size() + team.meta_group_rank()`. With no such row, return.",
        "Each thread adds up the columns `team.thread_rank()`, that plus `TEAM`, and so on. It may have none.",
        "After that loop, `cg::reduce(team, sum, cg::plus<float>()) / columns` is the mean. Then loop again to store.",
    ],
)
