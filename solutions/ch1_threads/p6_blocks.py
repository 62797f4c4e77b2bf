"""The blocks before this one hold blockIdx.x * blockDim.x threads, so the sum below numbers the whole grid from 0.

Reading blockDim.x, where a constant would be tempting, keeps the kernel right for any size of block. Reversing `a`
in place like this would be a race: another thread, perhaps in another block, writes the cell that this one reads.
"""

from simt import cuda


@cuda.jit
def reverse_copy(out, a):
    i = cuda.blockIdx.x * cuda.blockDim.x + cuda.threadIdx.x
    if i < out.size:
        out[i] = a[a.size - 1 - i]
