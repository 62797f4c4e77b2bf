"""The bug: the made-up start could win. It beat -inf outright, and on a tie an idle lane's -1 was the smaller column.

Every lane now starts from cell 0, which is a real candidate, so whatever wins is a real cell. A maximum does not mind
seeing the same candidate many times, though a sum would. The other cure is a start that loses to everything: -inf,
with a column past the end of the row.
"""

import numpy as np

from simt import cuda


@cuda.jit(device=True)
def wins(value, column, best, where):
    """Whether `value`, found at `column`, should replace `best`, found at `where`."""
    return value > best or (value == best and column < where)


@cuda.jit
def row_argmax(values, indices, a):
    row, lane = cuda.blockIdx.x, cuda.threadIdx.x
    best, where = a[row, 0], np.int64(0)
    for column in range(lane, a.shape[1], 32):
        value = a[row, column]
        if wins(value, column, best, where):
            best, where = value, column
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(0xFFFFFFFF, best, distance)
        column = cuda.shfl_down_sync(0xFFFFFFFF, where, distance)
        if wins(value, column, best, where):
            best, where = value, column
    if lane == 0:
        values[row], indices[row] = best, where
