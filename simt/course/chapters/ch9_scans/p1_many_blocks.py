"""A scan of any length, in several launches."""

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Output, Puzzle, whole
from simt.course.chapters.ch9_scans.common import OWN_CELLS, SCAN_IN_STEPS


def spec(a):
    return np.cumsum(a) - a


def scan_long(kernels, out, a, tile):
    blocks = (a.size + tile - 1) // tile
    totals = np.full(blocks, -1, np.int32)
    kernels.scan_tiles[blocks, tile](out, totals, a)
    if blocks > 1:
        offsets = np.full(blocks, -1, np.int32)
        scan_long(kernels, offsets, totals, tile)
        kernels.add_offsets[blocks, tile](out, offsets)


def case(a, tile, label=""):
    return Case(out=Output(a.size, np.int32), a=a, tile=tile, label=label)


def cases(rng):
    yield case(whole(rng, 1, 1, 9, np.int32), 4)
    yield case(whole(rng, 37, 1, 99, np.int32), 4, "more tiles than a tile has cells")
    yield case(whole(rng, 128, -99, 99, np.int32), 64)
    yield case(whole(rng, rng.integers(200, 250), 10**6, 2 * 10**6, np.int32), 64)


PUZZLE = Puzzle(
    title="Many blocks",
    lesson="""
    A block can scan its own tile, but each of its results then lacks the same amount: the sum of all the earlier tiles.
    That amount is the tile's **offset**.

    So a long scan has three steps, with the end of a launch between them. Scan each tile, and note its total. Scan the
    totals, which gives the offsets. Then add each tile's offset to its cells. If the totals do not fit in one tile, the
    middle step is itself a long scan, so `scan_long`, which launches the kernels, calls itself.
    """,
    picture="""
    a             3 1 4 1 | 5  9  2  6 |  5  3
    scan_tiles    0 3 4 8 | 0  5 14 16 |  0  5      totals  9 22  8
    add_offsets   0 3 4 8 | 9 14 23 25 | 31 36      offsets 0  9 31
    """,
    task="""
    Write the two kernels that leave in `out[i]` the sum of the cells of `a` before `i`. The last tile may be short.

    - `scan_tiles` stores the exclusive scan of each tile in `out`, and the tile's sum in its cell of `totals`.
    - `add_offsets` adds to each cell of `out` its tile's cell of `offsets`.

    `before, total = scan_block(value)` is given. It has barriers, so threads past the end must call it too. Call it
    only once: a second call would overwrite cells that are still being read.
    """,
    stub={"scan_tiles": "", "add_offsets": ""},
    spec=spec,
    driver=scan_long,
    example=case(np.int32([3, 1, 4, 1, 5, 9, 2, 6, 5, 3]), 4),
    cases=cases,
    limits=[OWN_CELLS, SCAN_IN_STEPS, NO_GRID_SYNC],
    forbidden_advice=["skipped-barrier"],
    hints=[
        "A thread past the end passes 0 to `scan_block`, and stores nothing in `out`.",
        "Every thread is told the total, but only one of each block should store it, at `cuda.blockIdx.x`.",
        "`add_offsets` is a guard and one line: `out[i] += offsets[cuda.blockIdx.x]`.",
    ],
)
