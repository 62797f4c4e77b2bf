"""8.5 Right on an old card

This bitonic sort follows the one in cutorch, the GPU library of Torch, including a trick that was common in its
day. The lanes of a warp then always moved in step, which is called *lockstep*. Since the Volta cards of 2017 they
need not, and neither the card nor the compiler owes you an order that you did not ask for.

The original missorts on an H100, as the last box of this puzzle shows. For once, it is *small* inputs that fail.

(The chapter's notebook has a picture here.)

**Your task.**
Each block must sort its row of `a` in place, smallest first. The length of a row is a power of two from 2 to
`MAX_LENGTH`, and there is a thread for every two cells. Mend it.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return np.sort(a, axis=1)
```

For example:

```text
a = [[3 1]
     [4 5]]

sort_short_rows[2, 1](a)

a = [[1 3]
     [4 5]]
```

The grader also checks:

- Global loads by the busiest thread: at most 2. Each thread fetches two cells.
- Shared loads by the busiest thread: at most 8 in the example. Keep the network: this allows 4 for each of its
  steps, and 4 more.

Grade it: simt check lockstep
Stuck?    simt hint lockstep
"""

import numpy as np

from simt import cuda

MAX_LENGTH = 128


@cuda.jit(device=True)
def wait_for_partners(length):
    if length > 64:  # Up to 64 cells take one warp, which needs no barrier.
        cuda.syncthreads()


@cuda.jit
def sort_short_rows(a):
    keys = cuda.shared.array(MAX_LENGTH, np.float32)
    row, t, length = cuda.blockIdx.x, cuda.threadIdx.x, a.shape[1]
    for cell in range(t, length, cuda.blockDim.x):
        keys[cell] = a[row, cell]
    size = 2
    while size <= length:
        stride = size // 2
        while stride > 0:
            wait_for_partners(length)
            low = 2 * t - t % stride
            left, right = keys[low], keys[low + stride]
            ascending = (low & size) == 0
            out_of_order = left > right if ascending else left < right
            if out_of_order:
                keys[low], keys[low + stride] = right, left
            stride //= 2
        size *= 2
    wait_for_partners(length)
    for cell in range(t, length, cuda.blockDim.x):
        a[row, cell] = keys[cell]
