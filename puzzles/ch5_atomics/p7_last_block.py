"""5.7 The last block done

Each block can sum its own part of an array. Adding those sums to one cell with atomics would work, but floats round
differently in a different order, so the result would vary from run to run. Better to store them all, and have one
thread add them in a fixed order.

Which thread? Block 0 must not wait for the others: a GPU need not start them until it has ended. So nobody waits.
Each block stores its sum and then takes a ticket. Whichever gets the **last** ticket knows that all the others have
finished, and does the final step.

The ticket hands data over just as the lock did, and needs the same two fences.

```text
block 2    partials[2] = ..  fence  ticket 0
block 0         partials[0] = ..  fence  ticket 1
block 1              partials[1] = ..  fence  ticket 2: the last  fence  reads all three
```

**Your task.**
Store the sum of `a` in `out[0]`, which does not start as 0. The code so far gives thread 0 of each block that
block's sum. `partials` has a cell for each of the `cuda.gridDim.x` blocks, and the ticket counter `done[0]` starts
as 0. You may leave anything in those two. The result must be the same to the last bit, whichever block is last, and
no block may wait for another.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.sum()
```

For example:

```text
partials (yours to use) = [nan nan]
done (yours to use) = [0]
a = [ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15
     16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31
     32 33 34 35 36 37 38 39]

sum_in_one_launch[2, 32](out, partials, done, a)

out = [780]
```

The grader also checks:

- Global atomics: exactly 2 in the example. Each block takes one ticket, and none waits for the counter to change.
- Global loads by the busiest thread: at most 8 in the example. The last block reads the blocks' sums, not all of
  `a`.
- Loops that wait for an atomic: none. Any block may be the last to start, so none may wait for another.

If you know what later lessons teach:

- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.

Grade it: simt check last_block
Stuck?    simt hint last_block
"""

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def block_sum(value):
    """Returns to thread 0 the sum of its block's values. Every thread of the block must call it, and only once."""
    warp_sums = cuda.shared.array(32, np.float32)
    for distance in (16, 8, 4, 2, 1):
        value += cuda.shfl_down_sync(ALL_LANES, value, distance)
    if cuda.laneid == 0:
        warp_sums[cuda.threadIdx.x // 32] = value
    cuda.syncthreads()
    if cuda.threadIdx.x == 0:
        for warp in range(1, cuda.blockDim.x // 32):
            value += warp_sums[warp]
    return value


@cuda.jit
def sum_in_one_launch(out, partials, done, a):
    i = cuda.grid(1)
    total = block_sum(a[i] if i < a.size else np.float32(0))
    if cuda.threadIdx.x == 0:
        pass  # Your code here.
