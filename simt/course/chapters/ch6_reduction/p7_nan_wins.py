"""A comparison that still ranks everything when some values are NaN."""

import numpy as np

from simt.course.authoring import Puzzle
from simt.course.chapters.ch6_reduction.common import EXTREMES, awkward_rows, extreme_rows, rows_case, shared_by, spec


def cases(rng):
    for rows, length, grid, block in ((6, 1, 1, 64), (9, 33, 2, 64), (30, rng.integers(65, 96), 3, 128)):
        a = awkward_rows(rng, rows, length)
        a[3] = np.nan
        for row in a[4::2]:
            row[rng.integers(length, size=4)] = np.inf, np.nan, np.nan, np.nan
        yield rows_case(grid, block, a)
    yield rows_case(2, 128, extreme_rows(rng, 40), EXTREMES)
    a = np.zeros((4, 40), np.float32)
    a[0, [1, 32]] = a[1, [1, 33]] = a[2, 2] = np.nan
    a[2, [0, 34]] = np.inf
    a[3, [3, 35]] = np.inf, np.nan
    yield rows_case(1, 128, a, "NaN against NaN, and against inf")


PUZZLE = Puzzle(
    title="Not a number",
    lesson="""
    **NaN**, *not a number*, is the float that comes of sums such as `inf - inf`. `<`, `>` and `==` are all false when
    either side is NaN. So our `better` never lets a NaN in. Each thread starts from `NOBODY`, skips the NaNs, and
    reports a fine-looking maximum of a row that has gone bad. For a row of nothing but NaN it reports `NOBODY`, whose
    index is far outside the row.

    NumPy lets the trouble show: NaN beats every number, even `inf`, and the first NaN beats the later ones. To match
    it, give NaN a place in the ranking: above all numbers, and level with another NaN.

    `math.isnan(x)` tests for it. So does `x != x`, which is true of nothing else.
    """,
    picture="""
    worst                                                         best
    NOBODY  <  (-inf, 3)  <  (2, 5)  <  (2, 1)  <  (inf, 0)  <  (nan, 4)  <  (nan, 2)
    """,
    cuda_c={"math.isnan(x)": "isnan(x)"},
    task="""
    The warp kernel is given, with the old comparison. Change `better` so that the kernel agrees with NumPy on rows that
    hold NaN, and on all others as before.
    """,
    stub={
        "better": """
        value, index = ours
        rival, rival_index = theirs
        if rival > value or (rival == value and rival_index < index):
            return theirs
        return ours
        """
    },
    spec=spec,
    example=rows_case(1, 64, np.float32([[3, np.nan, np.inf, np.nan], [2, 7, 7, 1]])),
    cases=cases,
    limits=[shared_by(32, "The 32 lanes share the reading of a row, as in the given kernel.")],
    hints=[
        "There are four cases: neither value is NaN, only ours is, only theirs is, or both are.",
        "The rival is ahead if it is larger, or if it alone is NaN. It is level if it is equal, or if both are NaN.",
    ],
)
