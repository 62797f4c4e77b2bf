"""13.4 Staging buffers

Most data is not pinned: it comes from a file, a socket or another library. Pinning all of it is slow, and takes
memory away from the rest of the computer. So programs keep a small pinned *staging buffer*. The host fills it with
a piece of the data, and the GPU copies from there.

- `buffer = cuda.pinned_array(columns, a.dtype)` allocates pinned memory.
- `buffer[:] = a[k]` fills it. That is the host's own work, and no stream knows of it.
- `sent.record(stream)` puts an event in a stream. You may record it again later, and a wait is then for the newer
  mark. A wait for an event that was never recorded returns at once.

A queued copy reads the buffer *when it runs*, not when you queue it. If the host fills the buffer again before
then, the GPU gets the wrong piece. But if the host waits for each copy, the two only take turns.

The cure is two buffers. The host fills one while the GPU copies from the other.

CUDA stages a copy from ordinary memory in much the same way, and does it well. On an H100 its own copy of 256 MiB
took 35 ms, and our answer in Python took 62 ms, pinning and adding included. Buffers of your own pay when the host
can *make* each piece there, by reading or decoding straight into them. Here a plain fill stands for that work.

(The chapter's notebook has a picture here.)

| In Python | The same in CUDA C, if you are curious |
|:--|:--|
| `buffer = cuda.pinned_array(columns, a.dtype)` | `float *buffer; cudaMallocHost(&buffer, bytes)` |
| `buffer[:] = a[k]` | `memcpy(buffer, a + k * columns, bytes)` |
| `sent.record(stream)` | `cudaEventRecord(sent, stream)` |

**Your task.**
Add up the rows of `a` on the GPU, and leave the sums in `out`. Both are in ordinary memory. Send each row through
a staging buffer into the device array `row`, and launch `accumulate` to add it to the device array `total`, which
starts as zeros. There are at least two rows. Queue those copies and launches on one stream of your own: a copy with
no stream makes the host wait.

The result, as NumPy would work it out on a CPU:

```python
def spec(a):
    return a.sum(axis=0)
```

For example:

```text
a = [[1 2]
     [3 4]
     [5 6]
     [7 8]]
total (on the device) = [0 0]
row (on the device) = [0 0]

add_rows(out, a, total, row)

out = [16 20]
```

The grader also checks:

- Bytes copied in: at least 32 in the example. Every row goes to the GPU.
- Launches: at least 4 in the example. Let the kernel add each row.
- Bytes copied in from ordinary memory: none. Copy from a staging buffer.
- Bytes of new pinned memory: at most 16 in the example. Pin two rows, once.
- Copies in that are queued after a wait for the one before: none. Fill and queue the next row while the last is
  still on its way.
- Bytes of new device memory: none. Use the device arrays that you are given.

Grade it: simt check staging
Stuck?    simt hint staging
"""

from simt import cuda

THREADS = 128


@cuda.jit
def accumulate(total, row):
    i = cuda.grid(1)
    if i < row.size:
        total[i] += row[i]


def add_rows(out, a, total, row):
    pass  # Your code here.
