"""11.2 Occupancy

A kernel reaches the memory's roof only if many loads are on their way at once, for each takes hundreds of clock
ticks. A GPU is made of **multiprocessors**, 132 in an H100. Each holds several blocks, and runs another warp while
one waits. It has places for 64 warps, and the share of them that a kernel fills is its **occupancy**.

A block keeps all that it needs until it ends, so whatever runs out first decides how many fit:

| A multiprocessor has | A block takes |
|---|---|
| Places for 64 warps | One for every 32 threads |
| Places for 32 blocks | One |
| 228 KiB of shared memory, or 233,472 bytes | Its shared arrays, and 1,024 bytes that CUDA keeps |
| 65,536 registers | As many for each thread as the compiler chose. Up to 32 never get in the way |

The kernel below has a thread for each row. To coalesce its loads, a block first copies its 128 rows to a tile. That
is 128 * 65 * 4 = 33,280 bytes, so only 6 blocks fit. They have 4 warps each: 24 of 64, or 37.5%.

```text
shared memory   [ block ][ block ][ block ][ block ][ block ][ block ]....   no room for a seventh
64 warps        ########################........................................
```

**Your task.**
The kernel stores `a @ x` in `out`, where `x` is a vector of up to 64 cells. A block has `THREADS` threads. Bring
the occupancy to 100%, and keep the loads coalesced. Work out how wide the tile may be, and set `STAGE` and `WIDTH`.
Then go along the rows in stages of `STAGE` columns. The last stage may be shorter. Keep the tile's width
odd, as it is now, against bank conflicts.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, x):
    return a @ x
```

For example:

```text
a = [[3 1 4]
     [1 5 9]]
x = [1 0 2]

matrix_times_vector[1, 128](out, a, x)

out = [11 19]
```

The grader also checks:

- Occupancy, in percent: at least 100. Enough blocks for 64 warps must fit, each with its tile and the 1,024 bytes
  that CUDA keeps.
- Sectors: limited in the larger cases. At the full depth, neighbouring threads must fetch neighbouring cells of a
  row, 4 or more at a time.
- Bank conflicts: limited in the larger cases. Pad the tile to an odd width, so that a column lies across the banks.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check occupancy
Stuck?    simt hint occupancy
"""

import numpy as np

from simt import cuda

THREADS = 128
STAGE = 64
WIDTH = 65


@cuda.jit
def matrix_times_vector(out, a, x):
    tile = cuda.shared.array((THREADS, WIDTH), np.float32)
    t, top = cuda.threadIdx.x, cuda.blockIdx.x * THREADS
    rows, depth = a.shape
    for cell in range(t, THREADS * depth, THREADS):
        i, k = cell // depth, cell % depth
        if top + i < rows:
            tile[i, k] = a[top + i, k]
    cuda.syncthreads()
    if top + t < rows:
        total = np.float32(0)
        for k in range(depth):
            total += tile[t, k] * x[k]
        out[top + t] = total
