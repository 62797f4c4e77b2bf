"""A slot changes only once, from EMPTY to a key. Threads with the same key try the same slots in the same order, so
they all stop at the same one: the first that did not go to another key. One of them put the key there, and the
compare-and-swap tells the rest that it is there already.

The table has a slot for every different key, so each search ends.
"""

from simt import cuda

EMPTY = -1


@cuda.jit(device=True)
def home_of(key, slots):
    """Returns the first slot to try."""
    return key % slots


@cuda.jit
def count_keys(table, counts, keys):
    i = cuda.grid(1)
    if i < keys.size:
        key = keys[i]
        place = home_of(key, table.size)
        while True:
            found = cuda.atomic.cas(table, place, EMPTY, key)
            owner = key if found == EMPTY else found
            if owner == key:
                break
            place = (place + 1) % table.size
        cuda.atomic.add(counts, place, 1)
