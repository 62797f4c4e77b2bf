"""6.1 The tie-break

To find *where* the maximum is, carry a **candidate**, the pair `(value, index)`, and keep the better of two.

When the maximum occurs twice, NumPy reports the first. A loop from left to right gets that for free, by keeping
what it has on a tie. A parallel reduction meets its candidates in another order, so "keep what I have" would give
an answer that depends on the number of threads. The rule itself must settle ties: **the lower index wins**. Then
the candidates can meet in any order, and the same one wins.

Tuples work in a kernel: you can build one, return it, and unpack it with `value, index = ours`.

```text
index        0   1   2   3
value        5   9   9   2
fold by 2   (9, 2)  (9, 1)         the left one now has the higher index
fold by 1   (9, 1)                 right only if the indices are compared
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `@cuda.jit(device=True)` | `__device__` |

**Your task.**
Write `better`, which returns one of its two candidates: the one with the larger value, or with the lower index if
the values are equal. No value is NaN, *not a number*, until puzzle 6.7. The kernel is given.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, a_index, b, b_index):
    b_wins = (b > a) | ((b == a) & (b_index < a_index))
    return np.where(b_wins, b, a), np.where(b_wins, b_index, a_index)
```

For example:

```text
a = [5 9 9 9]
a_index = [0 1 2 3]
b = [9 2 9 9]
b_index = [4 0 1 7]

duel[1, 4](values, indices, a, a_index, b, b_index)

values = [9 9 9 9]
indices = [4 1 1 3]
```

Grade it: simt check tie_break
Stuck?    simt hint tie_break
"""

from simt import cuda


@cuda.jit(device=True)
def better(ours, theirs):
    """The (value, index) with the larger value or, on a tie, with the lower index."""
    return ours  # Your code here.


@cuda.jit
def duel(values, indices, a, a_index, b, b_index):
    i = cuda.grid(1)
    if i < a.size:
        values[i], indices[i] = better((a[i], a_index[i]), (b[i], b_index[i]))
