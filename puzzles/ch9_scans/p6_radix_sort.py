"""9.6 Radix sort

Sort integers by their lowest digit, then by the next, and so on. If each pass is **stable**, so that keys with the
same digit keep their order, the last pass leaves them sorted. Our digits have two bits: `(key >> shift) & 3`.

A pass is four compactions at once, one for each digit. Each tile counts its keys of each digit. One scan of all the
counts, digit by digit, says where each tile's keys of each digit begin. A key goes there, plus its **rank**: the
number of keys before it in its tile that have the same digit.

`scan_block` may be called only once, since a second call would overwrite cells that are still being read. But four
counts need only one scan. An int32 has room for four counters of 8 bits, and a tile has at most 64 keys. A thread
offers `1 << (8 * digit)`, and counter `d` of any such `total` is `(total >> (8 * d)) & 255`.

```text
keys      6 1 14 3 | 9 2 4 13         counts   digit 0: 0 1   offsets  0 0
digit     2 1  2 3 | 1 2 0  1                  digit 1: 1 2            1 2
rank      0 0  1 0 | 0 0 0  1                  digit 2: 2 1            4 6
moved     4 1  9 13  6 14 2 3                  digit 3: 1 0            7 8
```

**Your task.**
Write the two kernels of a pass. Keys are not negative. A block has 4 threads or more, and the last tile may be
short.

- `count_digits` stores in `counts[d, cuda.blockIdx.x]` how many of the tile's keys have the digit `d`, even if
  none. `counts` does not start as 0.
- `place_by_digit` stores each key in `moved`. The tile's first with digit `d` goes at
  `offsets[d, cuda.blockIdx.x]`, and the others follow in their order.

The result, as NumPy would work it out on a CPU:

```python
def spec(keys):
    return np.sort(keys)
```

The grader launches your kernels like this:

```python
def radix_sort(kernels, keys, spare, bits, tile):
    blocks = (keys.size + tile - 1) // tile
    for shift in range(0, bits, 2):
        counts = np.full((4, blocks), -1, np.int32)
        kernels.count_digits[blocks, tile](counts, keys, shift)
        # One scan of all four rows, end to end.
        offsets = counts.cumsum(dtype=np.int32).reshape(counts.shape) - counts
        kernels.place_by_digit[blocks, tile](spare, offsets, keys, shift)
        keys, spare = spare, keys  # After an even number of passes, they are back.
```

For example:

```text
keys = [ 6  1 14  3  9  2  4 13]
spare (yours to use) = [-1 -1 -1 -1 -1 -1 -1 -1]
bits = 4
tile = 4

radix_sort(kernels, keys, spare, bits, tile)

keys = [ 1  2  3  4  6  9 13 14]
```

The grader also checks:

- Global loads by the busiest thread: at most 8. A thread reads only a few cells. The scan tells it about all the
  others.
- Shared loads by the busiest thread: at most 26 in the example. Scan in steps that double. No thread goes through
  its block's values one by one.
- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.
- Every thread must come to every barrier, so none may `return` before one.

Grade it: simt check radix_sort
Stuck?    simt hint radix_sort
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


@cuda.jit
def count_digits(counts, keys, shift):
    pass  # Your code here.


@cuda.jit
def place_by_digit(moved, offsets, keys, shift):
    pass  # Your code here.
