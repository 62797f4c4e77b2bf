"""13.2 Events

How long does a kernel take? The host's clock will not say. A launch returns as soon as it is queued, so a clock
round it times only the queueing.

Ask the GPU instead. An *event* is a mark that you put in a stream. When the GPU has finished all that is before
the mark, the event *happens*, and the GPU notes the time.

- `start = cuda.event()` makes one.
- `start.record()` puts it in the default stream. The host does not wait.
- `end.synchronize()` makes the host wait until an event, here a second one called `end`, has happened.
- `ms = start.elapsed_time(end)` gives the milliseconds from one to the other. Both must have happened: to ask
  before the host has waited is an error.

On a GPU, a kernel's first launch also pays for getting it ready, so a real benchmark launches once before it
starts timing. You may, but need not. The times that you get here are the simulator's, and say nothing about a GPU.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `start = cuda.event()` | `cudaEvent_t start; cudaEventCreate(&start)` |
| `start.record()` | `cudaEventRecord(start)` |
| `end.synchronize()` | `cudaEventSynchronize(end)` |
| `ms = start.elapsed_time(end)` | `float ms; cudaEventElapsedTime(&ms, start, end)` |

**Your task.**
`time_both` already gets `out` right. Make it also store the milliseconds of the launch of `squares` in `times[0]`,
and those of `backwards` in `times[1]`. Each must be the time between two events with that one launch between them,
and no copy. `first` and `second` are device arrays, and the others are the host's.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return (a * a)[::-1]
```

For example:

```text
times = [0 0]
a = [1 2 3 4]
first (on the device) = [0 0 0 0]
second (on the device) = [0 0 0 0]

time_both(out, times, a, first, second)

out = [16  9  4  1]
```

Grade it: simt check events
Stuck?    simt hint events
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
    first.copy_to_device(a)
    squares[blocks, THREADS](second, first)
    backwards[blocks, THREADS](first, second)
    first.copy_to_host(out)
