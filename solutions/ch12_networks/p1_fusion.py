"""Each result needs only its own cells, so one thread can take it through all three steps, in a register.

For a very negative value the exponential is inf, and the value divided by that is 0, which is right. Every number is a
float32, so none of the arithmetic is widened.
"""

import math

import numpy as np

from simt import cuda


@cuda.jit
def bias_silu_residual(out, x, bias, residual):
    i = cuda.grid(1)
    if i < out.size:
        row, column = i // out.shape[1], i % out.shape[1]
        value = x[row, column] + bias[column]
        value /= np.float32(1) + math.exp(-value)
        out[row, column] = value + residual[row, column]
