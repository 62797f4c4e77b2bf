"""Thread i now has the i-th cell in memory, so a warp's 32 cells are adjacent and fill 4 sectors exactly.

That holds even where a warp runs off the end of one row into the next, since the next row follows in memory. The rule
is the same in a 2-D launch: threadIdx.x changes fastest from lane to lane, so use it for the last index.
"""

from simt import cuda


@cuda.jit
def add_matrices(out, a, b):
    i = cuda.grid(1)
    if i < out.size:
        row, column = i // out.shape[1], i % out.shape[1]
        out[row, column] = a[row, column] + b[row, column]
