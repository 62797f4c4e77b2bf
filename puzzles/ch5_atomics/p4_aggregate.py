"""5.4 Warp aggregation

In the last puzzle every kept value queued at one counter. A warp can send one lane to the queue for all of them:

1. A ballot tells every lane which lanes want a ticket.
2. One lane adds their *number* to the counter. What it gets back is the start of a run of tickets.
3. A shuffle tells the others that start, and each adds its **rank**: how many lanes below it voted yes.

This is **warp aggregation**: up to 32 atomics become one. You met the parts in chapter 4: `cuda.ballot_sync`,
`cuda.popc`, `cuda.lanemask_lt` and `cuda.shfl_sync`.

```text
value     3  -1   4   0  -5   9   2  -6
vote      1   0   1   0   0   1   1   0      lane 0 adds 4 to count, which held 20
rank      0       1           2   3
place    20      21          22  23
```

**Your task.**
The same filter, with at most one atomic for each warp. Blocks are whole warps, but `a` may end in the middle of
one, or before it. A lane without a cell has nothing to keep, yet must still make every call whose mask names it.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    kept = a[a > 0]
    out = np.ma.masked_all_like(a)  # A cell that is never set may hold anything.
    out[: kept.size] = kept  # In any order.
    return out, kept.size
```

For example:

```text
count starts as 0 in every cell
a = [ 3 -1  4  0 -5  9  2 -6]

collect_by_warps[1, 32](out, count, a)

out = [3 4 9 2 _ _ _ _]
count = [4]
(A cell shown as _ may hold anything.)
```

The grader also checks:

- Global atomics: at most 1 in the example. One for each warp.
- Calls whose mask names a lane that has left: none. A lane without a cell stays, and votes no.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Global loads by the busiest thread: at most 6 in the example. Share the cells of `a` evenly among the threads.

If you know what later lessons teach:

- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.

Grade it: simt check aggregate
Stuck?    simt hint aggregate
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def collect_by_warps(out, count, a):
    pass  # Your code here.
