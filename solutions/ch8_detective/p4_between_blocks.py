"""The bug: a block's last thread read a slope that the next block writes, and syncthreads waits only for its own block.

A launch ends before the next one in its stream begins, so the gap between the two kernels is a barrier for the whole
grid. Moving the read across that gap mends it. So does working the neighbour's slope out again from `heights`, which
nobody writes: a little repeated work is often cheaper than waiting.
"""

from simt import cuda


@cuda.jit
def first_pass(out, slopes, heights):
    i = cuda.grid(1)
    if i < slopes.size:
        slopes[i] = heights[i + 1] - heights[i]


@cuda.jit
def second_pass(out, slopes):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = abs(slopes[i + 1] - slopes[i])
