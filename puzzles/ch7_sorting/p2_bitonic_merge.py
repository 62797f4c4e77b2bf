"""7.2 Bitonic merge

A row that rises and then falls is called **bitonic**, and so is one that you get by moving cells from its front to
its back. Take a step on it at a distance of half its length, and two things come true: no key in the left half is
larger than any in the right, and each half is bitonic again.

So take the next step at half that distance, which treats both halves at once, and so on down to 1. The row is then
sorted. This **merge** takes only 9 steps for 512 keys.

Each step reads cells that other threads wrote in the step before, so a barrier goes between them. That holds even
for a single warp. cutorch left the barriers out for rows of up to 64, trusting the lanes to move in step, and on an
H100 that code missorts many of its rows.

```text
bitonic        1   4   6   9   8   5   3   2
distance 4     1   4   3   2 | 8   5   6   9
distance 2     1   2 | 3   4 | 6   5 | 8   9
distance 1     1 | 2 | 3 | 4 | 5 | 6 | 8 | 9
```

**Your task.**
Each row of `a` rises for its first half and falls for its second. Block `b` stores row `b`, sorted, in `out[b]`.
The length is a power of two up to `MAX_TILE`, and a block has half that many threads.

The last puzzle is given as `left_of` and `order_keys`. Pass `False` for `backwards`.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return np.sort(a, axis=1)
```

For example:

```text
a = [[1 4 6 9 8 5 3 2]]

merge_rows[1, 4](out, a)

out = [[1 2 3 4 5 6 8 9]]
```

The grader also checks:

- Global loads by the busiest thread: at most 4. Each thread fetches its two keys, and the steps run in shared
  memory.
- Shared loads by the busiest thread: at most 22 in the example. Each thread orders one pair at each distance. A
  merge is much less work than a sort.
- Shared stores: limited in the larger cases. Merge by exchanging keys in the tile, not by searching for each key's
  place.

Grade it: simt check bitonic_merge
Stuck?    simt hint bitonic_merge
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
def merge_rows(out, a):
    keys = cuda.shared.array(MAX_TILE, np.float32)
    # Your code here.
