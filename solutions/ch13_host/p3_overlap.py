"""A row's three steps go on one stream, which keeps them in order. The next row takes the next stream.

Rows share no cells, so the streams need not wait for each other. Three are enough to keep the GPU copying in,
computing and copying out at once. The host waits only when all the work is queued.
"""

from simt import cuda

THREADS = 128


@cuda.jit
def triple(row):
    i = cuda.grid(1)
    if i < row.size:
        row[i] *= 3


def triple_rows(out, a, work):
    rows, columns = a.shape
    blocks = (columns + THREADS - 1) // THREADS
    streams = [cuda.stream() for _ in range(3)]
    for k in range(rows):
        stream = streams[k % len(streams)]
        work[k].copy_to_device(a[k], stream)
        triple[blocks, THREADS, stream](work[k])
        work[k].copy_to_host(out[k], stream)
    for stream in streams:
        stream.synchronize()
