"""Of all the threads that reach an unseen vertex, exactly one finds UNSEEN there, since the compare-and-swap tests and
marks in one step. Only that one takes a ticket, so the vertex joins the next frontier once.

A vertex that already has a level keeps it. Nobody reads `found` until the next launch, so it needs no fence.
"""

from simt import cuda

UNSEEN = -1


@cuda.jit
def expand(levels, found, count, frontier, starts, neighbours, level):
    i = cuda.grid(1)
    if i < frontier.size:
        vertex = frontier[i]
        for edge in range(starts[vertex], starts[vertex + 1]):
            other = neighbours[edge]
            if cuda.atomic.cas(levels, other, UNSEEN, level) == UNSEEN:
                found[cuda.atomic.add(count, 0, 1)] = other
