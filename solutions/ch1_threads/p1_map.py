"""Each thread has its own threadIdx.x, and there are as many threads as cells, so every cell is written exactly once.

No thread touches another's cell. The order in which they run therefore cannot matter, and a GPU promises none.
"""

from simt import cuda


@cuda.jit
def square(out, a):
    i = cuda.threadIdx.x
    out[i] = a[i] * a[i]
