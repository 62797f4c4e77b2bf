"""Thread i is the only one that touches y[i], so it can read the cell and write it back with no risk of a race.

Within one thread, things happen in the order written. It is only between threads that there is no order.
"""

from simt import cuda


@cuda.jit
def scale_and_add(y, x, scale):
    i = cuda.threadIdx.x
    y[i] += scale * x[i]
