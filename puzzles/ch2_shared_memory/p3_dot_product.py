"""2.3 Dot product

A **dot product** multiplies two arrays cell by cell, and adds up the products. NumPy writes it `a @ b`. To add up a
tile of 256 numbers, one thread could take 255 steps while the rest watch. A **tree** takes 8. In the first round,
each thread of the lower half adds a cell of the upper half to its own. How far away that cell lies is the round's
*stride*. The round leaves half as many numbers, and the same move works on those, until the sum is in cell 0.

Each round reads what other threads wrote in the round before, so there is a barrier between rounds. It goes inside
the loop but outside the `if`: threads with nothing left to add must still come to it.

A barrier joins only one block, so each block ends with a sum of its own. The caller adds up those few.

```text
tile          3   1   4   1   5   9   2   0
stride 4      8  10   6   1                     tile[t] += tile[t + 4]   for t < 4
stride 2     14  11                             tile[t] += tile[t + 2]   for t < 2
stride 1     25                                 tile[t] += tile[t + 1]   for t < 1
```

**Your task.**
Thread `i` of the grid has the product `a[i] * b[i]`, if those cells exist. Store the sum of each block's products
in `out[cuda.blockIdx.x]`. The number of threads in a block is a power of two, up to `MAX_THREADS`, and the last
block may overhang.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, b, block):
    starts = range(0, a.size, block)  # `block` is the number of threads in one.
    return np.array([a[i : i + block] @ b[i : i + block] for i in starts])
```

For example:

```text
a = [3 1 2 1 5 3 2]
b = [1 1 2 1 1 3 1]

dot[1, 8](out, a, b)

out = [25]
```

The grader also checks:

- Global loads by the busiest thread: at most 2. Each thread fetches its own cells of `a` and `b`.
- Shared loads by the busiest thread: at most 24 in the example. Work in rounds, not cell by cell: the limit is 24
  up to 32 threads, and 4 more for each doubling.
- Barriers: at most 36 in the example. That is 36 a block: threads must not take turns.
- Every thread must come to every barrier, so none may `return` before one.

If you know what later lessons teach:

- Shuffles and syncwarps by the busiest thread: at most 28. Within a warp too, work in rounds.
- Atomics: none. Solve this one without atomics.

Grade it: simt check dot_product
Stuck?    simt hint dot_product
"""

import numpy as np

from simt import cuda

MAX_THREADS = 256


@cuda.jit
def dot(out, a, b):
    pass  # Your code here.
