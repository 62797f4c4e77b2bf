"""What several of this chapter's puzzles share."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, whole

EVEN_SHARES = Limit(
    "busiest.global_loads",
    at_most=lambda a, threads: 6 * -(-a.size // threads),
    why="Share the cells of `a` evenly among the threads.",
)


NEVER_GIVES_UP = Limit(
    "loops that give up retrying an atomic",
    measure=lambda costs: costs.impatient_loops,
    at_most=0,
    why="Try until it works. Whatever number of tries you allow, a larger grid can make a thread lose more often.",
)


def filter_case(grid, block, a, label=""):
    out, count = Output(a.size, np.int32), Output(1, np.int32, start=0)
    return Case(grid=grid, block=block, out=out, count=count, a=a, label=label)


def filter_cases(rng):
    yield filter_case(1, 32, whole(rng, 20, -9, 0, np.int32), "none kept")
    yield filter_case(1, 64, whole(rng, 64, 1, 999, np.int32), "all kept")
    yield filter_case(2, 64, rng.permutation(np.arange(-35, 35, dtype=np.int32)))
    yield filter_case(5, 128, whole(rng, rng.integers(520, 600), -(10**9), 10**9, np.int32))


def in_any_order(out, count):
    """Only the first `count` cells matter, and not their order."""
    return np.sort(out[: max(count[0], 0)]), count
