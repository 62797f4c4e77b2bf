"""5.5 Compare and swap

There is no atomic multiply, but you can build one, or any other, from **compare-and-swap**:

`found = cuda.atomic.cas(array, i, expected, new)`

In one step, it stores `new` *only if* the cell holds `expected`, and either way returns what the cell held. So
guess what the cell holds, work out the new value, and try. If `found == expected`, you are done. If not, nothing
was stored, and `found` is your next guess. Go on until it works: a loop that gives up fails, however many tries it
allows.

Any first guess will do, since a wrong one costs only a round. Even a plain read of the cell is safe here, though it
may be out of date at once, because the swap checks it. A read that you act on with no swap is still a race.

```text
cell    thread A, times 3           thread B, times 5
  1     cas(1 -> 3) finds 1: done
  3                                 cas(1 -> 5)  finds 3: try again
  3                                 cas(3 -> 15) finds 3: done
 15
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `cuda.atomic.cas(array, i, expected, new)` | `atomicCAS(&array[i], expected, new)` |

**Your task.**
Write `atomic_multiply`, which replaces `array[i]` by `array[i] * factor % PRIME` even while other threads do the
same. `PRIME` is 1009. The kernel is given, and the products start as 1.

The result, as NumPy would work it out on a CPU:

```python
def spec(products, groups, a):
    for group, factor in zip(groups, a, strict=True):
        products[group] = products[group] * factor % PRIME
    return products
```

For example:

```text
products starts as 1 in every cell
groups = [0 1 0 0]
a = [  3   7   5 100]

multiply_groups[1, 4](products, groups, a)

products = [491   7]
```

The grader also checks:

- Global loads by the busiest thread: at most 16 in the example. Each thread multiplies in only its own factor, as
  in the given kernel.
- Loops that give up retrying an atomic: none. Try until it works. Whatever number of tries you allow, a larger grid
  can make a thread lose more often.

If you know what later lessons teach:

- Grid syncs: none. Blocks must not wait for each other, since a large grid does not all run at once.

Grade it: simt check compare_and_swap
Stuck?    simt hint compare_and_swap
"""

from simt import cuda

PRIME = 1009


@cuda.jit(device=True)
def atomic_multiply(array, i, factor):
    pass  # Your code here.


@cuda.jit
def multiply_groups(products, groups, a):
    i = cuda.grid(1)
    if i < a.size:
        atomic_multiply(products, groups[i], a[i])
