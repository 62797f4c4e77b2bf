"""Guard on the output: a thread has work exactly when it has a cell of `out`.

`a` is one cell longer, so i < out.size also makes a[i + 1] safe. A guard on a.size lets one thread too many through.
Two threads read most cells of `a`, which is fine: reads never disturb each other.
"""

from simt import cuda


@cuda.jit
def differences(out, a):
    i = cuda.threadIdx.x
    if i < out.size:
        out[i] = a[i + 1] - a[i]
