"""8.3 Right for one row

The rows here have only 16 cells, so a whole warp for each would leave half its lanes idle. This kernel gives a row
to each *half* of a warp, and adds it up with a butterfly of shuffles. The arithmetic is sound: `lane ^ 8`,
`lane ^ 4` and so on never leave a lane's own half.

A shuffle's mask is a promise about which lanes will be there. A GPU does not check the promise, and if it is broken
the result is undefined. That can include being right, until another compiler or card.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.shfl_xor_sync(mask, x, distance)` | `__shfl_xor_sync(mask, x, distance)` |

**Your task.**
`out[row]` must be the sum of that row of `a`, which has `GROUP` columns. There is a thread for each cell, in blocks
of whole warps, and the number of rows may be odd. Mend the kernel.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.sum(axis=1)
```

For example:

```text
a = [[ 0  1  2  3  4  5  6  7  8  9 10 11 12 13 14 15]]

short_row_sums[1, 32](out, a)

out = [120]
```

The grader also checks:

- Global loads by the busiest thread: at most 1. Each thread fetches its own cell.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Atomics: none. Solve this one without atomics.

Grade it: simt check bad_mask
Stuck?    simt hint bad_mask
"""

from simt import cuda

GROUP = 16


@cuda.jit
def short_row_sums(out, a):
    row, column = cuda.grid(1) // GROUP, cuda.grid(1) % GROUP
    if row < a.shape[0]:
        mask = (1 << GROUP) - 1  # The 16 lanes that share a row.
        total = a[row, column]
        for distance in (8, 4, 2, 1):
            total += cuda.shfl_xor_sync(mask, total, distance)
        if column == 0:
            out[row] = total
