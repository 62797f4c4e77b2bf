"""Rows of any length."""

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
    for rows, length, spread in ((3, 1, 9), (4, 3, 9), (2, 32, 9), (3, 33, 10**9), (2, rng.integers(300, 500), 40)):
        a = tied_keys(rng, (rows, length), spread)
        a[0, -1] = np.inf  # The real entry that is most like a dummy.
        yield rows_case(a)


PUZZLE = Puzzle(
    title="Padding",
    lesson="""
    The network needs a power of two, and rows come in any length. Skipping the pairs that reach past the end does not
    work, because backwards runs move real keys into those very cells.

    So **pad** the tile with dummy entries that sort after every real one. They wander during the sort, but they end up
    at the back, and you copy out only the front.

    No key is larger than every real key, since a row may hold `inf` itself. But an entry is a key *and an index*.
    """,
    picture="""
    row        4  inf   1   7   2
    tile       4  inf   1   7   2   ?   ?   ?       5 keys, 4 threads, a tile of 8
    sorted     1   2    4   7  inf  ?   ?   ?       the real inf must come before the dummies
    """,
    task="""
    Block `b` sorts row `b` of `a` into `out[b]`, and stores in `order[b]` the column that each key came from. A row has
    any length from 1 up to that of the tile, which is `2 * cuda.blockDim.x` and a power of two.

    `sort_tile` is given, barriers and all. You can write `np.inf` in a kernel.
    """,
    stub={
        "sort_any_length": """
        keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
        # Your code here.
        """
    },
    spec=spec,
    example=rows_case(np.float32([[4, np.inf, 1, 7, 2]])),
    cases=cases,
    tolerance=0,
    limits=[IN_SHARED_MEMORY, A_PAIR_A_STEP, THROUGH_THE_NETWORK],
    hints=[
        "Fill every cell of the tile, but copy out only `a.shape[1]` cells.",
        "A dummy's key is `np.inf`. Which index makes it lose the tie with a real `inf`?",
        "Give cell `i` the index `i`, dummy or not: a dummy's is then higher than any real one.",
    ],
)
