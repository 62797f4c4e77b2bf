"""The data crosses once each way, and stays on the device between the rounds.

A round must not overwrite cells that other threads still read, so there are two arrays, which change places. Only the
names move. Launches on one stream run in order, and the copy back waits for them, so no other wait is needed.
"""

from simt import cuda

THREADS = 128


@cuda.jit
def add_next(out, a):
    i = cuda.grid(1)
    if i < a.size:
        out[i] = a[i] + a[(i + 1) % a.size]


def run_rounds(out, a, rounds):
    blocks = (a.size + THREADS - 1) // THREADS
    current, spare = cuda.to_device(a), cuda.device_array_like(a)
    for _ in range(rounds):
        add_next[blocks, THREADS](spare, current)
        current, spare = spare, current
    current.copy_to_host(out)
