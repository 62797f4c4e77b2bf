"""8.7 Right for ordinary numbers

This argmax, with a warp for each row, also follows MindSpore. It has no race, no bad index and no bad mask, so the
simulator finds no fault in it. Some bugs only the right input will show.

Language models rule positions out by setting their scores to `-inf`, or to the lowest finite float32, and now and
then a whole row is ruled out. On an H100, the original answered both kinds of row with index -1. Whatever then uses
that index reads outside the row, or in Python, quietly from its far end.

(The chapter's notebook has a picture here.)

**Your task.**
For each row of `a`, store its maximum in `values` and the first column that holds it in `indices`. A row has at
least one cell. It may hold any float32 but NaN, including the infinities. Each row has a block of 32 threads. Mend
it: you may change both functions.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)
```

For example:

```text
a = [[ 3  9  4  9]
     [-5 -9 -2 -6]]

row_argmax[2, 32](values, indices, a)

values = [ 9 -2]
indices = [1 2]
```

The grader also checks:

- Global loads by the busiest thread: at most 3 in the example. That is twice an even share of the row, and one
  more: keep all the lanes working.
- Atomics: none. Solve this one without atomics.

Grade it: simt check start_value
Stuck?    simt hint start_value
"""

import numpy as np

from simt import cuda


@cuda.jit(device=True)
def wins(value, column, best, where):
    """Whether `value`, found at `column`, should replace `best`, found at `where`."""
    return value > best or (value == best and (where < 0 or column < where))


@cuda.jit
def row_argmax(values, indices, a):
    row, lane = cuda.blockIdx.x, cuda.threadIdx.x
    best, where = np.float32(-3.4028235e38), -1  # The lowest float32, and no column yet.
    for column in range(lane, a.shape[1], 32):
        value = a[row, column]
        if wins(value, column, best, where):
            best, where = value, column
    for distance in (16, 8, 4, 2, 1):
        value = cuda.shfl_down_sync(0xFFFFFFFF, best, distance)
        column = cuda.shfl_down_sync(0xFFFFFFFF, where, distance)
        if wins(value, column, best, where):
            best, where = value, column
    if lane == 0:
        values[row], indices[row] = best, where
