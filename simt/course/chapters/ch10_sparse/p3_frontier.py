"""One level of a breadth-first search."""

import numpy as np

from simt.course.authoring import Case, InPlace, Limit, Output, Puzzle, constant
from simt.course.cases import call_by_name
from simt.course.chapters.ch10_sparse.common import starts_of

UNSEEN = constant(__file__, "UNSEEN")


def spec(levels, frontier, starts, neighbours, level):
    reached = np.concatenate([neighbours[starts[v] : starts[v + 1]] for v in frontier])
    new = np.unique(reached[levels[reached] == UNSEEN])
    levels[new] = level
    found = np.ma.masked_all(levels.size, np.int32)
    found[: new.size] = new  # In any order.
    return levels, found, np.array(new.size)


def in_any_order(levels, found, count):
    return levels, np.sort(found[: max(count[0], 0)]), count


def judge(found, count, before):
    new, listed = call_by_name(spec, before)[1].compressed(), found[: max(count[0], 0)].tolist()
    for vertex in new:
        if (times := listed.count(vertex)) != 1:
            return f"Vertex {vertex} is new, but is listed {times} times in the first {len(listed)} cells of `found`."
    if count[0] != new.size:
        return f"`count[0]` is {count[0]}, but the number of new vertices is {new.size}."
    return None


def case(grid, block, edges, levels, level, label=""):
    levels = np.int32(levels)
    return Case(
        grid=grid,
        block=block,
        label=label,
        levels=InPlace(levels),
        found=Output(levels.size, np.int32),
        count=Output(1, np.int32, start=0),
        frontier=np.flatnonzero(levels == level - 1)[::-1].astype(np.int32),
        starts=starts_of([len(each) for each in edges]),
        neighbours=np.concatenate(edges).astype(np.int32),
        level=level,
    )


def cases(rng):
    yield case(1, 4, [[1, 1, 0], [2], []], [0, UNSEEN, UNSEEN], 1, "a double edge and a loop")
    yield case(1, 4, [[1, 2], [0, 2], []], [0, 1, 1], 2, "nothing is left to find")
    yield case(2, 32, [[]] + [[0]] * 40, [UNSEEN] + [6] * 40, 7, "all lead to vertex 0")
    levels = rng.permutation(np.repeat([0, 1, 2, UNSEEN], [1, 19, 100, 130]))
    yield case(2, 64, [rng.choice(250, rng.integers(5)) for _ in levels], levels, 3)


PUZZLE = Puzzle(
    title="A breadth-first frontier",
    lesson="""
    A **graph** is points, called **vertices**, joined by **edges**. It is stored like a sparse matrix: the edges of
    vertex `v` lead to `neighbours[starts[v] : starts[v + 1]]`. A breadth-first search gives each vertex its **level**,
    the number of edges on the shortest way to it from the starting vertex. The vertices of the latest level are the
    **frontier**. Their unseen neighbours make the next one, and each level is one launch.

    Two vertices of the frontier may share a neighbour. If both threads look, see that it is unseen, and then add it, it
    is in the next frontier twice, and its own neighbours are then visited twice. So a thread must **claim** it.
    `cuda.atomic.cas`, from puzzle 5.5, looks and marks in one step, and tells exactly one thread that it was first. A
    ticket, as in puzzle 5.3, then gives the vertex a place in the next frontier.

    Much real code looks first with a plain read, to save the swap. That read races with the other threads' swaps, and
    CUDA promises nothing about a race. In puzzle 5.5 it passed, because the swap checked whatever it gave. Nothing
    checks a read that makes you skip the swap, so here go by what the swap returns.
    """,
    picture="""
    frontier        2       1
                   / \\     / \\
    neighbours    4   3   3   0        3 is reached twice, and 0 has a level already
    found         3 and 4, once each
    """,
    task="""
    Write one level, with a thread for each vertex of `frontier`, and perhaps some to spare. Give `level` to each of
    their neighbours whose cell of `levels` is `UNSEEN`. List those vertices at the start of `found`, once each and in
    any order. `count[0]` starts as 0 and must end as their number. Other levels must not change.
    """,
    stub={"expand": ""},
    spec=spec,
    normalise=in_any_order,
    judge=judge,
    example=case(1, 4, [[1, 2], [3, 0], [4, 3], [5], [], []], [0, 1, 1, UNSEEN, UNSEEN, UNSEEN], 2),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda starts: 8 * np.diff(starts).max() + 6,
            why="A thread follows only the edges of its own vertex.",
        )
    ],
    hints=[
        "The thread's vertex is `frontier[i]`, not `i`. Loop over its edges as over a sparse row.",
        "`cuda.atomic.cas(levels, other, UNSEEN, level)` returns what was there. If that is `UNSEEN`, you won.",
        "Only the winner takes a ticket from `count`. Do not read `levels[other]` first: that races with the atomics.",
    ],
)
