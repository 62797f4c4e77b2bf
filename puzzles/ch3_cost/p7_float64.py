"""3.7 Accidental float64

A float32 takes 4 bytes, and a float64, the more exact kind that Python uses, takes 8. A GPU has fewer units for
float64 than for float32, and on a card made for games far fewer. A kernel whose arrays are all float32 can still do
nearly all its arithmetic in float64, since an operation takes the wider type of its two sides. With `x` a float32:

| This | Is | Because |
|---|---|---|
| `x * 0.1` | float64 | A Python float is a float64, also when it is passed as an argument |
| `x * n`, `x / a.size` | float64 | These integers are int64, and no float32 can hold every int64 |
| `total = 0.0` or `0`, then `total += x` | float64 | The sum takes the type of the wider side |
| `x**2.5`, `math.exp(x * 0.1)` | float64 | A power or a math function takes the type of its arguments |
| `x**2` | float32 | An integer power is the exception: it keeps the type of `x` |
| `x * np.float32(0.1)` | float32 | Both sides are |

Powers and math functions lose the most. Each is a routine of many operations, and in float64 it needs more of them,
as well as slower ones.

Storing the result in a float32 array hides the evidence. The compiler undoes the widening only where that cannot
change the result: one operation, stored at once, with a number that float32 holds exactly. So `out[i] = x * 0.5` is
float32 after all, while `x * 0.1` and `x * 0.5 + y` are not. NumPy would keep them all in float32, so habit is no
guide here.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `0.5` | `0.5` |
| `np.float32(0.5)` | `0.5f` |
| `np.float32(n)` | `(float)n` |

**Your task.**
`speeds[step, i]` is the speed of particle `i` at one step. This kernel finds each particle's mean kinetic energy,
which at one step is half its mass times its speed squared. Make all of its floating-point arithmetic float32.
`mass` arrives as a Python float. A conversion with `np.float32(...)` does not count as arithmetic.

The result, as NumPy would work it out on a CPU:

```python
def spec(speeds, mass):
    return (0.5 * mass * speeds**2).mean(axis=0)
```

For example:

```text
speeds = [[1 2 0]
          [3 2 4]]
mass = 2.0

mean_energy[1, 4](out, speeds, mass)

out = [5 4 8]
```

The grader also checks:

- Float64 operations: none. Convert each Python number, float argument and size with `np.float32` before any
  arithmetic on it.
- Global stores by the busiest thread: at most 1. Share the work: each thread writes at most one cell of the result.

Grade it: simt check float64
Stuck?    simt hint float64
"""

import numpy as np

from simt import cuda


@cuda.jit
def mean_energy(out, speeds, mass):
    i, steps = cuda.grid(1), speeds.shape[0]
    if i < out.size:
        total = 0.0
        for step in range(steps):
            speed = speeds[step, i]
            total += 0.5 * mass * speed**2.0
        out[i] = total / steps
