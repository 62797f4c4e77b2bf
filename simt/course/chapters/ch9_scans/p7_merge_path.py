"""A merge that is shared evenly, whatever the keys."""

import numpy as np

from simt.course.authoring import NO_ATOMICS, Case, Limit, Output, Puzzle, constant, halves

EACH = constant(__file__, "EACH")


def spec(a, b):
    keys = np.concatenate([a, b])
    origins = np.argsort(keys, kind="stable")
    return keys[origins], origins


def case(a, b, block, label=""):
    size = len(a) + len(b)
    arrays = {"a": np.sort(np.float32(a)), "b": np.sort(np.float32(b))}
    grid = -(-size // (EACH * block))
    return Case(grid=grid, block=block, out=Output(size), origins=Output(size, np.int32), **arrays, label=label)


def cases(rng):
    yield case([np.inf], [*halves(rng, 9), np.inf, np.inf], 4, "infinite keys")
    yield case(np.ones(13), np.ones(14), 2, "all equal")
    yield case(halves(rng, 30, 1, 9), halves(rng, 5, -9, -1), 8, "all of b comes first")
    yield case(halves(rng, 5, -9, -1), halves(rng, 30, 1, 9), 8, "all of a comes first")
    yield case(halves(rng, 500, -20, 20), halves(rng, 411, -20, 20), 64)


PUZZLE = Puzzle(
    title="Merge path",
    lesson="""
    Merging two sorted arrays looks like a job for one thread: take the smaller of the two front keys, and repeat. To
    share it, cut the **output** into equal pieces. A thread whose piece starts at `k` can merge on its own, once it
    knows how many of the first `k` results came from `a`. If that is `i`, the other `k - i` came from `b`.

    No scan is needed, because the keys are sorted. Guess `i`, and compare the first key of `a` that you left, `a[i]`,
    with the last key of `b` that you took, `b[k - i - 1]`. If `a[i]` belongs before it, the guess was too small. If
    not, it was right or too large. That is a binary search. Neither array can give more keys than it has, or fewer than
    none, which bounds `i` on both sides. Drawn on a grid, the merge is a path, and each thread searches one diagonal
    for the place where the path crosses it.
    """,
    picture="""
    a     1 3 3 6 | 8 9            the first 8 results take 4 keys of a
    b     2 3 4 5 | 7 10           and 4 of b, so thread 1 starts at a[4] and b[4]
    out   1 2 3 3 3 4 5 6 | 7 8 9 10
    """,
    task="""
    Merge `a` and `b` into `out`. Of equal keys, those of `a` come first. `origins` says where each came from: `i` for
    `a[i]`, and `a.size + j` for `b[j]`. Keys may be infinite. Neither array is empty.

    The thread whose number in the whole grid is `piece` makes the `EACH` results from `piece * EACH` on. The last piece
    may be short, and some threads may have none. Write the search in `taken_from_a`, and call it once in each thread.
    """,
    stub={"taken_from_a": "# Your code here.\nreturn 0", "merge": ""},
    spec=spec,
    example=case([1, 3, 3, 6, 8, 9], [2, 3, 4, 5, 7, 10], 2),
    cases=cases,
    tolerance=0,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda out: 4 * out.size.bit_length() + 4 * EACH + 4,
            why="One binary search for each thread, then a few loads for each result.",
        ),
        Limit("busiest.global_stores", at_most=2 * EACH, why="Each thread writes only its own piece."),
        NO_ATOMICS,
    ],
    hints=[
        "`i` is at least `max(0, k - b.size)` and at most `min(k, a.size)`. Search between those.",
        "While `low < high`, try the middle. If `a[i] <= b[k - i - 1]`, then `low = i + 1`. If not, `high = i`.",
        "In the merge, take from `a` if `b` is used up, or if `a` is not used up and `a[i] <= b[j]`.",
    ],
)
