"""Cell (slab, i, offset) of an array of shape (outer, length, inner) lies at (slab * length + i) * inner + offset.

The result has shape (outer, inner), so its flat index is slab * inner + offset, which // and % take apart again. A
slice counts its own cells from 0, so the index that best_of_share returns is the one along the axis.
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


@cuda.jit(device=True)
def best_of_share(cells, first, step):
    """The best of cells[first], cells[first + step] and so on, or NOBODY if there are none."""
    best = NOBODY
    for i in range(first, cells.size, step):
        best = better(best, (cells[i], i))
    return best


@cuda.jit
def argmax_along(values, indices, a, length, inner):
    for row in range(cuda.grid(1), values.size, cuda.gridsize(1)):
        slab, offset = row // inner, row % inner
        start = slab * length * inner + offset
        cells = a[start : start + length * inner : inner]
        values[row], indices[row] = best_of_share(cells, 0, 1)
