"""Streams let copies and kernels run at the same time."""

import numpy as np

from simt.course.authoring import Case, Code, Host, Output, Puzzle, Scratch, Text, whole
from simt.course.chapters.ch13_host.common import OVERLAP, shapes


def spec(a):
    return 3 * a


def case(a):
    return Case(out=Output(a.shape), a=a, work=Scratch(np.zeros_like(a)))


def cases(rng):
    for shape in shapes(rng):
        yield case(whole(rng, shape, 1, 99))


PUZZLE = Puzzle(
    title="Overlapping streams",
    lesson="""
    A GPU has separate engines for copying in, for kernels and for copying out. With one stream, two of the three stand
    idle. Work on *different* streams has no order, so the GPU may compute one piece of the data while the next arrives
    and the last leaves.

    - `stream = cuda.stream()` makes a stream.
    - `d.copy_to_device(h, stream)` and `d.copy_to_host(h, stream)` queue a copy on it.
    - `kernel[blocks, THREADS, stream](d)` queues a launch on it.
    - `stream.synchronize()` makes the host wait for all the work on it.

    Three things spoil the overlap:

    1. **Ordinary memory.** The copy engines need *pinned* host memory, which the system has promised not to move. With
       any other, the host has to take part in the copy. On an H100, 256 MiB went in 5 ms from pinned memory, and in 35
       ms from ordinary memory.
    2. **The default stream.** Its work waits for all that is already on your streams, and they then wait for it. One
       call without a stream is enough to line everything up.
    3. **Waiting early.** While the host waits, it queues nothing.

    A queued copy has not happened yet. Until you have waited for it, its result is not there to be read.

    On the same card and data, the function below took 21 ms as given, and 11 ms with the overlap.
    """,
    task="""
    `triple_rows` is right, but it does one thing at a time. Keep its copy in, launch and copy out for each row, and
    let different rows overlap. `a` has at least two rows. It and `out` are pinned, and `work` is a device array of the
    same shape. `out` must be complete when you return.
    """,
    cuda_c={
        "stream = cuda.stream()": "cudaStream_t stream; cudaStreamCreate(&stream)",
        "d.copy_to_device(h, stream)": "cudaMemcpyAsync(d, h, bytes, cudaMemcpyHostToDevice, stream)",
        "d.copy_to_host(h, stream)": "cudaMemcpyAsync(h, d, bytes, cudaMemcpyDeviceToHost, stream)",
        "kernel[blocks, THREADS, stream](d)": "kernel<<<blocks, THREADS, 0, stream>>>(d, n)",
        "stream.synchronize()": "cudaStreamSynchronize(stream)",
    },
    stub={
        "triple_rows": """
        rows, columns = a.shape
        blocks = (columns + THREADS - 1) // THREADS
        for k in range(rows):
            work[k].copy_to_device(a[k])
            triple[blocks, THREADS](work[k])
            work[k].copy_to_host(out[k])
        """
    },
    host=Host("triple_rows", pinned=("out", "a"), device=("work",)),
    spec=spec,
    example=case(np.arange(1, 9, dtype=np.float32).reshape(4, 2)),
    cases=cases,
    limits=OVERLAP,
    hints=[
        "Which steps must stay in order, and which have nothing to do with each other?",
        "Put all three steps of a row on one stream, and the next row on another. A few streams can take turns.",
        "Make three streams before the loop, and give row `k` stream `k % 3`. After the loop, wait for each of them.",
    ],
    experiments=[
        Text("Look at the timeline before and after your change. Then take the stream away from the launch alone."),
        Code('course.show("overlap")'),
    ],
)
