"""1.6 Blocks

A block holds at most 1,024 threads. For more, launch a **grid** of blocks: `reverse_copy[3, 4]` is three blocks of
four threads. The GPU hands whole blocks to its processors, in any order, which is how one kernel keeps a small GPU
busy, or a large one.

`threadIdx.x` starts again from 0 in every block, so it no longer names a cell. A thread also knows which block it
is in, `cuda.blockIdx.x`, and how many threads each block has, `cuda.blockDim.x`. Its place in the whole grid is
the number of threads in the blocks before its own, plus its place in its own.

To cover `n` cells the caller rounds up, to `(n + threads - 1) // threads` blocks. The last one may overhang.

```text
blockIdx.x   |       0       |       1       |       2       |     blockDim.x = 4
threadIdx.x  | 0   1   2   3 | 0   1   2   3 | 0   1   2   3 |
cell           0   1   2   3   4   5   6   7   8   9   x   x
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.blockIdx.x` | `blockIdx.x` |
| `cuda.blockDim.x` | `blockDim.x` |

**Your task.**
Store `a` in `out` back to front. There is a thread for each cell, in blocks of several sizes.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a[::-1]
```

For example:

```text
a = [0 1 2 3 4 5 6 7 8 9]

reverse_copy[3, 4](out, a)

out = [9 8 7 6 5 4 3 2 1 0]
```

The grader also checks:

- Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.
- No two threads may write the same cell, even with the same value.

Grade it: simt check blocks
Stuck?    simt hint blocks
"""

from simt import cuda


@cuda.jit
def reverse_copy(out, a):
    pass  # Your code here.
