"""With ties broken by column, the cells of a row have one strict order. Each round finds the first cell that comes
after the last winner, so nothing needs to be marked as taken, and equal scores come out one at a time.

The stand-ins lie outside that order: (inf, -1) comes before every cell, and (-inf, length) after every cell.
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def comes_before(score, column, other_score, other_column):
    """Whether the first cell is listed before the second."""
    return score > other_score or (score == other_score and column < other_column)


@cuda.jit
def best_of_each_row(best, columns, scores):
    row, lane, length = cuda.grid(1) // 32, cuda.laneid, scores.shape[1]
    if row >= scores.shape[0]:
        return
    last_score, last_column = np.float32(np.inf), -1
    for place in range(best.shape[1]):
        score, column = np.float32(-np.inf), length
        for i in range(lane, length, 32):
            cell = scores[row, i]
            if comes_before(last_score, last_column, cell, i) and comes_before(cell, i, score, column):
                score, column = cell, i
        for distance in (16, 8, 4, 2, 1):
            other_score = cuda.shfl_xor_sync(ALL_LANES, score, distance)
            other_column = cuda.shfl_xor_sync(ALL_LANES, column, distance)
            if comes_before(other_score, other_column, score, column):
                score, column = other_score, other_column
        if lane == 0:
            best[row, place], columns[row, place] = score, column
        last_score, last_column = score, column
