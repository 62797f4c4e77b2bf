"""Each cell of a is visited once, and each visit adds exactly 1, since nothing can come between an atomic's read and
its write. The order of the additions is unknown, but whole numbers have the same sum in any order.
"""

from simt import cuda


@cuda.jit
def count_values(counts, a):
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        cuda.atomic.add(counts, a[i], 1)
