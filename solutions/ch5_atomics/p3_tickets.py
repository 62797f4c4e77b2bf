"""The atomics on count[0] happen one after another, so they return 0, 1, 2 and so on, each once.

Every kept value therefore has a cell of out to itself, and a plain store is enough to fill it.
"""

from simt import cuda


@cuda.jit
def collect_positives(out, count, a):
    i = cuda.grid(1)
    if i < a.size and a[i] > 0:
        place = cuda.atomic.add(count, 0, 1)
        out[place] = a[i]
