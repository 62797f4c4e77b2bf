"""A swap succeeds only if the cell holds the very value that the product was made from, so it acts as if the read, the
multiplication and the write were one step.

After the first round, a thread fails only because another has succeeded. So the threads as a whole always get on.
"""

from simt import cuda

PRIME = 1009


@cuda.jit(device=True)
def atomic_multiply(array, i, factor):
    expected = array[i]  # Only a guess: the swap checks it.
    while True:
        found = cuda.atomic.cas(array, i, expected, expected * factor % PRIME)
        if found == expected:
            return
        expected = found


@cuda.jit
def multiply_groups(products, groups, a):
    i = cuda.grid(1)
    if i < a.size:
        atomic_multiply(products, groups[i], a[i])
