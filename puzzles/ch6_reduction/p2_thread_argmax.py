"""6.2 A thread for each row

For rows of a few cells, the best team is one thread with a loop. The only question is what `best` starts as.

A start of `(0, 0)` beats every negative number. The lowest finite float, with index -1, looks safe, and a real
library used it. But scores that have been ruled out are often `-inf`, and for a row of those it returned a value
that was not in the row, at an index that does not exist.

The start must **lose to every real candidate**. Nothing is lower than `-inf`, and the tie-break does the rest if
the index is higher than any real one. That pair is given as `NOBODY`. Starting from the row's first cell works here
too, but in the next puzzles some threads will have no cell at all.

```text
the row           -inf        -inf        -inf
best   NOBODY -> (-inf, 0) -> (-inf, 0) -> (-inf, 0)
```

**Your task.**
Store the largest value of each row of `a` in `values[row]`, and its column in `indices[row]`. One thread takes a
whole row. There may be fewer threads than rows, or more.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.max(axis=1), a.argmax(axis=1)  # On a tie, argmax gives the first.
```

For example:

```text
a = [[   1    7    7]
     [  -4   -2   -3]
     [-inf -inf -inf]]

argmax_by_threads[1, 2](values, indices, a)

values = [   7   -2 -inf]
indices = [1 1 0]
```

The grader also checks:

- Global loads by the busiest thread: at most 16 in the example. Deal the rows out evenly among the threads.
- No two threads may write the same cell, even with the same value.

Grade it: simt check thread_argmax
Stuck?    simt hint thread_argmax
"""

import numpy as np

from simt import cuda

NOBODY = (np.float32(-np.inf), 2**31 - 1)  # Loses to every real candidate.


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    if rival > value or (rival == value and rival_index < index):
        return theirs
    return ours


@cuda.jit
def argmax_by_threads(values, indices, a):
    pass  # Your code here.
