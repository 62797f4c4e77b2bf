"""The first barrier keeps a count from landing in a bin that is yet to be cleared. The second keeps a bin from being
read while counts are still landing in it. Between them only atomics touch the bins.

Other blocks add to `counts` at any time, so the last step is atomic too.
"""

import numpy as np

from simt import cuda

MAX_BINS = 100


@cuda.jit
def count_privately(counts, a):
    private = cuda.shared.array(MAX_BINS, np.int32)
    for k in range(cuda.threadIdx.x, counts.size, cuda.blockDim.x):
        private[k] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        cuda.atomic.add(private, a[i], 1)
    cuda.syncthreads()
    for k in range(cuda.threadIdx.x, counts.size, cuda.blockDim.x):
        cuda.atomic.add(counts, k, private[k])
