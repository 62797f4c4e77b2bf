"""1.2 Zip

A kernel can take any number of arrays and plain numbers, and they are passed differently.

- A **number** is copied. Each thread has its own, as it has its own local variables.
- An **array** is not copied for each thread. All threads see the same one.

So a thread may read a cell and write it back, as long as no other thread uses that cell. If two threads use one
cell and either of them writes, the result depends on which came first. That is a **race**, and the simulator
reports it even on a run where the result happens to be right.

```text
x              1     2     3     4      scale = 2
y             10    20    30    40
               |     |     |     |
threadIdx.x    0     1     2     3      each reads its own column ...
               v     v     v     v
y             12    24    36    48      ... and writes only there
```

**Your task.**
Add `scale` times `x` to `y`, in place, and leave `x` as it was. There is one thread for each cell. Linear algebra
libraries call this *axpy*.

The result, as NumPy would work it out on a CPU:

```python
def spec(y, x, scale):
    return scale * x + y
```

For example:

```text
y = [10 20 30 40]
x = [1 2 3 4]
scale = 2.0

scale_and_add[1, 4](y, x, scale)

y = [12 24 36 48]
```

The grader also checks:

- Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.

Grade it: simt check zip
Stuck?    simt hint zip
"""

from simt import cuda


@cuda.jit
def scale_and_add(y, x, scale):
    pass  # Your code here.
