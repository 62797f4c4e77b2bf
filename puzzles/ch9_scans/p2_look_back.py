"""9.2 Looking back

The last puzzle went through `out` twice. One launch can do it all, if each block learns its offset from the blocks
before it. Waiting for the previous block's **prefix**, the sum of everything up to that tile's end, would put all
the blocks in one long queue. But a tile's own **total** is known early, and waits for nobody.

So each block publishes its total at once. Then it **looks back**, tile by tile, adding totals until it meets a tile
that has a prefix. It adds that, stops, and publishes a prefix of its own. This is *decoupled look-back*.

Puzzle 5.7 said that a block must not wait for another, which may not have started. Here the kernel takes its tile's
number from a ticket, not from `blockIdx`. Whoever has an earlier tile has started, so it is safe to wait for.

A flag says what a tile has published. Data goes over as in chapter 5, with a fence on each side.

```text
tile      0           1           2
flag      HAS_PREFIX  HAS_TOTAL   looks back: offset = 22 + 9
total     9           22          8
prefix    9
```

**Your task.**
The kernel is given. Write `look_back`, which one thread of each block calls. In this order, it must:

1. Publish `total` in `totals[tile]`, with `flags[tile]` set to `HAS_TOTAL`.
2. Find the sum of all the earlier tiles. Wait for a tile only while its flag is `NOTHING`.
3. Publish that sum plus `total` in `prefixes[tile]`, with the flag `HAS_PREFIX`. Then return the sum.

Set a flag with `cuda.atomic.exch`, and read one with `cuda.atomic.add(flags, other, 0)`. Adding 0 is an atomic
read. A plain one might be made once and never again, and the wait would not end.

To test step 2, the grader sometimes starts part-way. The first tiles are then published already, and `tickets` has
counted them. Some have only a total, and will never get a prefix.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, tickets, block):
    is_taken = np.arange(a.size) < tickets[0] * block  # If the grader starts part-way.
    return np.ma.masked_where(is_taken, np.cumsum(a) - a)
```

For example:

```text
tickets = [0]
flags (yours to use) = [0 0 0]
totals (yours to use) = [-1 -1 -1]
prefixes (yours to use) = [-1 -1 -1]
a = [3 1 4 1 5 9 2 6 5 3]

scan_in_one_pass[3, 4](out, tickets, flags, totals, prefixes, a)

out = [ 0  3  4  8  9 14 23 25 31 36]
```

The grader also checks:

- Global loads by the busiest thread: limited in the larger cases. Stop looking back at the first tile that has a
  prefix. In one case there are 57 more before it.
- Blocks that look back before they set their flag: none. Publish your total, with `HAS_TOTAL`, before you look
  back. If not, all wait in one long queue.
- Grid syncs: none. Wait only for blocks that have started. A large grid does not all run at once.

Grade it: simt check look_back
Stuck?    simt hint look_back
"""

import numpy as np

from simt import cuda

MAX_THREADS = 64


@cuda.jit(device=True)
def scan_block(value):
    """Returns two sums of the threads' values: of the threads before this one, and of the whole block.
    Every thread of the block must call it, and only once."""
    sums = cuda.shared.array(MAX_THREADS, np.int32)
    t = cuda.threadIdx.x
    sums[t] = value
    cuda.syncthreads()
    distance = 1
    while distance < cuda.blockDim.x:
        below = sums[t - distance] if t >= distance else 0
        cuda.syncthreads()
        sums[t] += below
        cuda.syncthreads()
        distance *= 2
    return sums[t] - value, sums[cuda.blockDim.x - 1]


NOTHING = 0
HAS_TOTAL = 1
HAS_PREFIX = 2


@cuda.jit(device=True)
def look_back(flags, totals, prefixes, tile, total):
    """One thread of each block calls it. Returns the sum of all the tiles before `tile`."""
    # Your code here.
    return 0


@cuda.jit
def scan_in_one_pass(out, tickets, flags, totals, prefixes, a):
    tile, offset = cuda.shared.array(1, np.int32), cuda.shared.array(1, np.int32)
    if cuda.threadIdx.x == 0:
        tile[0] = cuda.atomic.add(tickets, 0, 1)
    cuda.syncthreads()
    i = tile[0] * cuda.blockDim.x + cuda.threadIdx.x
    before, total = scan_block(a[i] if i < a.size else 0)
    if cuda.threadIdx.x == 0:
        offset[0] = look_back(flags, totals, prefixes, tile[0], total)
    cuda.syncthreads()
    if i < a.size:
        out[i] = offset[0] + before
