"""1.1 Map

`@cuda.jit` above a function makes it a kernel, which many threads run at once. If it is called `square`, then
`square[1, 4](out, a)` **launches** it: that starts 1 group of 4 threads, all running the same code with the same
arguments. Such a group is called a **block**. The grader does the launching for you.

Only one thing tells them apart. `cuda.threadIdx.x` is 0 in the first thread, 1 in the second, and so on. Use it
where a loop would use its counter, and the loop is gone.

A kernel returns nothing. It leaves its result in an array that the caller passes in, here `out`.

```text
a              3     0    -2     5
               |     |     |     |
threadIdx.x    0     1     2     3      four threads, one line of code
               v     v     v     v
out            9     0     4    25
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `@cuda.jit` | `__global__ void` |
| `square[1, 4](out, a)` | `square<<<1, 4>>>(out, a)` |
| `cuda.threadIdx.x` | `threadIdx.x` |

**Your task.**
Square each cell of `a`, and store it in the same cell of `out`. There is one thread for each cell.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a * a
```

For example:

```text
a = [ 3  0 -2  5]

square[1, 4](out, a)

out = [ 9  0  4 25]
```

The grader also checks:

- Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.

Grade it: simt check map
Stuck?    simt hint map
"""

from simt import cuda


@cuda.jit
def square(out, a):
    pass  # Your code here.
