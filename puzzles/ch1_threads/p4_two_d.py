"""1.4 Two dimensions

An array can have rows and columns, and then `a.shape` is the pair `(rows, columns)`. To match it, a block can be a
rectangle of threads. `mirror[1, (4, 3)]` makes one that is 4 wide and 3 high, in which `cuda.threadIdx.x` runs from
0 to 3 and `cuda.threadIdx.y` from 0 to 2.

Mind the order. A block's shape is `(x, y)`: width first. An array's index is `[row, column]`: height first. So **x
is the column**, and a thread's cell is `[y, x]`. Threads with neighbouring x then use cells that lie side by side
in memory, which makes a GPU much faster, as chapter 3 shows.

A rectangle can overhang its array on two sides, so each **axis**, or direction, needs a guard of its own.

```text
threadIdx     x=0      x=1      x=2      x=3
           +--------+--------+--------+
     y=0   | [0, 0] | [0, 1] | [0, 2] |   .
           +--------+--------+--------+
     y=1   | [1, 0] | [1, 1] | [1, 2] |   .        a (4, 3) block over
           +--------+--------+--------+            an array of shape (2, 3)
     y=2       .        .        .        .
```

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `mirror[1, (4, 3)]` | `mirror<<<1, dim3(4, 3)>>>` |
| `a[row, column]` | `a[row * columns + column]` |

**Your task.**
Mirror `image` from left to right into `out`. The block is at least as wide and as high as the image.

The result, as NumPy would work it out on a CPU:

```python
def spec(image):
    return image[:, ::-1]
```

For example:

```text
image = [[1 2 3]
         [4 5 6]]

mirror[1, (4, 3)](out, image)

out = [[3 2 1]
       [6 5 4]]
```

The grader also checks:

- Array writes by the busiest thread: at most 3. Share the work: give each cell a thread of its own.
- No two threads may write the same cell, even with the same value.

Grade it: simt check two_d
Stuck?    simt hint two_d
"""

from simt import cuda


@cuda.jit
def mirror(out, image):
    pass  # Your code here.
