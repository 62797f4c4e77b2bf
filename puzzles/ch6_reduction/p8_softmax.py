"""6.8 Softmax

Softmax turns a row of scores into probabilities: `exp` of each, divided by the sum of them all. Done just so it
fails, because in float32 `exp(89)` is already infinite. Subtracting the row's maximum from every score leaves the
result as it is, and makes the largest term `exp(0)`.

That is two reductions and a map, each needing the one before. They can be **fused** into one kernel, with nothing
stored in between, if every lane gets the result of each reduction. That is what chapter 4's butterfly does, and it
is given here as `warp_max` and `warp_sum`.

```text
a                1000   1001   1002      pass 1: the maximum is 1002
exp(a - 1002)    0.14   0.37   1.00      pass 2: the sum is 1.50
out              0.09   0.24   0.67      pass 3
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `math.exp(x)` | `expf(x)` |

**Your task.**
Store the softmax of each row of `a` in the same row of `out`, with a warp for each row. There may be fewer warps
than rows, or more. Scores may be very large, very negative or `-inf`, but every row has a finite one.

Start from `np.float32(-np.inf)` and `np.float32(0)`: a plain `0.0` would turn the arithmetic into float64.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    weights = np.exp(a - a.max(axis=1, keepdims=True))
    return weights / weights.sum(axis=1, keepdims=True)
```

For example:

```text
a = [[1000 1001 1002]
     [   0 -inf    0]]

softmax_rows[1, 32](out, a)

out = [[0.0900306  0.244728  0.665241]
       [      0.5         0       0.5]]
```

The grader also checks:

- Global loads by the busiest thread: at most 12 in the example. In every pass, the 32 lanes share the row.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Atomics: none. Solve this one without atomics.

Grade it: simt check softmax
Stuck?    simt hint softmax
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def warp_max(value):
    """Returns to every lane the largest of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value = max(value, cuda.shfl_xor_sync(ALL_LANES, value, distance))
    return value


@cuda.jit(device=True)
def warp_sum(value):
    """Returns to every lane the sum of the 32 lanes' values. All 32 must call it."""
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_xor_sync(ALL_LANES, value, distance)
    return value


@cuda.jit
def softmax_rows(out, a):
    pass  # Your code here.
