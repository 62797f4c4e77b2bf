"""11.4 Tiles within tiles

Shared tiles save global loads, but puzzle 2.7 still made two *shared* loads for every term. Register tiles save
loads of any kind. A fast kernel has both: the block fetches tiles into shared memory, and each thread takes the
cells for its patch from there.

Here 8 by 8 threads, with 4 by 4 cells each, cover 32 by 32 cells of `out`. A stage takes 4 steps along the depth,
so it needs 32 by 4 cells of `a`, and 4 by 32 of `b`. Neither tile has the shape of the block. So forget that shape
while fetching: number the threads from 0 to 63, and let them count through the tile's 128 cells. Cell
number `n` is in row `n // width` and column `n % width`.

Which 16 cells a thread takes is up to you, and they need not be in one piece. If it takes every 8th row and every
8th column, neighbouring threads have neighbouring columns, so the final stores are coalesced.

```text
global memory  --fetch_tile-->  a_tile, 32 by 4  --4 cells a step-->  16 sums
               --fetch_tile-->  b_tile, 4 by 32  --4 cells a step-->  in registers
```

**Your task.**
Store `a @ b` in `out`, for matrices of any shape. A block has `SIDE` by `SIDE` threads, and makes `TILE` by `TILE`
cells in stages of `STAGE` steps. The code works out its first row, `top`, and its first column, `left`.

Write the kernel and `fetch_tile`, with which the whole block fills either tile from a given row and column of a
matrix. Pad both tiles with 0 where the matrix ends: cells may be infinite, and 0 times a leftover `inf` is NaN.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, b):
    return a @ b
```

For example:

```text
a = [[3 1]
     [4 1]
     [5 9]
     [2 6]
     [5 3]]
b = [[ 1  0  2  1]
     [ 0  1  1 -1]]

product_in_two_levels[(1, 1), (8, 8)](out, a, b)

out = [[ 3  1  7  2]
       [ 4  1  9  3]
       [ 5  9 19 -4]
       [ 2  6 10 -4]
       [ 5  3 13  2]]
```

The grader also checks:

- Global loads by the busiest thread: at most 8 in the example. The threads share the fetching, and the block
  fetches each cell of a tile once.
- Shared loads by the busiest thread: at most 32 in the example. In each step, take each cell that the patch needs
  from shared memory only once.
- Global stores by the busiest thread: at most 16. Store each sum once, when it is complete.
- Bytes of shared memory: at most 2,560. Use the tiles again in each stage.

Grade it: simt check two_levels
Stuck?    simt hint two_levels
"""

import numpy as np

from simt import cuda

SIDE = 8
EACH = 4
TILE = 32  # SIDE * EACH
STAGE = 4


@cuda.jit(device=True)
def fetch_tile(tile, matrix, top, left):
    """Fills `tile` with the cells of `matrix` from [top, left] on, and with 0 outside it. The whole block calls it."""
    pass  # Your code here.


@cuda.jit
def product_in_two_levels(out, a, b):
    a_tile = cuda.shared.array((TILE, STAGE), np.float32)
    b_tile = cuda.shared.array((STAGE, TILE), np.float32)
    sums = cuda.local.array((EACH, EACH), np.float32)
    tx, ty = cuda.threadIdx.x, cuda.threadIdx.y
    top, left = cuda.blockIdx.y * TILE, cuda.blockIdx.x * TILE
    # Your code here.
