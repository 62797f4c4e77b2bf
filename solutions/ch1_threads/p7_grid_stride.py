"""With T threads in the grid, thread t takes the cells whose index leaves t when divided by T. Each has one owner.

The loop's bound is also the guard: a thread that starts past the end makes no rounds. A stride of blockDim.x would
send each block over the cells of the blocks after it.
"""

from simt import cuda


@cuda.jit
def relu(out, a):
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        out[i] = max(a[i], 0)
