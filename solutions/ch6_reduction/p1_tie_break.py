"""The rule ranks all candidates in one line: by value, and among equal values by index.

The best of any set is then the one that stands first in that line, whichever pairs are compared and in whatever order.
Every kernel in this chapter rests on that.
"""

from simt import cuda


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    value, index = ours
    rival, rival_index = theirs
    if rival > value or (rival == value and rival_index < index):
        return theirs
    return ours


@cuda.jit
def duel(values, indices, a, a_index, b, b_index):
    i = cuda.grid(1)
    if i < a.size:
        values[i], indices[i] = better((a[i], a_index[i]), (b[i], b_index[i]))
