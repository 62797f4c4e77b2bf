"""3.5 Bank conflicts

Shared memory is made of 32 **banks**, and its 4-byte cells are dealt out to them in turn: cell `k`, counting row
after row, is in bank `k % 32`. A bank serves one cell at a time. A warp whose lanes use 32 different banks is
served in one pass, and lanes that read the very same cell share it for free.

But lanes that want *different cells of one bank* must queue. Each extra pass is a **bank conflict**. The usual
cause is a warp going down a column of a tile whose width is a multiple of 32: the whole column is in one bank, and
one pass becomes 32. Stores queue just as loads do.

```text
the bank of each cell    column 0   1   2   3  ...  31
row 0                           0   1   2   3  ...  31
row 1                           0   1   2   3  ...  31
row 2                           0   1   2   3  ...  31
                                ^ lanes 0, 1, 2, ... all want bank 0
```

**Your task.**
This kernel adds up each row of `a`, which has `COLUMNS` columns. A block of `ROWS` threads copies that many rows
into a tile, with coalesced loads. It turns them on the way in, so that each row of `a` is a column of the tile, and
then each thread adds up one of those. Remove the bank conflicts and keep the loads coalesced. A very small change
is enough. Remember that a shared array's shape takes constants, not arithmetic.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.sum(axis=1)
```

For example:

```text
a = [[1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1 1]
     [0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1 0 1]]

row_sums[1, 64](out, a)

out = [32 16]
```

The grader also checks:

- Bank conflicts: none. Put the cells that a warp uses at once in different banks.
- Sectors: at most 16 in the example. That is 2 for every 8 cells of `a`: keep its loads coalesced.
- Shared loads: at least 64 in the example. Add the rows up from the tile.
- Shared requests: at most 256 in the example. That is twice what whole warps need. Lanes that take turns are as
  slow as lanes that queue.

If you know what later lessons teach:

- Atomics: none. Solve this one without atomics.

Grade it: simt check bank_conflicts
Stuck?    simt hint bank_conflicts
"""

import numpy as np

from simt import cuda

ROWS = 64
COLUMNS = 32
TILE_WIDTH = ROWS


@cuda.jit
def row_sums(out, a):
    tile = cuda.shared.array((COLUMNS, TILE_WIDTH), np.float32)
    t, top = cuda.threadIdx.x, cuda.blockIdx.x * ROWS
    column = t % COLUMNS
    for row in range(t // COLUMNS, min(ROWS, a.shape[0] - top), ROWS // COLUMNS):
        tile[column, row] = a[top + row, column]
    cuda.syncthreads()
    if top + t < out.size:
        total = np.float32(0)
        for k in range(COLUMNS):
            total += tile[k, t]
        out[top + t] = total
