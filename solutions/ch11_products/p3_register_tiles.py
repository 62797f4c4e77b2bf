"""The 16 sums of a patch need only 4 rows of `a` and 4 columns of `b`. So each step loads 8 cells, and uses each of
them four times.

A row or column outside the matrices is loaded as 0, and its sums are never stored. Every loop over EACH has a constant
length, so the compiler can unroll it and keep the small arrays in registers.
"""

import numpy as np

from simt import cuda

EACH = 4


@cuda.jit
def product_in_registers(out, a, b):
    sums = cuda.local.array((EACH, EACH), np.float32)
    from_b = cuda.local.array(EACH, np.float32)
    x, y = cuda.grid(2)
    top, left = y * EACH, x * EACH
    for i in range(EACH):
        for j in range(EACH):
            sums[i, j] = 0

    for k in range(a.shape[1]):
        for j in range(EACH):
            from_b[j] = b[k, left + j] if left + j < b.shape[1] else np.float32(0)
        for i in range(EACH):
            from_a = a[top + i, k] if top + i < a.shape[0] else np.float32(0)
            for j in range(EACH):
                sums[i, j] += from_a * from_b[j]

    for i in range(EACH):
        for j in range(EACH):
            if top + i < out.shape[0] and left + j < out.shape[1]:
                out[top + i, left + j] = sums[i, j]
