"""The algorithms that simt.kernels comes from, with the synchronisation that their authors gave them.

cutorch's sort leaves its barriers out when one warp does the row. MindSpore's block reduction has no barrier between
one row's last read of shared memory and the next row's reset of it. `mended=True` adds what is missing.
"""

import numpy as np

from simt import cuda

LOWEST = np.finfo(np.float32).min
ALL_LANES = 0xFFFFFFFF


def cutorch_sort(size, mended=False):
    """Launch with a block of size // 2 threads for each row. `size` is a power of two, and indices start at 1."""
    synchronised = mended or size > 64

    @cuda.jit
    def sort(a, values, indices):
        keys = cuda.shared.array(size, np.float32)
        places = cuda.shared.array(size, np.int32)
        row, thread = cuda.blockIdx.x, cuda.threadIdx.x
        for i in range(thread, size, size // 2):
            keys[i] = a[row, i] if i < a.shape[1] else np.float32(0)
            places[i] = i + 1 if i < a.shape[1] else -1

        run = 2
        while run <= size:
            stride = run // 2
            while stride > 0:
                if synchronised:
                    cuda.syncthreads()
                left = 2 * thread - (thread & (stride - 1))
                right = left + stride
                in_order = (keys[left] < keys[right] and places[left] != -1) or places[right] == -1
                if in_order == ((thread & (run // 2)) != 0):
                    keys[left], keys[right] = keys[right], keys[left]
                    places[left], places[right] = places[right], places[left]
                stride //= 2
            run *= 2
        if synchronised:
            cuda.syncthreads()

        for i in range(thread, a.shape[1], size // 2):
            values[row, i], indices[row, i] = keys[i], places[i]

    return sort


@cuda.jit(device=True)
def larger(value, index, rival, rival_index):
    if value < rival or (value == rival and (index < 0 or rival_index < index)):
        return rival, rival_index
    return value, index


@cuda.jit(device=True)
def largest_of_lanes(value, index, offset):
    while offset > 0:
        rival, rival_index = (
            cuda.shfl_down_sync(ALL_LANES, value, offset),
            cuda.shfl_down_sync(ALL_LANES, index, offset),
        )
        value, index = larger(value, index, rival, rival_index)
        offset //= 2
    return value, index


def mindspore_block_reduction(mended=False):
    """Launch with blocks of 512 threads."""

    @cuda.jit
    def reduce(a, values, indices):
        warp_values = cuda.shared.array(16, np.float32)
        warp_indices = cuda.shared.array(16, np.int32)
        warp, lane = cuda.threadIdx.x // 32, cuda.threadIdx.x % 32
        for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
            value, index = LOWEST, -1
            if lane == 0:
                warp_values[warp], warp_indices[warp] = value, index  # reset
            cuda.syncthreads()

            for i in range(cuda.threadIdx.x, a.shape[1], 512):
                value, index = larger(value, index, a[row, i], i)
            cuda.syncwarp()
            value, index = largest_of_lanes(value, index, 16)
            cuda.syncwarp()
            if lane == 0:
                warp_values[warp], warp_indices[warp] = value, index
            cuda.syncthreads()

            if warp == 0:
                value = warp_values[lane] if lane < 16 else LOWEST  # gather
                index = warp_indices[lane] if lane < 16 else -1  # gather
            cuda.syncwarp()
            if warp == 0:
                value, index = largest_of_lanes(value, index, 8)
            cuda.syncwarp()
            if warp == 0 and lane == 0:
                values[row], indices[row] = value, index
            if mended:
                cuda.syncthreads()

    return reduce
