"""8.1 Right for short lists

This kernel ranks scores against a list of rivals, which it passes through shared memory. Its tests, with a few
dozen rivals, never failed. With thousands, a few ranks are wrong, and not the same ones each time.

A result that changes from run to run points to a race. A failure that needs a large input points to code that a
small one never reaches, or reaches only once.

(The chapter's notebook has a picture here.)

**Your task.**
`out[i]` must be the number of rivals greater than `scores[i]`. There is a thread for each score, in blocks of up to
`MAX_THREADS`. Mend the kernel.

The result, as NumPy would work it out on a CPU:

```python
def spec(scores, rivals):
    return (rivals > scores[:, None]).sum(axis=1)
```

For example:

```text
scores = [5 9 1]
rivals = [7 5 2 8]

count_better[1, 4](out, scores, rivals)

out = [2 0 4]
```

The grader also checks:

- Global loads by the busiest thread: at most 4 in the example. That is twice what a thread needs for its score and
  one rival a stage: keep the tile.
- Bytes of shared memory: at most 1,536. There can be any number of rivals, so a larger tile is no cure.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check reused_tile
Stuck?    simt hint reused_tile
"""

import numpy as np

from simt import cuda

MAX_THREADS = 128


@cuda.jit
def count_better(out, scores, rivals):
    tile = cuda.shared.array(MAX_THREADS, np.float32)
    t, i, width = cuda.threadIdx.x, cuda.grid(1), cuda.blockDim.x
    mine = scores[i] if i < scores.size else np.float32(0)
    better = 0
    for start in range(0, rivals.size, width):
        if start + t < rivals.size:
            tile[t] = rivals[start + t]
        cuda.syncthreads()
        for k in range(min(width, rivals.size - start)):
            better += tile[k] > mine
    if i < out.size:
        out[i] = better
