"""A run starts where a cell differs from the one before it, so finding the runs is a compaction of those cells. A run
may cross any number of tiles, since only its start is noted.

Its length is the distance to the next start. Another block may write that, so it is read in a launch of its own.
"""

import numpy as np

from simt import cuda

MAX_THREADS = 64


@cuda.jit(device=True)
def scan_block(value):
    """Returns two sums of the threads' values: of the threads before this one, and of the whole block.
    Every thread of the block must call it, and only once."""
    sums = cuda.shared.array(MAX_THREADS, np.int32)
    t = cuda.threadIdx.x
    sums[t] = value
    cuda.syncthreads()
    distance = 1
    while distance < cuda.blockDim.x:
        below = sums[t - distance] if t >= distance else 0
        cuda.syncthreads()
        sums[t] += below
        cuda.syncthreads()
        distance *= 2
    return sums[t] - value, sums[cuda.blockDim.x - 1]


@cuda.jit(device=True)
def starts_run(a, i):
    """Returns 1 if a run starts at cell `i`, and 0 if not. `i` may be past the end."""
    if i >= a.size:
        return 0
    return 1 if i == 0 or a[i] != a[i - 1] else 0


@cuda.jit
def count_runs(counts, a):
    _, total = scan_block(starts_run(a, cuda.grid(1)))
    if cuda.threadIdx.x == 0:
        counts[cuda.blockIdx.x] = total


@cuda.jit
def note_runs(values, starts, offsets, a):
    i = cuda.grid(1)
    is_start = starts_run(a, i)
    before, _ = scan_block(is_start)
    if is_start:
        run = offsets[cuda.blockIdx.x] + before
        values[run] = a[i]
        starts[run] = i


@cuda.jit
def measure_runs(lengths, starts, size):
    run = cuda.grid(1)
    if run < starts.size:
        end = starts[run + 1] if run + 1 < starts.size else size
        lengths[run] = end - starts[run]
