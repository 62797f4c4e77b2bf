"""Split z takes the terms from z * share on. Rounding the share up leaves no term out, and `min` keeps the last splits
inside the matrices. One that gets no terms still stores its 0.

Each partial sum has a cell of its own, and they are added in the order of their splits, so every run gives the same
bits.
"""

import numpy as np

from simt import cuda


@cuda.jit
def partial_products(partials, a, b):
    column, row, split = cuda.grid(3)
    if row < a.shape[0] and column < b.shape[1]:
        depth, splits = a.shape[1], partials.shape[0]
        share = (depth + splits - 1) // splits
        total = np.float32(0)
        for k in range(split * share, min((split + 1) * share, depth)):
            total += a[row, k] * b[k, column]
        partials[split, row, column] = total


@cuda.jit
def add_partials(out, partials):
    column, row = cuda.grid(2)
    if row < out.shape[0] and column < out.shape[1]:
        total = np.float32(0)
        for split in range(partials.shape[0]):
            total += partials[split, row, column]
        out[row, column] = total
