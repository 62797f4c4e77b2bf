"""6.3 A warp for each row

A longer row goes to a warp, in two stages. First each lane finds the best of its **share**: lane k reads columns k,
k + 32, k + 64, so that the warp always reads adjacent cells. Then the warp folds its 32 candidates with
`cuda.shfl_down_sync`, as it folded a sum in chapter 4.

A shuffle moves one number, and a candidate is two. Shuffle the value and the index separately, by the same
distance, and put the pair together again before you compare.

If the row is short, some lanes have no share. They hold `NOBODY` and shuffle with the rest.

```text
column     0   1   2   3 | 4   5            a warp of 4, to keep it short
value      3   8   4   1 | 8   6
lane       0   1   2   3 | 0   1
shares    (8, 4)  (8, 1)  (4, 2)  (1, 3)
down 2    (8, 4)  (8, 1)
down 1    (8, 1)
```

**Your task.**
The same result, with a warp for each row. Write `best_of_warp`, which folds the 32 lanes' candidates so that lane 0
gets the best, and the kernel that uses it. Blocks are whole warps. There may be fewer warps than rows, or more.

The last puzzle's loop is given as `best_of_share`. It takes a row, which you get as `a[row]`.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
```

For example:

```text
a = [[ 3  8  4  1  8  6]
     [-5 -3 -9 -3 -4 -2]]

argmax_by_warps[1, 64](values, indices, a)

values = [ 8 -2]
indices = [1 5]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. The 32 lanes share the reading of a row, and the
  warps share the rows.
- Shuffles by the busiest thread: at most 16 in the example. Five folds of two shuffles are enough for a row.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Atomics: none. Solve this one without atomics.

Grade it: simt check warp_argmax
Stuck?    simt hint warp_argmax
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF
NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.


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
    return best  # Your code here.


@cuda.jit
def argmax_by_warps(values, indices, a):
    pass  # Your code here.
