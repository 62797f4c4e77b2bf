"""A shift brings each byte to the bottom of the word, and `np.int8` keeps just those 8 bits, with their sign.

The sum is of whole numbers, so it is exact. Both scales are the same for all its terms, so they are applied once, at
the end.
"""

import numpy as np

from simt import cuda


@cuda.jit(device=True)
def dot_of_four(x, y):
    """Returns the sum of the products of the four signed bytes of `x` with the same bytes of `y`."""
    total = 0
    for shift in (0, 8, 16, 24):
        total += np.int8(x >> shift) * np.int8(y >> shift)
    return total


@cuda.jit
def quantised_product(out, a, b, a_scales, b_scales):
    column, row = cuda.grid(2)
    if row < out.shape[0] and column < out.shape[1]:
        total = 0
        for word in range(a.shape[1]):
            total += dot_of_four(a[row, word], b[word, column])
        out[row, column] = np.float32(total) * a_scales[row] * b_scales[column]
