"""After each key, `total` and `mixed` are the sums of the weights and of the weighted values so far, relative to the
highest score so far. A new peak shrinks both by the same factor, so their ratio is always the attention over the keys
that have been seen. At the first key that factor is exp(-inf), which is 0.

A thread with no query still fetches its row of each tile, and comes to both barriers. The last tile's spare rows are
skipped: a key of zeros would score 0, and get a weight like any other.
"""

import math

import numpy as np

from simt import cuda

TILE = 8
WIDTH = 4


@cuda.jit
def attend_in_tiles(out, queries, keys, values):
    key_tile = cuda.shared.array((TILE, WIDTH), np.float32)
    value_tile = cuda.shared.array((TILE, WIDTH), np.float32)
    query = cuda.local.array(WIDTH, np.float32)
    mixed = cuda.local.array(WIDTH, np.float32)
    row, t = cuda.grid(1), cuda.threadIdx.x
    for column in range(WIDTH):
        cell = queries[row, column] if row < queries.shape[0] else np.float32(0)
        query[column], mixed[column] = cell / math.sqrt(np.float32(WIDTH)), 0
    peak, total = np.float32(-np.inf), np.float32(0)

    for start in range(0, keys.shape[0], TILE):
        if start + t < keys.shape[0]:
            for column in range(WIDTH):
                key_tile[t, column] = keys[start + t, column]
                value_tile[t, column] = values[start + t, column]
        cuda.syncthreads()  # The tiles are full.
        for key in range(min(TILE, keys.shape[0] - start)):
            score = np.float32(0)
            for column in range(WIDTH):
                score += query[column] * key_tile[key, column]
            higher = max(peak, score)
            shrink, weight = math.exp(peak - higher), math.exp(score - higher)
            peak, total = higher, total * shrink + weight
            for column in range(WIDTH):
                mixed[column] = mixed[column] * shrink + weight * value_tile[key, column]
        cuda.syncthreads()  # The tiles are free.

    if row < out.shape[0]:
        for column in range(WIDTH):
            out[row, column] = mixed[column] / total
