"""2.1 Reversal

A variable belongs to one thread. To hand a value to another thread of its block, a thread leaves it in a shared
array. One that holds a piece of a larger array is called a **tile**:

```python
tile = cuda.shared.array(MAX_THREADS, np.float32)
```

Every thread runs this line, but the block gets one array, and each block gets its own. Its size must be a number or
a constant set outside the kernel, with no arithmetic in the call. `np.float32` is the type of its cells: a float of
4 bytes, like those of `a`. Its cells start as rubbish, not as zeros.

Threads do not keep in step: one may look for a value before another has left it. `cuda.syncthreads()` is a
**barrier**. No thread of the block passes it until all have reached it, so whatever was written before it can be
read after it. All the threads must reach the same one: a barrier inside an `if` that only some of them enter fails,
in every puzzle.

```text
a[row]     3   1   4   5
           v   v   v   v      each thread copies its own cell
tile       3   1   4   5
         ================     cuda.syncthreads()
a[row]     5   4   1   3      each thread takes the cell opposite its own
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `tile = cuda.shared.array(256, np.float32)` | `__shared__ float tile[256];` |
| `cuda.syncthreads()` | `__syncthreads()` |

**Your task.**
Reverse each row of `a` in place, by way of a shared array. There is a block for each row, with exactly one thread
for each column. Rows have any length up to `MAX_THREADS`.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a[:, ::-1]
```

For example:

```text
a = [[3 1 4 5]
     [9 2 6 8]]

reverse_rows[2, 4](a)

a = [[5 4 1 3]
     [8 6 2 9]]
```

The grader also checks:

- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
- Shared loads: at least 8 in the example. Every cell that moves must pass through shared memory.

Grade it: simt check reversal
Stuck?    simt hint reversal
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def reverse_rows(a):
    pass  # Your code here.
