"""After the barrier, tile[t + j] is a[i + j], or 0 where `a` has ended, for every term that a thread adds.

So the sum needs no guard of its own. The zeros must go in the body as well as the halo, since the array can end in
either. A thread past the end has no result, but it still has a zero to write and perhaps a tap to fetch, so it must
not return early.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256
MAX_TAPS = 8
BODY_AND_HALO = MAX_THREADS + MAX_TAPS - 1


@cuda.jit
def convolve(out, a, taps):
    tile = cuda.shared.array(BODY_AND_HALO, np.float32)
    weights = cuda.shared.array(MAX_TAPS, np.float32)
    t, i, width = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
    tile[t] = a[i] if i < a.size else 0
    if t < taps.size - 1:
        tile[width + t] = a[i + width] if i + width < a.size else 0
    if t < taps.size:
        weights[t] = taps[t]
    cuda.syncthreads()
    if i < out.size:
        total = np.float32(0)
        for j in range(taps.size):
            total += tile[t + j] * weights[j]
        out[i] = total
