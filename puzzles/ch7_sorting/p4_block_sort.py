"""7.4 A block sorts, with indices

Callers often want to know where each key came from. So sort **entries**: a key, and beside it in a second array the
index that it started at. Whenever two keys change places, so do their indices.

A network throws equal keys about, so their indices would come out in no useful order. The cure is chapter 6's
tie-break: of two equal keys, the one with the lower index counts as smaller. Now no two entries are equal, there is
just one right answer, and equal keys stay in their first order. Such a sort is called **stable**.

The network is the last puzzle's, with the merge's thread for each pair. A pair goes backwards if `left & run` is
not 0, where `left` is its left cell.

```text
keys       7   2   7   2            2   2   7   7
indices    0   1   2   3     ->     1   3   0   2
```

**Your task.**
Write `order_entries`, which orders one pair, and `sort_tile`, which runs the network with the whole block. The
tile's length, `2 * cuda.blockDim.x`, is a power of two.

The kernel is given. It copies a row in and out and has no barrier of its own, so `sort_tile` needs one before its
first step and one after its last.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    # "Stable" means that equal keys stay in their first order.
    return np.sort(a, axis=1), np.argsort(a, axis=1, kind="stable")
```

For example:

```text
a = [[7 2 7 2]
     [4 3 2 1]]

sort_rows[2, 2](out, order, a)

out = [[2 2 7 7]
       [1 2 3 4]]
order = [[1 3 0 2]
         [3 2 1 0]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4. Each thread fetches its two keys, and the steps run in shared
  memory.
- Shared loads by the busiest thread: at most 44 in the example. Each thread orders one pair at each step of the
  network.
- Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
  are smaller.

Grade it: simt check block_sort
Stuck?    simt hint block_sort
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
    pass  # Your code here.


@cuda.jit(device=True)
def sort_tile(keys, indices):
    """Sorts the first 2 * blockDim.x entries of two shared arrays. It begins and ends with a barrier."""
    pass  # Your code here.


@cuda.jit
def sort_rows(out, order, a):
    keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
    row = cuda.blockIdx.x
    for i in range(cuda.threadIdx.x, a.shape[1], cuda.blockDim.x):
        keys[i], indices[i] = a[row, i], i
    sort_tile(keys, indices)
    for i in range(cuda.threadIdx.x, a.shape[1], cuda.blockDim.x):
        out[row, i], order[row, i] = keys[i], indices[i]
