"""7.1 Compare and exchange

A network has one move: look at two cells, and swap them if the larger is on the left. One **step** does that to
many pairs at once, all the same `distance` apart.

The cells fall into groups of `2 * distance`, and each cell in a group's left half is paired with the one at the
same place in its right half. No cell is in two pairs. So with one thread for each **pair**, not for each cell,
nobody touches another thread's cells, and the step needs no barrier and no second array.

The work is in finding your pair, since the left cells are not evenly spaced.

```text
distance = 2
cell       0   1   2   3 | 4   5   6   7
thread     0   1   0   1 | 2   3   2   3       the left cells are 0, 1, 4 and 5
before     5   1   3   8 | 9   7   2   7
after      3   1   5   8 | 2   7   9   7
```

**Your task.**
Write `left_of`, which gives the left cell of a pair, counting pairs from 0 as the picture counts threads. Use it in
a kernel that does one step on `keys`, in place. `distance` is a power of two, and `keys` is a whole number of
groups. The grid has a thread for each pair, and there may be some to spare.

The result, as NumPy would work it out on a CPU:

```python
def spec(keys, distance):
    groups = keys.reshape(-1, 2, distance)  # Each group has two halves.
    return np.sort(groups, axis=1).ravel()
```

For example:

```text
keys = [5 1 3 8 9 7 2 7]
distance = 2

one_step[1, 4](keys, distance)

keys = [3 1 5 8 2 7 9 7]
```

The grader also checks:

- Global loads by the busiest thread: at most 6. Each thread looks at one pair.

Grade it: simt check compare_exchange
Stuck?    simt hint compare_exchange
"""

from simt import cuda


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return 0  # Your code here.


@cuda.jit
def one_step(keys, distance):
    pass  # Your code here.
