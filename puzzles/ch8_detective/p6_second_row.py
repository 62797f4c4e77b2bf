"""8.6 Right for a few rows

This block reduction follows one in MindSpore, a deep-learning framework. Each warp finds the maximum of its share
of a row and leaves it in shared memory, and warp 0 combines those. It has two barriers, and every thread reaches
both.

The original has a race, which NVIDIA's compute-sanitizer confirmed on an H100. It needs more rows than blocks. To
find a bug like this, write the loop's body out twice, and read across the join.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.shfl_down_sync(mask, x, distance)` | `__shfl_down_sync(mask, x, distance)` |

**Your task.**
`out[row]` must be the maximum of that row of `a`. A block has `WARPS` whole warps, and there may be any number of
blocks. Mend the kernel.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1)
```

For example:

```text
a = [[ 3  1  4  1]
     [-5 -9 -2 -6]]

row_maxima[2, 128](out, a)

out = [ 4 -2]
```

The grader also checks:

- Global loads by the busiest thread: at most 2 in the example. That is twice an even share: the blocks divide the
  rows, and a block's threads divide a row.
- Bytes of shared memory: at most 256. There can be any number of rows, so cells for each row are no cure.
- Atomics: none. Solve this one without atomics.

Grade it: simt check second_row
Stuck?    simt hint second_row
"""

import numpy as np

from simt import cuda

WARPS = 4


@cuda.jit(device=True)
def largest_in_warp(value):
    """Lane 0 gets the maximum of all 32 lanes' values."""
    for distance in (16, 8, 4, 2, 1):
        value = max(value, cuda.shfl_down_sync(0xFFFFFFFF, value, distance))
    return value


@cuda.jit
def row_maxima(out, a):
    partial = cuda.shared.array(WARPS, np.float32)
    t, warp, lane = cuda.threadIdx.x, cuda.threadIdx.x // 32, cuda.laneid
    nothing = np.float32(-np.inf)
    for row in range(cuda.blockIdx.x, a.shape[0], cuda.gridDim.x):
        if lane == 0:
            partial[warp] = nothing
        cuda.syncthreads()
        best = nothing
        for column in range(t, a.shape[1], cuda.blockDim.x):
            best = max(best, a[row, column])
        best = largest_in_warp(best)
        if lane == 0:
            partial[warp] = best
        cuda.syncthreads()
        if warp == 0:
            best = largest_in_warp(partial[lane] if lane < WARPS else nothing)
            if lane == 0:
                out[row] = best
