"""Each ticket goes to exactly one block, so each job is done once. No block waits for another.

Thread 0 passes the ticket on through shared memory, so the whole block agrees on when to stop. The first barrier says
that the ticket is there. The second says that everyone has read it, before thread 0 replaces it with the next.
"""

import numpy as np

from simt import cuda


@cuda.jit
def scale_lists(values, queue, starts, factors):
    ticket = cuda.shared.array(1, np.int32)
    while True:
        if cuda.threadIdx.x == 0:
            ticket[0] = cuda.atomic.add(queue, 0, 1)
        cuda.syncthreads()
        job = ticket[0]
        cuda.syncthreads()
        if job >= factors.size:
            break
        for i in range(starts[job] + cuda.threadIdx.x, starts[job + 1], cuda.blockDim.x):
            values[i] *= factors[job]
