"""12.1 Fusion

A network is a chain of **layers**, each of which turns one matrix into the next. After its matrix product, a layer
often adds a **bias** to each column, bends the result with an **activation**, and adds the layer's own input, the
**residual**. Our activation is SiLU: `v / (1 + exp(-v))`.

Written as array operations, each step is a launch that reads a whole matrix and writes another. Yet only the next
step ever looks at what it wrote. **Fusing** the steps into one kernel keeps those values in a register. Three
launches read or write a whole matrix 2 + 2 + 3 times, and the fused kernel 3 times, for the same arithmetic.

```text
three launches    x -> memory -> memory -> out
fused             x -> register -> register -> out
```

**Your task.**
Do all three steps in one kernel. The grid has **one** dimension, with a thread for each cell of the matrix and some
to spare. `bias` has a cell for each column. For a very negative `v` the exponential overflows to infinity, and SiLU
as written above is still right.

The result, as NumPy would work it out on a CPU:

```python
def spec(x, bias, residual):
    shifted = x.astype(float) + bias  # Float64 only to have an exact answer.
    activated = shifted / (1 + np.exp(-shifted))
    return activated + residual
```

For example:

```text
x = [[-1 19  0]
     [29 -1 -2]]
bias = [1 1 2]
residual = [[3 1 4]
            [1 5 9]]

bias_silu_residual[1, 8](out, x, bias, residual)

out = [[      3      21 5.76159]
       [     31       5       9]]
```

The grader also checks:

- Global loads by the busiest thread: at most 3. Load each input once, and keep the rest in variables.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.
- Sectors: at most 20 in the example. Neighbouring threads must take neighbouring cells of a row.
- Float64 operations: none. Stay in float32: the 1 must be `np.float32(1)`.

Grade it: simt check fusion
Stuck?    simt hint fusion
"""

import math

import numpy as np

from simt import cuda


@cuda.jit
def bias_silu_residual(out, x, bias, residual):
    pass  # Your code here.
