"""2.7 Tiled matrix product

In a matrix product, `out[row, column]` is the dot product of a whole row of `a` and a whole column of `b`. An 8 by
8 block of results takes 8 rows and 8 columns, and uses each of their cells 8 times. That is reuse worth having, but
rows can be far too long for shared memory.

So pass them through it **in stages**. In each stage the block fetches one square of `a` and one of `b`, a cell of
each per thread, and every thread adds 8 terms to its total. Then the same two tiles are filled with the next
squares. The totals stay in the threads' own variables from stage to stage.

```text
        a                    b                 out
+----+----+----+       +----+----+        +----+----+
|    |    |    |       |    | B0 |        |    |    |
+----+----+----+   @   +----+----+   =    +----+----+
| A0 | A1 | A2 |       |    | B1 |        |    | ** |     ** = A0 @ B0 + A1 @ B1 + A2 @ B2
+----+----+----+       +----+----+        +----+----+          one block, three stages
                       |    | B2 |
                       +----+----+
```

**Your task.**
Store the matrix product of `a` and `b` in `out`. Blocks are `TILE` by `TILE` threads, with `x` along a row of `out`
and `y` down its rows. None of the three sizes need be a multiple of `TILE`.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, b):
    return a @ b
```

For example:

```text
a = [[1 2 3]
     [4 5 6]]
b = [[ 1  0]
     [ 0  1]
     [10 10]]

matmul[(1, 1), (8, 8)](out, a, b)

out = [[31 32]
       [64 65]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. That is 4 for each stage, where 2 are enough: one
  cell of `a` and one of `b`.
- Bytes of shared memory: at most 4,096. Rows can be of any length, so fill the same small tiles again at each
  stage.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check matmul
Stuck?    simt hint matmul
"""

import numpy as np

from simt import cuda

TILE = 8


@cuda.jit
def matmul(out, a, b):
    pass  # Your code here.
