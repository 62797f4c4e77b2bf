"""The first sync ends the reading, so no cell changes while a neighbour still needs its old value. The second ends the
writing, so the next round reads only new values. In between, the new ring exists only in the threads' registers.

The guard goes round the store and not round the syncs, which every thread of the grid must reach. A spare thread reads
two cells that exist, thanks to the %, and throws the result away.
"""

from simt import cuda


@cuda.jit
def evolve(ring, rounds):
    grid = cuda.cg.this_grid()
    i, size = cuda.grid(1), ring.size
    for _ in range(rounds):
        new = ring[(i + size - 1) % size] ^ ring[(i + 1) % size]
        grid.sync()
        if i < size:
            ring[i] = new
        grid.sync()
