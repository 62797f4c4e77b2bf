"""7.7 Beyond one block

A long row does not fit in one block's shared memory. The network stays the same, but we cut the row into tiles, one
for each block, and its steps are now of two kinds.

A step whose distance is a tile or more pairs cells of different tiles. It works in global memory, and gets a launch
to itself, because the **end of a launch** is a barrier for all blocks. Once the distance is less than a tile, no
pair crosses a tile's edge again in that merge. So one launch can do all its remaining steps, in shared memory.

Whether a pair goes backwards still depends on where it is in the **whole row**, not in its tile.

```text
16 keys in tiles of 4        distances
run 2                               [1]
run 4                            [2  1]         [ ]: one launch of finish_in_tiles
run 8                       (4)  [2  1]         ( ): one launch of step_across_tiles
run 16                 (8)  (4)  [2  1]
```

**Your task.**
Write the two kernels that sort `keys` in place. Its length and the tile's are powers of two, and a tile is
`2 * cuda.blockDim.x` cells, at most `MAX_TILE`.

- `step_across_tiles` takes the one step at `distance`, of the merge into runs of `run`.
- `finish_in_tiles` takes the steps at `distance`, half of it, and so on down to 1, of the same merge.

`order_keys` needs `True` or `False` for `backwards`: write `i & run != 0`, since the number `i & run` will not do.

The result, as NumPy would work it out on a CPU:

```python
def spec(keys):
    return np.sort(keys)
```

The grader launches your kernels like this:

```python
def sort_long(kernels, keys, tile):
    # A block for each tile, and a thread for each pair.
    blocks, threads = keys.size // tile, tile // 2
    run = 2
    while run <= keys.size:
        distance = run // 2
        while distance >= tile:
            kernels.step_across_tiles[blocks, threads](keys, run, distance)
            distance //= 2
        kernels.finish_in_tiles[blocks, threads](keys, run, distance)
        run *= 2
```

For example:

```text
keys = [5 1 3 8 9 7 2 6]
tile = 4

sort_long(kernels, keys, tile)

keys = [1 2 3 5 6 7 8 9]
```

The grader also checks:

- Global loads by the busiest thread: at most 4. In each launch a thread fetches two keys, however many steps
  follow.
- Shared loads by the busiest thread in `finish_in_tiles`: at most 10 in the example. Each thread orders one pair at
  each distance.

Grade it: simt check beyond_a_block
Stuck?    simt hint beyond_a_block
"""

import numpy as np

from simt import cuda

MAX_TILE = 512


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return pair // distance * 2 * distance + pair % distance


@cuda.jit(device=True)
def order_keys(keys, left, right, backwards):
    """Puts the lower key on the left, or on the right if `backwards`."""
    a, b = keys[left], keys[right]
    if (b < a) != backwards:
        keys[left], keys[right] = b, a


@cuda.jit
def step_across_tiles(keys, run, distance):
    pass  # Your code here.


@cuda.jit
def finish_in_tiles(keys, run, distance):
    tile = cuda.shared.array(MAX_TILE, np.float32)
    # Your code here.
