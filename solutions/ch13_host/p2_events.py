"""Three events bound two launches, since the end of one is the start of the next.

The host queues all five without stopping, so the GPU goes straight from one to the next. A stream keeps its order, so
once the last event has happened, the other two have as well.
"""

from simt import cuda

THREADS = 128


@cuda.jit
def squares(out, a):
    i = cuda.grid(1)
    if i < a.size:
        out[i] = a[i] * a[i]


@cuda.jit
def backwards(out, a):
    i = cuda.grid(1)
    if i < a.size:
        out[i] = a[a.size - 1 - i]


def time_both(out, times, a, first, second):
    blocks = (a.size + THREADS - 1) // THREADS
    start, middle, end = cuda.event(), cuda.event(), cuda.event()
    first.copy_to_device(a)
    start.record()
    squares[blocks, THREADS](second, first)
    middle.record()
    backwards[blocks, THREADS](first, second)
    end.record()
    end.synchronize()
    times[0] = start.elapsed_time(middle)
    times[1] = middle.elapsed_time(end)
    first.copy_to_host(out)
