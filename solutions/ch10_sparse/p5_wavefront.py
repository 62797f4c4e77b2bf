"""The cells whose indices add up to d need only those that add up to d - 1 and d - 2. So the threads share one diagonal
at a time, and the barrier after it makes their stores visible to the whole block, in global memory as in shared.

The loop over diagonals is the same for every thread, so all of them reach each barrier, with or without a cell.
"""

from simt import cuda


@cuda.jit
def edit_distances(table, a, b):
    for diagonal in range(2, a.size + b.size + 1):
        first, last = max(1, diagonal - b.size), min(a.size, diagonal - 1)
        for i in range(first + cuda.threadIdx.x, last + 1, cuda.blockDim.x):
            j = diagonal - i
            change = 0 if a[i - 1] == b[j - 1] else 1
            table[i, j] = min(table[i - 1, j] + 1, table[i, j - 1] + 1, table[i - 1, j - 1] + change)
        cuda.syncthreads()
