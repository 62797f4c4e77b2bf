"""A filter that keeps the order."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Output, Puzzle, whole
from simt.course.chapters.ch9_scans.common import OWN_CELLS, SCAN_IN_STEPS


def spec(a, tile):
    keeps = a % 2 == 0
    counts = [keeps[start : start + tile].sum() for start in range(0, a.size, tile)]
    return np.array(counts), a[keeps]


def keep_evens(kernels, counts, out, a, tile):
    blocks = (a.size + tile - 1) // tile
    kernels.count_evens[blocks, tile](counts, a)
    counts = np.array(counts)  # A copy for the CPU to add up.
    if counts.sum() != out.size:
        return  # The counts are wrong, so the values would not fit.
    offsets = counts.cumsum(dtype=np.int32) - counts  # Puzzle 9.1 does this on the GPU.
    kernels.place_evens[blocks, tile](out, offsets, a)


def case(a, tile, label=""):
    counts, out = (Output(each.size, np.int32) for each in spec(a, tile))
    return Case(counts=counts, out=out, a=a, tile=tile, label=label)


def cases(rng):
    last = 2 * whole(rng, 13, dtype=np.int32) + 1
    last[0], last[-1] = -1, 0
    yield case(last, 4, "only the last is kept")
    yield case(2 * rng.permutation(np.arange(-35, 35, dtype=np.int32)), 64, "all kept")
    yield case(rng.permutation(np.arange(10**9, 10**9 + 192, dtype=np.int32)), 64)


PUZZLE = Puzzle(
    title="Compaction",
    lesson="""
    Puzzle 5.3 filtered an array with tickets, and the kept values came out in any order. **Compaction** keeps their
    order. Let each thread count 1 if it keeps its value and 0 if not. The exclusive scan of those is each value's
    place.

    The scan need not be stored. One kernel counts what each tile keeps, and the counts are scanned into offsets. A
    second kernel asks the same question again, scans within the tile, and puts each value straight where it belongs.
    Reading `a` twice is cheaper than writing an array of places and reading that back.
    """,
    picture="""
    a         8 1 4 6 | 5 9 2 7 | 0 3
    keeps     1 0 1 1 | 0 0 1 0 | 1 0      counts  3 1 1
    place     0   1 2 |     3   | 4        offsets 0 3 4
    """,
    task="""
    Copy the even values of `a` to `out`, in their order. `out` has exactly enough cells, and the last tile may be
    short.

    - `count_evens` stores in `counts` how many values each tile keeps. `counts` does not start as 0.
    - `place_evens` stores them in `out`. Each tile's first goes at its cell of `offsets`.
    """,
    stub={"count_evens": "", "place_evens": ""},
    spec=spec,
    driver=keep_evens,
    example=case(np.int32([8, 1, 4, 6, 5, 9, 2, 7, 0, 3]), 4),
    cases=cases,
    limits=[OWN_CELLS, SCAN_IN_STEPS, NO_GRID_SYNC],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "Both kernels begin by passing 1 or 0 to `scan_block`. One needs the total, and the other the sum before.",
        "Every thread must call `scan_block`, even one with nothing to keep. Past the end, it passes 0.",
        "A thread that keeps its value stores it at `offsets[cuda.blockIdx.x] + before`.",
    ],
)
