"""7.5 Padding

The network needs a power of two, and rows come in any length. Skipping the pairs that reach past the end does not
work, because backwards runs move real keys into those very cells.

So **pad** the tile with dummy entries that sort after every real one. They wander during the sort, but they end up
at the back, and you copy out only the front.

No key is larger than every real key, since a row may hold `inf` itself. But an entry is a key *and an index*.

```text
row        4  inf   1   7   2
tile       4  inf   1   7   2   ?   ?   ?       5 keys, 4 threads, a tile of 8
sorted     1   2    4   7  inf  ?   ?   ?       the real inf must come before the dummies
```

**Your task.**
Block `b` sorts row `b` of `a` into `out[b]`, and stores in `order[b]` the column that each key came from. A row has
any length from 1 up to that of the tile, which is `2 * cuda.blockDim.x` and a power of two.

`sort_tile` is given, barriers and all. You can write `np.inf` in a kernel.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    # "Stable" means that equal keys stay in their first order.
    return np.sort(a, axis=1), np.argsort(a, axis=1, kind="stable")
```

For example:

```text
a = [[  4 inf   1   7   2]]

sort_any_length[1, 4](out, order, a)

out = [[  1   2   4   7 inf]]
order = [[2 4 0 3 1]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4. Each thread fetches its two keys, and the steps run in shared
  memory.
- Shared loads by the busiest thread: at most 80 in the example. Each thread orders one pair at each step of the
  network.
- Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
  are smaller.

Grade it: simt check pad_and_sort
Stuck?    simt hint pad_and_sort
"""

import numpy as np

from simt import cuda

MAX_TILE = 512


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return pair // distance * 2 * distance + pair % distance


@cuda.jit(device=True)
def order_entries(keys, indices, left, right, backwards):
    """Puts the lower (key, index) on the left, or on the right if `backwards`."""
    a, b = (keys[left], indices[left]), (keys[right], indices[right])
    if (b < a) != backwards:
        keys[left], indices[left] = b
        keys[right], indices[right] = a


@cuda.jit(device=True)
def sort_tile(keys, indices):
    """Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier."""
    run = 2
    while run <= 2 * cuda.blockDim.x:
        distance = run // 2
        while distance > 0:
            cuda.syncthreads()
            left = left_of(cuda.threadIdx.x, distance)
            order_entries(keys, indices, left, left + distance, left & run != 0)
            distance //= 2
        run *= 2
    cuda.syncthreads()


@cuda.jit
def sort_any_length(out, order, a):
    keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
    # Your code here.
