"""4.6 Ballots

`cuda.ballot_sync(ALL_LANES, condition)` is a **vote**. Every lane gets the same 32-bit number, in which bit k is
set if the condition holds in lane k. `cuda.popc(bits)` counts the set bits, so it counts the lanes that said yes.

`cuda.lanemask_lt()` has the bits of the lanes below yours. `x & y` keeps the bits that are set in both. Keep only
those bits of the ballot, and the count is how many lanes *before you* said yes. That numbers them 0, 1, 2, ... with
no gaps: a scan of yes and no, in one vote.

```text
lane                      0   1   2   3   4   5   6   7
value                     3  -1   4   0  -5   9   2  -6
bit of the ballot         1   0   1   0   0   1   1   0      4 are set
lanes below lane 5        1   1   1   1   1   0   0   0
both                      1   0   1   0   0   0   0   0      2 are set, so 9 goes to place 2
packed                    3   4   9   2
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.ballot_sync(mask, condition)` | `__ballot_sync(mask, condition)` |
| `cuda.popc(bits)` | `__popc(bits)` |
| `cuda.lanemask_lt()` | `(1u << lane) - 1` |

**Your task.**
Warp `w` packs those of its values that are greater than 0 at the front of row `out[w]`, in their order, and stores
how many there are in `counts[w]`. The rest of the row does not matter.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    warps = a.reshape(-1, 32)
    out = np.ma.masked_all_like(warps)  # A cell that is never set may hold anything.
    for w, values in enumerate(warps):
        kept = values[values > 0]
        out[w, : kept.size] = kept
    return out, (warps > 0).sum(axis=1)
```

For example:

```text
a = [-1 -3  0 -3  1  5 -2  2  1 -1  1  4  5  3  5 -1
     -2 -1  4  0  2 -2  2  0 -1 -1  4 -1 -2  3  5  1]

pack_positives[1, 32](out, counts, a)

out = [[1 5 2 1 1 4 5 3 5 4 2 2 4 3 5 1 _ _ _ _ _ _ _ _ _ _ _ _ _ _ _ _]]
counts = [16]
(A cell shown as _ may hold anything.)
```

The grader also checks:

- Global loads by the busiest thread: at most 1. Read your own cell once, into a variable. Ask the warp for the
  rest.
- Shared stores: none. Pass values from lane to lane, with no shared memory.
- Shuffles by the busiest thread: at most 1. One vote does the work of a whole scan.

If you know what later lessons teach:

- Atomics: none. Solve this one without atomics.
- Votes and matches by the busiest thread: at most 6. Pass a value whole, not a bit at a time.

Grade it: simt check ballot
Stuck?    simt hint ballot
"""

from simt import cuda

ALL_LANES = 0xFFFFFFFF


@cuda.jit
def pack_positives(out, counts, a):
    i = cuda.grid(1)
    warp, value = i // 32, a[i]
    # Your code here.
