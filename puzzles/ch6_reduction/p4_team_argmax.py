"""6.4 Four warps for each row

A team of four warps, 128 threads, reads a row four times as fast. But a shuffle cannot cross from one warp to
another. So each warp finds its own winner, and its lane 0 **posts** that in shared memory. After a barrier, one
thread of the team compares the four.

A block of 512 threads holds four such teams, each with its own row and its own four cells. There is no barrier for
a team, only `cuda.syncthreads()` for the block. In the last block some teams may have no row. They must skip the
work, but not the barrier.

```text
              team 0: row 4       team 1: row 5       team 2: no row
warp          0   1   2   3       4   5   6   7       8   9  10  11
              v   v   v   v       v   v   v   v
posted       [.   .   .   .]     [.   .   .   .]
             ------------------- syncthreads -----------------------
              thread 0 reads      thread 128 reads
```

**Your task.**
The same result, with a team of `TEAM` threads for each row. A block is 1, 2 or 4 teams. There is a team for every
row, and there may be some to spare, so you need no loop over the rows. `best_of_warp` is given.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
```

For example:

```text
a = [[ 3  8  4  1  8  6]
     [-5 -3 -9 -3 -4 -2]]

argmax_by_teams[1, 512](values, indices, a)

values = [ 8 -2]
indices = [1 5]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. All 128 threads of a team share the reading of its
  row.
- Shared stores: at most 384 in the example. Reduce each warp by shuffles first. Only its winner goes through shared
  memory.
- Shared stores of 16 bits: none. A row can have millions of columns, so an index needs all of its 32 bits.
- Atomics: none. Solve this one without atomics.
- Every thread must come to every barrier, so none may `return` before one.

Grade it: simt check team_argmax
Stuck?    simt hint team_argmax
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.
TEAM = 128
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
def argmax_by_teams(values, indices, a):
    posted_values = cuda.shared.array(MAX_WARPS, np.float32)
    posted_indices = cuda.shared.array(MAX_WARPS, np.int32)
    # Your code here.
