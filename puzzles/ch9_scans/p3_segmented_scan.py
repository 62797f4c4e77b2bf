"""9.3 Segments

Suppose that an array holds many lists, end to end: the purchases of each customer, say. A thread for each list
would leave one thread with the longest. A **segmented scan** does them all at once, with a thread for each cell. A
**head** flag marks each cell that starts a list, and the running sum starts afresh there.

The steps are those of puzzle 2.6, but each thread carries a pair: its sum, and whether the cells that it has
covered so far include a head. If they do, it is **closed**: its sum is complete. If not, it adds the sum of the
thread `distance` cells to the left. It now covers that thread's cells too, so it becomes closed if that thread was.

A plain scan less the sum before the segment will not do for floats. After one huge cell, rounding would lose the
small ones of every later segment.

```text
heads   1 0 0 | 1 0  0  0 | 1
a       3 1 4 | 1 5  9  2 | 6
out     3 4 8 | 1 6 15 17 | 6
```

**Your task.**
Each block has one row, and a thread for each of its cells: any number up to `MAX_THREADS`. Store in `out[row, t]`
the sum of `a[row]` from the last head at or before `t`, up to and **including** `t`. `heads` holds 1 or 0. A row's
first cell starts a segment whatever its flag says.

The result, as NumPy would work it out on a CPU:

```python
def spec(heads, a):
    out = a.copy()
    for i in range(1, a.shape[1]):
        out[:, i] += np.where(heads[:, i], 0, out[:, i - 1])
    return out
```

For example:

```text
heads = [[1 0 0 1 0 0 0 1]]
a = [[3 1 4 1 5 9 2 6]]

scan_segments[1, 8](out, heads, a)

out = [[ 3  4  8  1  6 15 17  6]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4. Each thread fetches its own value and flag.
- Shared loads by the busiest thread: at most 32 in the example. Scan in steps that double. No thread goes through
  its block's values one by one.

Grade it: simt check segmented_scan
Stuck?    simt hint segmented_scan
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def scan_segments(out, heads, a):
    sums = cuda.shared.array(MAX_THREADS, np.float32)
    closed = cuda.shared.array(MAX_THREADS, np.int32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    # Your code here.
