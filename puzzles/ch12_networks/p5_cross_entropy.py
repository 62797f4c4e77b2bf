"""12.5 Cross entropy

A classifier gives each class a score, and softmax turns a row of scores into probabilities. The **label** is the
class that was right. The **cross entropy** loss is `-log` of the probability that the label got. Its gradient is
simple: the probabilities themselves, less 1 at the label.

One kernel can give both, and never store the probabilities. That matters when a row has a score for every word of a
language.

Do not take the logarithm of the probability, though. For a bad guess the probability rounds to 0, and the loss
comes out infinite. Take it by algebra: `-log(exp(score - peak) / total)` is `log(total) + (peak - score)`. Keep the
brackets: added to a huge peak, the small logarithm would be rounded away.

```text
scores           1     3     2     4      the label is 1
probability   0.03  0.24  0.09  0.64      loss = -log(0.24)
gradient      0.03 -0.76  0.09  0.64
```

**Your task.**
For each row of `scores`, store its loss in `losses` and its gradient in `gradient`. There is a warp for every row,
and there may be some to spare. Let the lane that stores the label's cell be the one to subtract the 1. A row whose
label is `IGNORED`, which is -1, is padding: store 0 for its loss, and in all its gradient. `summarise` is given,
from the last puzzle: `peak, total = summarise(scores[row])`.

The result, as NumPy would work it out on a CPU:

```python
def spec(scores, labels):
    losses, gradient = np.zeros(len(labels)), np.zeros(scores.shape)
    for row, label in enumerate(labels):
        if label != IGNORED:
            shifted = scores[row] - scores[row].max()
            total = np.exp(shifted).sum()
            losses[row] = np.log(total) - shifted[label]
            gradient[row] = np.exp(shifted) / total
            gradient[row, label] -= 1
    return losses, gradient
```

For example:

```text
scores = [[1 3 2 4]
          [5 9 2 6]]
labels = [ 1 -1]

loss_and_gradient[1, 64](losses, gradient, scores, labels)

losses = [1.44019       0]
gradient = [[0.0320586 -0.763117 0.0871443  0.643914]
            [        0         0         0         0]]
```

The grader also checks:

- Global loads by the busiest thread: at most 8 in the example. The lanes share two passes over the row.
- Atomics: none. Solve this one without atomics.

Grade it: simt check cross_entropy
Stuck?    simt hint cross_entropy
"""

import math

import numpy as np

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit(device=True)
def combine(peak, total, other_peak, other_total):
    """Returns the peak and total of two parts of a row together. Either peak, or both, may be -inf."""
    higher = max(peak, other_peak)
    if higher == -np.inf:
        return higher, np.float32(0)
    return higher, total * math.exp(peak - higher) + other_total * math.exp(other_peak - higher)


@cuda.jit(device=True)
def summarise(cells):
    """Returns to every lane the peak of `cells`, and the total of exp(cell - peak). All 32 lanes must call it."""
    peak, total = np.float32(-np.inf), np.float32(0)
    for i in range(cuda.laneid, cells.size, 32):
        peak, total = combine(peak, total, cells[i], np.float32(1))
    for distance in (16, 8, 4, 2, 1):
        other_peak = cuda.shfl_xor_sync(ALL_LANES, peak, distance)
        other_total = cuda.shfl_xor_sync(ALL_LANES, total, distance)
        peak, total = combine(peak, total, other_peak, other_total)
    return peak, total


IGNORED = -1


@cuda.jit
def loss_and_gradient(losses, gradient, scores, labels):
    pass  # Your code here.
