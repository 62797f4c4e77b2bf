"""13.1 There and back

A kernel works on device memory, and the caller's arrays are in the host's. So host code has four steps:

1. Allocate on the device: `d = cuda.device_array_like(a)`. It starts as garbage.
2. Copy in: `d.copy_to_device(a)`. Or do both steps at once, with `d = cuda.to_device(a)`.
3. Launch: `kernel[blocks, THREADS](d)`, with enough blocks of `THREADS` threads to cover the cells.
4. Copy out: `d.copy_to_host(out)`. It fills `out`, where `out = ...` would only move a name.

A *stream* is a queue of work, which the GPU does in order. All of these use the *default stream*. A launch returns
at once, but these copies make the host wait for the stream, so you need no other wait.

You can also hand a NumPy array straight to a kernel. It is then copied in before that launch and out after it,
every time. Device arrays are freed for you.

Copies are costly. On an H100, sending 256 MiB took 35 ms, and this puzzle's kernel went over it in 0.4 ms. So when
one launch feeds the next, leave the data where it is.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `d = cuda.device_array_like(a)` | `float *d; cudaMalloc(&d, bytes)` |
| `d.copy_to_device(a)` | `cudaMemcpy(d, a, bytes, cudaMemcpyHostToDevice)` |
| `kernel[blocks, THREADS](d)` | `kernel<<<blocks, THREADS>>>(d, n)` |
| `d.copy_to_host(out)` | `cudaMemcpy(out, d, bytes, cudaMemcpyDeviceToHost)` |

**Your task.**
The kernel `add_next` is given. It reads one array and writes another, which must be a different one. Write the host
function `run_rounds`, which applies it `rounds` times, each time to the result of the time before. `rounds` is 1 or
more. `a` and `out` are in the host's memory, and `a` must not change.

The result, as NumPy would work it out on a CPU:

```python
def spec(a, rounds):
    for _ in range(rounds):
        a = a + np.roll(a, -1)
    return a
```

For example:

```text
a = [0 0 0 0 1]
rounds = 3

run_rounds(out, a, rounds)

out = [0 1 3 3 1]
```

The grader also checks:

- Launches: at least 3 in the example. Let the kernel do each round.
- Copies in: exactly 1. Send the whole array in one piece, and nothing else.
- Copies out: exactly 1. Fetch only the last round's result.
- Bytes of new device memory: at most 40 in the example. Two arrays do for any number of rounds.

Grade it: simt check copies
Stuck?    simt hint copies
"""

from simt import cuda

THREADS = 128


@cuda.jit
def add_next(out, a):
    i = cuda.grid(1)
    if i < a.size:
        out[i] = a[i] + a[(i + 1) % a.size]


def run_rounds(out, a, rounds):
    pass  # Your code here.
