"""8.2 Right for round widths

This kernel subtracts from each row its largest cell, as the first step of a softmax does. It was tested on rows of
32, 64 and 128, with a block of the same size. Then someone gave it rows of 50.

Its author has taken care over the spare threads: they pad the tile, and they take part in the tree. So ask what
else they do differently from the others. Where a kernel breaks the rules like this, a GPU may hang, give a wrong
result, or seem to work.

(The chapter's notebook has a picture here.)

**Your task.**
`out` must be `a` less the maximum of each row. There is a block for each row. Its size is a power of two, from the
length of the row up to `MAX_THREADS`. Mend the kernel.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a - a.max(axis=1, keepdims=True)
```

For example:

```text
a = [[3 1 4 1]]

below_the_peak[1, 4](out, a)

out = [[-1 -3  0 -3]]
```

The grader also checks:

- Global loads by the busiest thread: at most 2. Find the maximum in the tile.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
- Shared loads by the busiest thread: at most 24 in the example. Work in rounds, not cell by cell: the limit is 24
  up to 32 threads, and 4 more for each doubling.
- Barriers: at most 36 in the example. That is 36 a block: threads must not take turns.
- Shuffles and syncwarps by the busiest thread: at most 28. Within a warp too, work in rounds.
- Atomics: none. Solve this one without atomics.
- Every thread must come to every barrier, so none may `return` before one.

Grade it: simt check guarded_barrier
Stuck?    simt hint guarded_barrier
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def below_the_peak(out, a):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    row, t = cuda.blockIdx.x, cuda.threadIdx.x
    mine = np.float32(-np.inf)
    if t < a.shape[1]:
        mine = a[row, t]
        tile[t] = mine
        cuda.syncthreads()
    else:
        tile[t] = mine
    stride = cuda.blockDim.x // 2
    while stride > 0:
        if t < stride:
            tile[t] = max(tile[t], tile[t + stride])
        cuda.syncthreads()
        stride //= 2
    if t < a.shape[1]:
        out[row, t] = mine - tile[0]
