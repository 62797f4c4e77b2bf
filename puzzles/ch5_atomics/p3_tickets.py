"""5.3 Tickets

An atomic returns what the cell held **just before** its own change. So `cuda.atomic.add(count, 0, 1)` is a ticket
machine: however many threads pull at once, each gets a different number, and no number is skipped.

A ticket can be a place in an output whose length nobody knows beforehand. The price is the order. Which thread gets
which ticket may change from one run to the next.

```text
a         3  -1   4   0  -5   9
ticket    1       2           0        count: 0 -> 1 -> 2 -> 3
out       9   3   4                    or any other order
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `old = cuda.atomic.add(array, i, 1)` | `int old = atomicAdd(&array[i], 1);` |

**Your task.**
Pack the values of `a` that are greater than 0 at the front of `out`, in any order. `count[0]` starts as 0 and must
end as their number. There is a thread for each cell of `a`, and there may be some to spare.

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
a = [ 3 -1  4  0 -5  9]

collect_positives[2, 4](out, count, a)

out = [3 4 9 _ _ _]
count = [3]
(A cell shown as _ may hold anything.)
```

The grader also checks:

- Global loads by the busiest thread: at most 6 in the example. Share the cells of `a` evenly among the threads.

If you know what later lessons teach:

- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.

Grade it: simt check tickets
Stuck?    simt hint tickets
"""

from simt import cuda


@cuda.jit
def collect_positives(out, count, a):
    pass  # Your code here.
