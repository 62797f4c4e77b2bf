"""2.6 Block scan

A **scan** gives every running total of a row. It looks like work for one thread, but rounds do it too. First each
cell adds the cell 1 to its left, and so holds the sum of 2. Then it adds the cell 2 to its left, and holds the sum
of 4. The distance doubles until it spans the row.

Unlike the tree, a round here reads the very cells that it writes. A fast thread could replace its value before a
slow one has read the old one. So a barrier has a second use: besides *wait until it is written*, it can mean *wait
until everyone has read it*.

```text
tile            3   1   4   1   5   9
distance 1      3   4   5   5   6  14      each cell adds the one 1 to its left, in the line above
distance 2      3   4   8   9  11  19      ... 2 to its left
distance 4      3   4   8   9  14  23      ... 4 to its left
```

**Your task.**
Store in `out[row, c]` the sum of that row of `a` up to and including column `c`. There is a block for each row,
with exactly one thread for each column. Rows have any length up to `MAX_THREADS`, not only powers of two.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return np.cumsum(a, axis=1)
```

For example:

```text
a = [[3 1 4 1 5 9]]

running_totals[1, 6](out, a)

out = [[ 3  4  8  9 14 23]]
```

The grader also checks:

- Global loads by the busiest thread: at most 1. Each thread fetches one cell, and finds the others in shared
  memory.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
- Shared loads by the busiest thread: at most 24 in the example. Work in rounds, not cell by cell: the limit is 24
  up to 32 threads, and 4 more for each doubling.
- Barriers: at most 36 in the example. That is 36 a block: threads must not take turns.

If you know what later lessons teach:

- Shuffles and syncwarps by the busiest thread: at most 28. Within a warp too, work in rounds.
- Atomics: none. Solve this one without atomics.

Grade it: simt check block_scan
Stuck?    simt hint block_scan
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def running_totals(out, a):
    pass  # Your code here.
