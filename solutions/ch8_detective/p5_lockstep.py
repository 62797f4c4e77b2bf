"""The bug: with one warp there was no barrier, so a lane could start a step before its partners had finished the last.

Lanes part at the `if` that swaps, and nothing obliges them to meet again. The compiler may also move or merge accesses
to shared memory where no barrier stands between them. With every barrier on, the original missorted no row on the H100.
Threads that pass data through memory always need syncthreads or syncwarp, however few they are.
"""

import numpy as np

from simt import cuda

MAX_LENGTH = 128


@cuda.jit(device=True)
def wait_for_partners(length):
    cuda.syncthreads()


@cuda.jit
def sort_short_rows(a):
    keys = cuda.shared.array(MAX_LENGTH, np.float32)
    row, t, length = cuda.blockIdx.x, cuda.threadIdx.x, a.shape[1]
    for cell in range(t, length, cuda.blockDim.x):
        keys[cell] = a[row, cell]
    size = 2
    while size <= length:
        stride = size // 2
        while stride > 0:
            wait_for_partners(length)
            low = 2 * t - t % stride
            left, right = keys[low], keys[low + stride]
            ascending = (low & size) == 0
            out_of_order = left > right if ascending else left < right
            if out_of_order:
                keys[low], keys[low + stride] = right, left
            stride //= 2
        size *= 2
    wait_for_partners(length)
    for cell in range(t, length, cuda.blockDim.x):
        a[row, cell] = keys[cell]
