"""6.5 A block for each row

The longest rows get a whole block, of up to 16 warps. Their 16 posts fit in one warp, so the second stage can be
`best_of_warp` again: in warp 0, lane k picks up the post of warp k, or `NOBODY` if there is no such warp.

What is new is that a block goes on to another row, and **uses the same shared cells again**. The other warps have
nothing to do in the second stage, so they run ahead. One of them can post its winner for the next row while warp 0
is still picking up the posts for this one. MindSpore's block kernel had such a race. It hides well, since reading a
row usually takes longer than picking up a post.

```text
warp 0    reads row 0   posts  |  . . . . . . . . . . . . picks up the posts
warp 1    reads row 0   posts  |  reads row 2   posts again: too soon!
                            barrier
```

**Your task.**
The same result, with a block for each row. A block is from 1 to `MAX_WARPS` whole warps. There may be fewer blocks
than rows, or more.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
```

For example:

```text
a = [[ 3  8  4  1  8  6]
     [-5 -3 -9 -3 -4 -2]]

argmax_by_blocks[1, 64](values, indices, a)

values = [ 8 -2]
indices = [1 5]
```

The grader also checks:

- Global loads by the busiest thread: at most 8 in the example. All the threads of a block share the reading of a
  row, and the blocks share the rows.
- Shared stores: at most 48 in the example. Reduce each warp by shuffles first. Only its winner goes through shared
  memory.
- Shared stores of 16 bits: none. A row can have millions of columns, so an index needs all of its 32 bits.
- Bytes of shared memory: at most 768. There can be any number of rows, so use the same cells again.
- Atomics: none. Solve this one without atomics.

Grade it: simt check block_argmax
Stuck?    simt hint block_argmax
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.
MAX_WARPS = 16  # In a block.


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    if rival > value or (rival == value and rival_index < index):
        return theirs
    return ours


@cuda.jit(device=True)
def best_of_share(cells, first, step):
    """The best of cells[first], cells[first + step] and so on, or NOBODY if there are none."""
    best = NOBODY
    for i in range(first, cells.size, step):
        best = better(best, (cells[i], i))
    return best


@cuda.jit(device=True)
def best_of_warp(best):
    """Returns to lane 0 the best of the 32 lanes' candidates. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(ALL_LANES, best[0], distance)
        index = cuda.shfl_down_sync(ALL_LANES, best[1], distance)
        best = better(best, (value, index))
    return best


@cuda.jit
def argmax_by_blocks(values, indices, a):
    posted_values = cuda.shared.array(MAX_WARPS, np.float32)
    posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
    # Your code here.
