"""The two buffers take turns, and each has an event that says when its last copy is over.

Before it fills a buffer, the host waits for that event alone, so the other buffer's copy goes on meanwhile. One row on
the device is enough: the stream holds each copy back until the launch before it is finished.
"""

from simt import cuda

THREADS = 128


@cuda.jit
def accumulate(total, row):
    i = cuda.grid(1)
    if i < row.size:
        total[i] += row[i]


def add_rows(out, a, total, row):
    rows, columns = a.shape
    blocks = (columns + THREADS - 1) // THREADS
    stream = cuda.stream()
    buffers = [cuda.pinned_array(columns, a.dtype) for _ in range(2)]
    sent = [cuda.event(), cuda.event()]
    for k in range(rows):
        turn = k % 2
        sent[turn].synchronize()
        buffers[turn][:] = a[k]
        row.copy_to_device(buffers[turn], stream)
        sent[turn].record(stream)
        accumulate[blocks, THREADS, stream](total, row)
    total.copy_to_host(out)
