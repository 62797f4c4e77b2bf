"""If the first k results take i keys from `a`, they take k - i from `b`. That i is too small exactly when a[i] would
come before the last key taken from `b`. As i grows, a[i] rises and that key falls, so a binary search finds the turn.

The search and the merge break ties in the same way, so each thread ends just where the next begins. The search's bounds
keep both indices inside their arrays.
"""

from simt import cuda

EACH = 8


@cuda.jit(device=True)
def taken_from_a(a, b, k):
    """Returns how many of the first `k` keys of the merged result come from `a`."""
    low, high = max(0, k - b.size), min(k, a.size)
    while low < high:
        i = (low + high) // 2
        if a[i] <= b[k - i - 1]:
            low = i + 1
        else:
            high = i
    return low


@cuda.jit
def merge(out, origins, a, b):
    first = min(cuda.grid(1) * EACH, out.size)
    i = taken_from_a(a, b, first)
    j = first - i
    for k in range(first, min(first + EACH, out.size)):
        if j >= b.size or (i < a.size and a[i] <= b[j]):
            out[k], origins[k] = a[i], i
            i += 1
        else:
            out[k], origins[k] = b[j], a.size + j
            j += 1
