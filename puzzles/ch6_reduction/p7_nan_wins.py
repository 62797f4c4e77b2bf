"""6.7 Not a number

**NaN**, *not a number*, is the float that comes of sums such as `inf - inf`. `<`, `>` and `==` are all false when
either side is NaN. So our `better` never lets a NaN in. Each thread starts from `NOBODY`, skips the NaNs, and
reports a fine-looking maximum of a row that has gone bad. For a row of nothing but NaN it reports `NOBODY`, whose
index is far outside the row.

NumPy lets the trouble show: NaN beats every number, even `inf`, and the first NaN beats the later ones. To match
it, give NaN a place in the ranking: above all numbers, and level with another NaN.

`math.isnan(x)` tests for it. So does `x != x`, which is true of nothing else.

```text
worst                                                         best
NOBODY  <  (-inf, 3)  <  (2, 5)  <  (2, 1)  <  (inf, 0)  <  (nan, 4)  <  (nan, 2)
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `math.isnan(x)` | `isnan(x)` |

**Your task.**
The warp kernel is given, with the old comparison. Change `better` so that the kernel agrees with NumPy on rows that
hold NaN, and on all others as before.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
```

For example:

```text
a = [[  3 nan inf nan]
     [  2   7   7   1]]

argmax_with_nan[1, 64](values, indices, a)

values = [nan   7]
indices = [1 1]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. The 32 lanes share the reading of a row, as in the
  given kernel.

Grade it: simt check nan_wins
Stuck?    simt hint nan_wins
"""

import math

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
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(ALL_LANES, best[0], distance)
        index = cuda.shfl_down_sync(ALL_LANES, best[1], distance)
        best = better(best, (value, index))
    return best


@cuda.jit
def argmax_with_nan(values, indices, a):
    for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
        best = best_of_warp(best_of_share(a[row], cuda.laneid, 32))
        if cuda.laneid == 0:
            values[row], indices[row] = best
