"""The author made each reader wait for its writer, but not the next writer for the last reader.

A slot is free once its row has been copied out, so the copy in waits for that. Each slot has an event of its own. With
one event for both, a row would wait for the row just before it, and nothing would overlap.

A stream for each slot would also do, with no events at all. A stream for each stage is the form that carries over to
stages with buffers of their own.
"""

from simt import cuda

THREADS = 128


@cuda.jit
def negate(row):
    i = cuda.grid(1)
    if i < row.size:
        row[i] = -row[i]


def negate_rows(out, a, slots):
    rows, columns = a.shape
    blocks = (columns + THREADS - 1) // THREADS
    inward, compute, outward = cuda.stream(), cuda.stream(), cuda.stream()
    arrived, computed = cuda.event(), cuda.event()
    emptied = [cuda.event(), cuda.event()]
    for k in range(rows):
        slot = slots[k % 2]
        emptied[k % 2].wait(inward)
        slot.copy_to_device(a[k], inward)
        arrived.record(inward)

        arrived.wait(compute)
        negate[blocks, THREADS, compute](slot)
        computed.record(compute)

        computed.wait(outward)
        slot.copy_to_host(out[k], outward)
        emptied[k % 2].record(outward)
    outward.synchronize()
