"""4.9 Syncwarp

In a shuffle the receiver names the sender. When only the *sender* knows where a value should go, it has to go
through shared memory.

Old code does that inside a warp with no barrier, trusting the lanes to move in step. Since NVIDIA's Volta GPUs of
2017 they need not, and such code is a race. `cuda.syncwarp()` is a barrier for one warp: it waits for the 32
lanes, and what they read and wrote before it comes before what they read and write after it. A shuffle or a vote
makes no such promise about memory.

It does not hold up the other warps, and it is allowed in a loop that different warps go round a different number
of times, where `syncthreads` is not.

```text
lane        0   1   2   3        a warp of 4, to keep it short
a           3   1   4   9
seats       2   0   3   1        lane 0 puts its 3 in seat 2
table       1   9   3   4
out        10  12   7   5        each seat plus the next, round the table
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.syncwarp()` | `__syncwarp()` |

**Your task.**
For each row, seat the 32 values at a round table: `a[row, lane]` goes to seat `seats[row, lane]`, and no two go to
the same. Then store in `out[row, s]` the value in seat `s` plus the value in the next, where seat 0 follows 31.

The code so far gives each warp its own `table` in shared memory and deals out the rows. A warp may get several, and
uses the same table for them all.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, seats):
    table = np.empty_like(a)
    for row in range(len(a)):
        table[row, seats[row]] = a[row]
    return table + np.roll(table, -1, axis=1)
```

For example:

```text
a = [[3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]]
seats = [[ 1  0  3  2  5  4  7  6  9  8 11 10 13 12 15 14
          17 16 19 18 21 20 23 22 25 24 27 26 29 28 31 30]]

round_table[1, 32](out, a, seats)

out = [[ 4  4  5 13 14 11  8  5  8 13 13 12 16 12 12 12
         5  6 12 10  8 10 10  9  6  6 11 15  9  7 14 10]]
```

The grader also checks:

- Barriers: none. No warp needs to wait for another, so there is no `syncthreads`.
- Syncwarps: at least 1. The lanes of a warp wait for each other with `syncwarp`.
- Shared loads: at least 32 in the example. Pass the values through the table.
- Bytes of shared memory: at most 2,048. There can be any number of rows, so a warp uses its table again.
- Global loads by the busiest thread: at most 3 in the example. A lane needs only its own value and its own seat
  from each row.

If you know what later lessons teach:

- Atomics: none. Solve this one without atomics.

Grade it: simt check syncwarp
Stuck?    simt hint syncwarp
"""

import numpy as np

from simt import cuda

MAX_WARPS = 4  # In a block.


@cuda.jit
def round_table(out, a, seats):
    tables = cuda.shared.array((MAX_WARPS, 32), np.int32)
    table, lane = tables[cuda.threadIdx.x // 32], cuda.laneid
    for row in range(cuda.grid(1) // 32, a.shape[0], cuda.gridsize(1) // 32):
        pass  # Your code here.
