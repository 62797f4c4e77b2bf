"""Each row's entries lie side by side, so its thread walks from its own start to the next row's. An empty row makes
no trips, and still stores its 0. Threads share only what they read.
"""

import numpy as np

from simt import cuda


@cuda.jit
def multiply_by_threads(out, starts, columns, values, x):
    row = cuda.grid(1)
    if row < out.size:
        total = np.float32(0)
        for entry in range(starts[row], starts[row + 1]):
            total += values[entry] * x[columns[entry]]
        out[row] = total
