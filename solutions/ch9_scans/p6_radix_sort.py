"""A key's place is the number of keys with a smaller digit, plus those with its own digit in earlier tiles, plus those
with its own digit before it in its tile. `offsets` holds the first two, and the scan gives the third.

Keys with the same digit keep their order, so each pass preserves what the earlier passes did. A tile has at most 64
keys, so no counter overflows into the next, and the top one leaves the sign bit alone.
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


@cuda.jit
def count_digits(counts, keys, shift):
    i = cuda.grid(1)
    digit = (keys[i] >> shift) & 3 if i < keys.size else 0
    _, total = scan_block(1 << (8 * digit) if i < keys.size else 0)
    if cuda.threadIdx.x < 4:
        counts[cuda.threadIdx.x, cuda.blockIdx.x] = (total >> (8 * cuda.threadIdx.x)) & 255


@cuda.jit
def place_by_digit(moved, offsets, keys, shift):
    i = cuda.grid(1)
    key = keys[i] if i < keys.size else 0
    digit = (key >> shift) & 3
    # Threads past the end come after every key, so what they count is in nobody's rank.
    before, _ = scan_block(1 << (8 * digit))
    if i < keys.size:
        rank = (before >> (8 * digit)) & 255
        moved[offsets[digit, cuda.blockIdx.x] + rank] = key
