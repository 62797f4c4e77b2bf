"""Run-length encoding."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Output, Puzzle, whole
from simt.course.chapters.ch9_scans.common import OWN_CELLS, SCAN_IN_STEPS


def spec(a, tile):
    starts = np.flatnonzero(np.r_[True, a[1:] != a[:-1]])
    counts = np.bincount(starts // tile, minlength=(a.size + tile - 1) // tile)
    return counts, a[starts], np.diff(starts, append=a.size)


def encode(kernels, counts, values, lengths, a, tile):
    blocks = (a.size + tile - 1) // tile
    kernels.count_runs[blocks, tile](counts, a)
    counts = np.array(counts)  # A copy for the CPU to add up.
    if counts.sum() != values.size:
        return  # The counts are wrong, so the runs would not fit.
    offsets = counts.cumsum(dtype=np.int32) - counts
    starts = np.full(values.size, -1, np.int32)
    kernels.note_runs[blocks, tile](values, starts, offsets, a)
    kernels.measure_runs[blocks, tile](lengths, starts, a.size)


def case(a, tile, label=""):
    counts, values, lengths = (Output(each.size, np.int32) for each in spec(a, tile))
    return Case(counts=counts, values=values, lengths=lengths, a=a, tile=tile, label=label)


def cases(rng):
    yield case(np.zeros(21, np.int32), 4, "one run of zeros")
    yield case(rng.permutation(np.arange(-6, 6, dtype=np.int32)), 4, "no two alike")
    values = 10**9 + np.arange(40, dtype=np.int32) % 3
    yield case(np.repeat(values, np.r_[whole(rng, 39, 1, 6, int), 70]), 64)


PUZZLE = Puzzle(
    title="Run lengths",
    lesson="""
    A **run** is a stretch of equal values. Writing each as a value and a length compresses an array, and on sorted keys
    it counts how often each occurs.

    A thread that walked along its run could have the whole array to walk. But whether a run *starts* at a cell takes
    only two loads: the cell differs from the one before it. Compact those cells, as in the last puzzle, and note where
    each was. Then a run's length is the distance from its start to the next.
    """,
    picture="""
    a          7 7 7 2 | 2 2 2 2 | 5 7
    a start?   1 0 0 1 | 0 0 0 0 | 1 1
    starts     0 3 8 9      lengths  3 5 1 1
    """,
    task="""
    Store each run's value in `values` and its length in `lengths`, in order. Both have exactly a cell for each run.
    `count_runs` is given, and adds up `starts_run` over each tile. Write the rest:

    - `starts_run` returns 1 if a run starts at cell `i`, and 0 if not or if `i` is past the end.
    - `note_runs` stores each run's value, and in `starts` the index of its first cell.
    - `measure_runs` turns `starts` into `lengths`. `size` is that of `a`, and there may be more threads than runs.
    """,
    stub={"starts_run": "# Your code here.\nreturn 0", "note_runs": "", "measure_runs": ""},
    spec=spec,
    driver=encode,
    example=case(np.int32([7, 7, 7, 2, 2, 2, 2, 2, 5, 7]), 4),
    cases=cases,
    limits=[OWN_CELLS, SCAN_IN_STEPS, NO_GRID_SYNC],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "Cell 0 always starts a run. Do not compare it with `a[-1]`, which is the last cell.",
        "`note_runs` is `place_evens` with another question, and it stores `i` as well as `a[i]`.",
        "The last run has no next start. It ends at `size`.",
    ],
)
