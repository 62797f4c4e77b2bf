r"""10.3 A breadth-first frontier

A **graph** is points, called **vertices**, joined by **edges**. It is stored like a sparse matrix: the edges of
vertex `v` lead to `neighbours[starts[v] : starts[v + 1]]`. A breadth-first search gives each vertex its **level**,
the number of edges on the shortest way to it from the starting vertex. The vertices of the latest level are the
**frontier**. Their unseen neighbours make the next one, and each level is one launch.

Two vertices of the frontier may share a neighbour. If both threads look, see that it is unseen, and then add it, it
is in the next frontier twice, and its own neighbours are then visited twice. So a thread must **claim** it.
`cuda.atomic.cas`, from puzzle 5.5, looks and marks in one step, and tells exactly one thread that it was first. A
ticket, as in puzzle 5.3, then gives the vertex a place in the next frontier.

Much real code looks first with a plain read, to save the swap. That read races with the other threads' swaps, and
CUDA promises nothing about a race. In puzzle 5.5 it passed, because the swap checked whatever it gave. Nothing
checks a read that makes you skip the swap, so here go by what the swap returns.

```text
frontier        2       1
               / \     / \
neighbours    4   3   3   0        3 is reached twice, and 0 has a level already
found         3 and 4, once each
```

**Your task.**
Write one level, with a thread for each vertex of `frontier`, and perhaps some to spare. Give `level` to each of
their neighbours whose cell of `levels` is `UNSEEN`. List those vertices at the start of `found`, once each and in
any order. `count[0]` starts as 0 and must end as their number. Other levels must not change.

The result, as NumPy would work it out on a CPU:

```python
def spec(levels, frontier, starts, neighbours, level):
    reached = np.concatenate([neighbours[starts[v] : starts[v + 1]] for v in frontier])
    new = np.unique(reached[levels[reached] == UNSEEN])
    levels[new] = level
    found = np.ma.masked_all(levels.size, np.int32)
    found[: new.size] = new  # In any order.
    return levels, found, np.array(new.size)
```

For example:

```text
levels = [ 0  1  1 -1 -1 -1]
count starts as 0 in every cell
frontier = [2 1]
starts = [0 2 4 6 7 7 7]
neighbours = [1 2 3 0 4 3 5]
level = 2

expand[1, 4](levels, found, count, frontier, starts, neighbours, level)

levels = [ 0  1  1  2  2 -1]
found = [3 4 _ _ _ _]
count = [2]
(A cell shown as _ may hold anything.)
```

The grader also checks:

- Global loads by the busiest thread: at most 22 in the example. A thread follows only the edges of its own vertex.

Grade it: simt check frontier
Stuck?    simt hint frontier
"""

from simt import cuda

UNSEEN = -1


@cuda.jit
def expand(levels, found, count, frontier, starts, neighbours, level):
    pass  # Your code here.
