"""3.4 Transpose

A **transpose** turns rows into columns: `out[column, row]` is `a[row, column]`. A warp that reads along a row of
`a` must write down a column of `out`. Swap the roles of `x` and `y`, and the stores are coalesced but the loads are
not. As long as each thread stores the value that it loaded, one side suffers.

So let it store a different one. Shared memory has no sectors, and a block can turn a square round there: read rows
of `a` into a tile, wait, then write rows of `out` from the *columns* of the tile. Nothing is reused here. The tile
is only a way for the threads to trade values.

```text
        a                      tile                 out
+-----+-----+-----+                            +-----+-----+
|     |     | --> |           | | |            |     |     |      -->  one warp, in global memory
+-----+-----+-----+           v v v            +-----+-----+
|     |     |     |       in by rows,          |     |     |      The square at (top, left) of a
+-----+-----+-----+       out by columns       +-----+-----+      goes to (left, top) of out.
                                               | --> |     |
                                               +-----+-----+
```

**Your task.**
Transpose `a` with both the loads and the stores coalesced. Blocks are `TILE` by `TILE` threads, so a warp is the 32
threads that share a `threadIdx.y`. The grid covers `a`, with `x` along its rows, and may overhang.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.T
```

For example:

```text
a = [[1 2 3]
     [4 5 6]]

transpose[(1, 1), (32, 32)](out, a)

out = [[1 4]
       [2 5]
       [3 6]]
```

The grader also checks:

- Sectors: limited in the larger cases. The limit is 4 for every 8 cells of `a`, where coalesced loads and stores
  need 2 or a little more.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check transpose
Stuck?    simt hint transpose
"""

import numpy as np

from simt import cuda

TILE = 32


@cuda.jit
def transpose(out, a):
    column, row = cuda.grid(2)
    if row < a.shape[0] and column < a.shape[1]:
        value = a[row, column]
        out[column, row] = value
