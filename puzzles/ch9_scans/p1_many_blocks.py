"""9.1 Many blocks

A block can scan its own tile, but each of its results then lacks the same amount: the sum of all the earlier tiles.
That amount is the tile's **offset**.

So a long scan has three steps, with the end of a launch between them. Scan each tile, and note its total. Scan the
totals, which gives the offsets. Then add each tile's offset to its cells. If the totals do not fit in one tile, the
middle step is itself a long scan, so `scan_long`, which launches the kernels, calls itself.

```text
a             3 1 4 1 | 5  9  2  6 |  5  3
scan_tiles    0 3 4 8 | 0  5 14 16 |  0  5      totals  9 22  8
add_offsets   0 3 4 8 | 9 14 23 25 | 31 36      offsets 0  9 31
```

**Your task.**
Write the two kernels that leave in `out[i]` the sum of the cells of `a` before `i`. The last tile may be short.

- `scan_tiles` stores the exclusive scan of each tile in `out`, and the tile's sum in its cell of `totals`.
- `add_offsets` adds to each cell of `out` its tile's cell of `offsets`.

`before, total = scan_block(value)` is given. It has barriers, so threads past the end must call it too. Call it
only once: a second call would overwrite cells that are still being read.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return np.cumsum(a) - a
```

The grader launches your kernels like this:

```python
def scan_long(kernels, out, a, tile):
    blocks = (a.size + tile - 1) // tile
    totals = np.full(blocks, -1, np.int32)
    kernels.scan_tiles[blocks, tile](out, totals, a)
    if blocks > 1:
        offsets = np.full(blocks, -1, np.int32)
        scan_long(kernels, offsets, totals, tile)
        kernels.add_offsets[blocks, tile](out, offsets)
```

For example:

```text
a = [3 1 4 1 5 9 2 6 5 3]
tile = 4

scan_long(kernels, out, a, tile)

out = [ 0  3  4  8  9 14 23 25 31 36]
```

The grader also checks:

- Global loads by the busiest thread: at most 8. A thread reads only a few cells. The scan tells it about all the
  others.
- Shared loads by the busiest thread: at most 26 in the example. Scan in steps that double. No thread goes through
  its block's values one by one.
- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
- Every thread must come to every barrier, so none may `return` before one.

Grade it: simt check many_blocks
Stuck?    simt hint many_blocks
"""

import numpy as np

from simt import cuda

MAX_THREADS = 64


@cuda.jit(device=True)
def scan_block(value):
    """Returns two sums of the threads' values: of the threads before this one, and of the whole block.
    Every thread of the block must call it, and only once."""
    sums = cuda.shared.array(MAX_THREADS, np.int32)
    t = cuda.threadIdx.x
    sums[t] = value
    cuda.syncthreads()
    distance = 1
    while distance < cuda.blockDim.x:
        below = sums[t - distance] if t >= distance else 0
        cuda.syncthreads()
        sums[t] += below
        cuda.syncthreads()
        distance *= 2
    return sums[t] - value, sums[cuda.blockDim.x - 1]


@cuda.jit
def scan_tiles(out, totals, a):
    pass  # Your code here.


@cuda.jit
def add_offsets(out, offsets):
    pass  # Your code here.
