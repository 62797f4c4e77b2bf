"""4.8 Match

A ballot splits a warp in two. `cuda.match_any_sync(ALL_LANES, value)` splits it into as many groups as there are
different values: each lane gets a mask of its **peers**, the lanes that hold the same value as it does, itself
included.

All that you did with a ballot works on this mask. It can be counted, and its lowest lane can act for the group as
its **leader**. Histograms and hash tables use this to make one update for each key, not one for each lane.

```text
lane                 0   1   2   3   4   5   6   7
value                7   2   7   7   5   2   7   9
peers of a 7         1   0   1   1   0   0   1   0
peers of a 2         0   1   0   0   0   1   0   0
out                  4   2   0   0   1   0   0   1
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.match_any_sync(mask, value)` | `__match_any_sync(mask, value)` |

**Your task.**
If no lower lane of the warp holds the same value as `a[i]`, store in `out[i]` how many lanes of the warp hold it.
Otherwise store 0.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    out = np.zeros_like(a)
    for start in range(0, a.size, 32):
        warp = a[start : start + 32]
        _, first, count = np.unique(warp, return_index=True, return_counts=True)
        out[start + first] = count
    return out
```

For example:

```text
a = [3 1 4 1 5 9 2 6 5 3 5 8 9 7 9 3 2 3 8 4 6 2 6 4 3 3 8 3 2 7 9 5]

count_peers[1, 32](out, a)

out = [7 2 3 0 4 4 4 3 0 0 0 3 0 2 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0 0]
```

The grader also checks:

- Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
  rest.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.
- Shuffles and votes by the busiest thread: at most 2. One match compares a lane with all the others.

If you know what later lessons teach:

- Atomics: none. Solve this one without atomics.

Grade it: simt check match
Stuck?    simt hint match
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def count_peers(out, a):
    i = cuda.grid(1)
    value = a[i]
    # Your code here.
