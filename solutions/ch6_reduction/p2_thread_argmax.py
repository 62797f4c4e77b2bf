"""After each cell, best is the best of the row so far. NOBODY cannot survive the first comparison: a larger value beats
it, and -inf ties with it and has the lower index. So the result is always a real cell of the row.
"""

import numpy as np

from simt import cuda

NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    if rival > value or (rival == value and rival_index < index):
        return theirs
    return ours


@cuda.jit
def argmax_by_threads(values, indices, a):
    for row in range(cuda.grid(1), a.shape[0], cuda.gridsize(1)):
        best = NOBODY
        for i in range(a.shape[1]):
            best = better(best, (a[row, i], i))
        values[row], indices[row] = best
