"""A row's peak and total in one pass."""

import numpy as np

from simt.course.authoring import NO_SHARED_MEMORY, Case, Limit, Output, Puzzle, halves, peak_in_each, reals
from simt.course.chapters.ch12_networks.common import local_bytes, trips, warps_for


def spec(a):
    terms = np.exp(a - a.max(axis=1, keepdims=True))
    return terms / terms.sum(axis=1, keepdims=True)


def case(a, label=""):
    return Case(**warps_for(a), out=Output(np.shape(a)), a=np.float32(a), label=label)


def cases(rng):
    yield case(halves(rng, (3, 5), -2, 2) + np.array([[1000], [-1000], [0]]), "rows far from 0")
    masked = reals(rng, (2, 70))
    masked[0, :40] = masked[1, 3:] = -np.inf
    yield case(masked, "cells of -inf")
    yield case(np.sort(reals(rng, (1, 200), -3, 3)), "the peak keeps rising")
    yield case(3 * peak_in_each(rng, 100, 25))


PUZZLE = Puzzle(
    title="Online softmax",
    lesson="""
    Puzzle 6.8 read each row three times: for its peak, for the total of `exp(x - peak)`, and for the results. The total
    seems to need the peak first. But it can use the highest cell *so far*, and be corrected when a higher one comes:
    multiply it by `exp(old_peak - new_peak)`.

    So any part of a row is summed up by a pair, `(peak, total)`. To combine two pairs, bring both totals to the higher
    peak and add them. One cell `x` is the pair `(x, 1)`, and no cells at all is `(-inf, 0)`. The same function then
    serves a lane's loop and the warp's butterfly.

    Take care when both peaks are `-inf`, as for two lanes with no cells: `-inf - -inf` is NaN. Return the pair for no
    cells then.
    """,
    picture="""
    cell      1     3     2     4
    peak      1     3     3     4
    total     1  1.14  1.50  1.55      1.14 is 1 * exp(1 - 3) + 1
    """,
    task="""
    The kernel is given, and calls `summarise` with one warp for each row. Write `combine`, and `summarise`, which reads
    each cell of the row once. Rows have any length. Cells may be so far from 0 that their `exp` overflows or is 0. They
    may be `-inf`, but each row has at least one that is finite.
    """,
    stub={
        "combine": "# Your code here.\nreturn peak, total",
        "summarise": """
        peak, total = np.float32(-np.inf), np.float32(0)
        # Your code here.
        return peak, total
        """,
    },
    spec=spec,
    example=case([[1, 3, 2, 4]]),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda a: 2 * trips(a),
            why="Load each cell once for the summary, and once for its result.",
        ),
        NO_SHARED_MEMORY,
        local_bytes(16, "Keep only the pair. A row may be too long for any array."),
    ],
    hints=[
        "In `combine`, let `higher` be the larger peak. If that is `-np.inf`, return it with a total of "
        "`np.float32(0)`.",
        "Otherwise the total is `total * math.exp(peak - higher) + other_total * math.exp(other_peak - higher)`.",
        "In `summarise`, each lane combines its cells. Then in each butterfly step, shuffle both numbers and combine.",
    ],
)
