"""12.4 Online softmax

Puzzle 6.8 read each row three times: for its peak, for the total of `exp(x - peak)`, and for the results. The total
seems to need the peak first. But it can use the highest cell *so far*, and be corrected when a higher one comes:
multiply it by `exp(old_peak - new_peak)`.

So any part of a row is summed up by a pair, `(peak, total)`. To combine two pairs, bring both totals to the higher
peak and add them. One cell `x` is the pair `(x, 1)`, and no cells at all is `(-inf, 0)`. The same function then
serves a lane's loop and the warp's butterfly.

Take care when both peaks are `-inf`, as for two lanes with no cells: `-inf - -inf` is NaN. Return the pair for no
cells then.

```text
cell      1     3     2     4
peak      1     3     3     4
total     1  1.14  1.50  1.55      1.14 is 1 * exp(1 - 3) + 1
```

**Your task.**
The kernel is given, and calls `summarise` with one warp for each row. Write `combine`, and `summarise`, which reads
each cell of the row once. Rows have any length. Cells may be so far from 0 that their `exp` overflows or is 0. They
may be `-inf`, but each row has at least one that is finite.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    terms = np.exp(a - a.max(axis=1, keepdims=True))
    return terms / terms.sum(axis=1, keepdims=True)
```

For example:

```text
a = [[1 3 2 4]]

softmax_in_two_passes[1, 64](out, a)

out = [[0.0320586  0.236883 0.0871443  0.643914]]
```

The grader also checks:

- Global loads by the busiest thread: at most 2 in the example. Load each cell once for the summary, and once for
  its result.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Bytes of local arrays: at most 16. Keep only the pair. A row may be too long for any array.

Grade it: simt check online_softmax
Stuck?    simt hint online_softmax
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def combine(peak, total, other_peak, other_total):
    """Returns the peak and total of two parts of a row together. Either peak, or both, may be -inf."""
    # Your code here.
    return peak, total


@cuda.jit(device=True)
def summarise(cells):
    """Returns to every lane the peak of `cells`, and the total of exp(cell - peak). All 32 lanes must call it."""
    peak, total = np.float32(-np.inf), np.float32(0)
    # Your code here.
    return peak, total


@cuda.jit
def softmax_in_two_passes(out, a):
    row = cuda.grid(1) // 32
    if row < a.shape[0]:
        peak, total = summarise(a[row])
        for i in range(cuda.laneid, a.shape[1], 32):
            out[row, i] = math.exp(a[row, i] - peak) / total
