"""A sort in shared memory that tells where each key came from."""

import numpy as np

from simt.course.authoring import Puzzle
from simt.course.chapters.ch7_sorting.common import (
    A_PAIR_A_STEP,
    IN_SHARED_MEMORY,
    THROUGH_THE_NETWORK,
    rows_case,
    spec,
    tied_keys,
)


def cases(rng):
    for rows, length, spread in ((5, 2, 1), (2, 16, 3), (3, 64, 99), (2, 512, 40)):
        yield rows_case(tied_keys(rng, (rows, length), spread))


PUZZLE = Puzzle(
    title="A block sorts, with indices",
    lesson="""
    Callers often want to know where each key came from. So sort **entries**: a key, and beside it in a second array the
    index that it started at. Whenever two keys change places, so do their indices.

    A network throws equal keys about, so their indices would come out in no useful order. The cure is chapter 6's
    tie-break: of two equal keys, the one with the lower index counts as smaller. Now no two entries are equal, there is
    just one right answer, and equal keys stay in their first order. Such a sort is called **stable**.

    The network is the last puzzle's, with the merge's thread for each pair. A pair goes backwards if `left & run` is
    not 0, where `left` is its left cell.
    """,
    picture="""
    keys       7   2   7   2            2   2   7   7
    indices    0   1   2   3     ->     1   3   0   2
    """,
    task="""
    Write `order_entries`, which orders one pair, and `sort_tile`, which runs the network with the whole block. The
    tile's length, `2 * cuda.blockDim.x`, is a power of two.

    The kernel is given. It copies a row in and out and has no barrier of its own, so `sort_tile` needs one before its
    first step and one after its last.
    """,
    stub={"order_entries": "", "sort_tile": ""},
    spec=spec,
    example=rows_case(np.float32([[7, 2, 7, 2], [4, 3, 2, 1]])),
    cases=cases,
    tolerance=0,
    limits=[IN_SHARED_MEMORY, A_PAIR_A_STEP, THROUGH_THE_NETWORK],
    hints=[
        "Tuples compare as in Python: `(key, index) < (other_key, other_index)` is the whole tie-break.",
        "Swap if the right entry is the lower in a forwards run, or if it is not the lower in a backwards run.",
        "Double `run` from 2 to the tile's length, and for each halve `distance` from `run // 2` to 1. A step is a "
        "barrier, `left = left_of(cuda.threadIdx.x, distance)`, and `order_entries`.",
    ],
)
