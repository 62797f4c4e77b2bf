"""Two small pinned buffers carry any amount of ordinary memory."""

import numpy as np

from simt.course.authoring import Case, Host, Output, Puzzle, Scratch, whole
from simt.course.chapters.ch13_host.common import ALL_GOES_IN, NO_NEW_DEVICE_MEMORY, shapes
from simt.course.host.limits import host_limit


def spec(a):
    return a.sum(axis=0)


def case(a):
    return Case(out=Output(a.shape[1]), a=a, total=Scratch(np.zeros_like(a[0])), row=Scratch(np.zeros_like(a[0])))


def cases(rng):
    for shape in shapes(rng):
        yield case(whole(rng, shape, 1, 99))


PUZZLE = Puzzle(
    title="Staging buffers",
    lesson="""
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
    """,
    task="""
    Add up the rows of `a` on the GPU, and leave the sums in `out`. Both are in ordinary memory. Send each row through
    a staging buffer into the device array `row`, and launch `accumulate` to add it to the device array `total`, which
    starts as zeros. There are at least two rows. Queue those copies and launches on one stream of your own: a copy with
    no stream makes the host wait.
    """,
    cuda_c={
        "buffer = cuda.pinned_array(columns, a.dtype)": "float *buffer; cudaMallocHost(&buffer, bytes)",
        "buffer[:] = a[k]": "memcpy(buffer, a + k * columns, bytes)",
        "sent.record(stream)": "cudaEventRecord(sent, stream)",
    },
    stub={"add_rows": ""},
    host=Host("add_rows", device=("total", "row")),
    spec=spec,
    example=case(np.arange(1, 9, dtype=np.float32).reshape(4, 2)),
    cases=cases,
    limits=[
        ALL_GOES_IN,
        host_limit("launches", at_least=lambda a: len(a), why="Let the kernel add each row."),
        host_limit("bytes copied in from ordinary memory", at_most=0, why="Copy from a staging buffer."),
        host_limit("bytes of new pinned memory", at_most=lambda a: 2 * a[0].nbytes, why="Pin two rows, once."),
        host_limit(
            "copies in that are queued after a wait for the one before",
            at_most=0,
            why="Fill and queue the next row while the last is still on its way.",
        ),
        NO_NEW_DEVICE_MEMORY,
    ],
    hints=[
        "Row `k` uses buffer `k % 2`. Which copy must be finished before the host fills it?",
        "A wait for the stream takes in the other buffer's copy too. Record an event after each buffer's copy.",
        """
        For each row: wait for the buffer's event, fill the buffer, queue the copy, record the event, queue the launch.
        One stream does for all. After the loop, copy `total` out.
        """,
    ],
)
