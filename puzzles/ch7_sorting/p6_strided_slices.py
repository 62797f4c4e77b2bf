"""7.6 Strided slices

A library is handed *views*: a transpose, some of the columns, every other row. Copying one into tidy rows first
would cost a pass over memory. There is no need, as the sort copies each row into shared memory anyway.

A view is flat memory, a **shape**, and a **stride** for each axis: how many cells one step along that axis moves.
Element `[i, j, k]` lies at `i * strides[0] + j * strides[1] + k * strides[2]`. To sort along some axis, the caller
just lists that axis last.

A block knows only the number of its row. It gets the row's coordinates as you get the digits of a number, last
first, except that each axis has its own base: take `%` by the axis's size, then `//`, and go on to the axis before.

```text
shape = (2, 3, 2), strides = (6, 1, 3): six rows of 2

row 4:   4 % 3 = 1 on axis 1,  the quotient 1 on axis 0,  so it starts at 1 * 6 + 1 * 1 = 7

cell     0   1   2   3   4   5   6   7   8   9  10  11
row      0   1   2   0   1   2   3   4   5   3   4   5       its keys lie 3 apart
```

**Your task.**
`shape` and `strides` are arrays with a cell for each axis of a view of `memory`. There may be any number of axes
from 1 up, and strides are positive. Block `b` sorts row `b` of the view along its last axis, into `out[b]` and
`order[b]`, which are ordinary 2-D arrays.

The last puzzle is given as `sort_slice`. It takes three 1-D arrays, such as `out[b]` or `memory[start:stop:step]`.

The result, as NumPy would work it out on a CPU:

```python
def spec(memory, shape, strides):
    view = np.lib.stride_tricks.as_strided(memory, shape, strides * memory.itemsize)
    rows = view.reshape(-1, shape[-1])
    return np.sort(rows, axis=1), np.argsort(rows, axis=1, kind="stable")
```

For example:

```text
memory = [5 1 3 8 9 7 2 6 4 0 2 3]
shape = [2 3 2]
strides = [6 1 3]

sort_view[6, 1](out, order, memory, shape, strides)

out = [[5 8]
       [1 9]
       [3 7]
       [0 2]
       [2 6]
       [3 4]]
order = [[0 1]
         [0 1]
         [0 1]
         [1 0]
         [1 0]
         [1 0]]
```

The grader also checks:

- Global loads by the busiest thread: at most 40 in the example. Each thread reads the shape and the strides, and
  fetches its two keys.
- Shared loads by the busiest thread: at most 20 in the example. Each thread orders one pair at each step of the
  network.
- Shared stores: limited in the larger cases. Sort by exchanging entries in the tile, not by counting the keys that
  are smaller.

Grade it: simt check strided_slices
Stuck?    simt hint strided_slices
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


@cuda.jit(device=True)
def sort_slice(out, order, cells):
    """Sorts `cells` into `out`, with their indices in `order`. The whole block must call it."""
    keys, indices = cuda.shared.array(MAX_TILE, np.float32), cuda.shared.array(MAX_TILE, np.int32)
    for i in range(cuda.threadIdx.x, 2 * cuda.blockDim.x, cuda.blockDim.x):
        keys[i] = cells[i] if i < cells.size else np.float32(np.inf)
        indices[i] = i
    sort_tile(keys, indices)
    for i in range(cuda.threadIdx.x, cells.size, cuda.blockDim.x):
        out[i], order[i] = keys[i], indices[i]


@cuda.jit
def sort_view(out, order, memory, shape, strides):
    pass  # Your code here.
