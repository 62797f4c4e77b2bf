"""1.3 Guards

A GPU runs threads 32 at a time, so launches use round numbers of threads. Data is seldom round. The threads left
over run your code all the same, with an index past the end of the array.

A GPU does not check indices. Such a thread reads or overwrites whatever lies next in memory, and often nothing
seems wrong until much later. The simulator stops and names the thread.

The cure is a **guard**: an `if` that lets only the threads with a cell go on. It must make *every* index in the
body safe, the reads as well as the write.

```text
a              1   4   9   7   7
               | / | / | / | /
threadIdx.x    0   1   2   3   4   5   6   7
               v   v   v   v   x   x   x   x      x: nothing to do
out            3   5  -2   0
```

**Your task.**
Store in `out[i]` how much larger `a[i + 1]` is than `a[i]`. `out` is one cell shorter than `a`, and there is a
thread for each of its cells. There may be more threads than either array has cells.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a[1:] - a[:-1]
```

For example:

```text
a = [1 4 9 7 7]

differences[1, 8](out, a)

out = [ 3  5 -2  0]
```

The grader also checks:

- Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.
- No two threads may write the same cell, even with the same value.

Grade it: simt check guard
Stuck?    simt hint guard
"""

from simt import cuda


@cuda.jit
def differences(out, a):
    pass  # Your code here.
