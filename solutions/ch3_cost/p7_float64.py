"""Float64 got in five ways: the start of the sum, a literal, an argument, an exponent, and an integer divisor.

One is enough to widen all that follows it, so each is converted before it is used, and every operation then has
float32 on both sides. The result may differ in its last digits. Where a long sum needs float64, use it on purpose.

The power is kept so that the timing compares float32 with float64 and nothing else. For a square, `speed * speed` is
faster still: it is one operation, where a power is a routine for any exponent.
"""

import numpy as np

from simt import cuda


@cuda.jit
def mean_energy(out, speeds, mass):
    i, steps = cuda.grid(1), speeds.shape[0]
    if i < out.size:
        half_mass = np.float32(0.5) * np.float32(mass)
        total = np.float32(0)
        for step in range(steps):
            speed = speeds[step, i]
            total += half_mass * speed ** np.float32(2)
        out[i] = total / np.float32(steps)
