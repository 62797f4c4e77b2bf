"""Each thread owns one cell of `out`, so no writes collide.

A whole row of threads reads a[row], and a whole column reads b[column]. Nobody writes those, so any number of
readers get the same value, in any order.
"""

from simt import cuda


@cuda.jit
def distances(out, a, b):
    row, column = cuda.threadIdx.y, cuda.threadIdx.x
    if row < a.size and column < b.size:
        out[row, column] = abs(a[row] - b[column])
