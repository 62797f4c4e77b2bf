"""Pair p is number p % distance of group p // distance, and groups start 2 * distance apart. That reaches every cell of
every left half once, and adding distance reaches every cell of every right half once. So no two threads meet.

Libraries write the same number as 2 * pair - (pair & (distance - 1)), which needs no division.
"""

from simt import cuda


@cuda.jit(device=True)
def left_of(pair, distance):
    """The left cell of the pair-th two cells that lie `distance` apart."""
    return pair // distance * 2 * distance + pair % distance


@cuda.jit
def one_step(keys, distance):
    pair = cuda.grid(1)
    if pair < keys.size // 2:
        left = left_of(pair, distance)
        right = left + distance
        if keys[right] < keys[left]:
            keys[left], keys[right] = keys[right], keys[left]
