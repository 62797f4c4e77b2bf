"""11.6 Eight bits

The other way to fetch less is to make the numbers smaller. A **quantised** matrix keeps whole numbers from -128 to
127, and one float for each row or column, its **scale**. A cell stands for its whole number times that scale.

Four such bytes fit in an int32, a **word**, so one load brings four steps of the depth. A GPU even has one
instruction for their four terms, which here is a function that you write. Byte `n` of a word `x` is
`np.int8(x >> (8 * n))`. The shift `>>` moves that byte down to the lowest 8 bits. `np.int8` then drops the higher
bits and keeps the byte's sign, which `& 255` would lose.

All the terms of a sum have the same two scales. So multiply and add the whole numbers, which is exact even where
large terms cancel. Then convert the total with `np.float32(total)`, and scale it once.

```text
byte                 0    1    2    3
a[0, 0]              3   -1    4    0
b[0, 0]              2    7   -1    0
products             6   -7   -4    0       total -5, times the scales 0.5 and 4
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `dot_of_four(x, y)` | `__dp4a(x, y, 0)` |

**Your task.**
`a[row, w]` holds steps `4 * w` to `4 * w + 3` of a row, and `b[w, column]` holds the same steps of a column. Write
`dot_of_four`, and then the kernel: `out[row, column]` is the sum over all the words, times `a_scales[row]` and
`b_scales[column]`. There is a thread for each cell, `column, row = cuda.grid(2)`, and some to spare.

In the example, the bytes of `a` are 3, -1, 4, 0, lowest first. Those of `b` are 2, 7, -1, 0 and 1, 1, 0, 0.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, b, a_scales, b_scales):
    rows = a.view(np.int8).astype(int)
    columns = b.T.copy().view(np.int8).astype(int)
    return rows @ columns.T * a_scales[:, None] * b_scales
```

For example:

```text
a = [[327427]]
b = [[16713474      257]]
a_scales = [0.5]
b_scales = [4 1]

quantised_product[(1, 1), (2, 2)](out, a, b, a_scales, b_scales)

out = [[-10   1]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. Load each word once for all four of its bytes, and
  each scale once.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check int8
Stuck?    simt hint int8
"""

import numpy as np

from simt import cuda


@cuda.jit(device=True)
def dot_of_four(x, y):
    """Returns the sum of the products of the four signed bytes of `x` with the same bytes of `y`."""
    # Your code here.
    return 0


@cuda.jit
def quantised_product(out, a, b, a_scales, b_scales):
    pass  # Your code here.
