"""The timed kernels. kernels.cl has the same ones in OpenCL C, and floors.py has them as plain loops."""

import numpy as np

from simt import cuda

FULL = 0xFFFFFFFF


@cuda.jit
def add(out, a):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + a[i]


@cuda.jit
def tree_sum(out, a):
    s = cuda.shared.array(256, np.float32)
    t = cuda.threadIdx.x
    s[t] = a[cuda.grid(1)]
    cuda.syncthreads()
    d = 128
    while d > 0:
        if t < d:
            s[t] += s[t + d]
        cuda.syncthreads()
        d //= 2
    if t == 0:
        out[cuda.blockIdx.x] = s[0]


@cuda.jit
def matmul(out, a):
    ta = cuda.shared.array((16, 16), np.float32)
    tb = cuda.shared.array((16, 16), np.float32)
    col, row = cuda.grid(2)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    total = np.float32(0)
    for base in range(0, a.shape[0], 16):
        ta[y, x] = a[row, base + x]
        tb[y, x] = a[base + y, col]
        cuda.syncthreads()
        for j in range(16):
            total += ta[y, j] * tb[j, x]
        cuda.syncthreads()
    out[row, col] = total


@cuda.jit
def bitonic(out, a):
    s = cuda.shared.array(256, np.float32)
    t, base = cuda.threadIdx.x, cuda.blockIdx.x * 256
    s[t] = a[base + t]
    s[t + 128] = a[base + t + 128]
    size = 2
    while size <= 256:
        stride = size // 2
        while stride > 0:
            cuda.syncthreads()
            p = 2 * t - (t & (stride - 1))
            low, high = s[p], s[p + stride]
            if (low > high) == ((p & size) == 0):
                s[p] = high
                s[p + stride] = low
            stride //= 2
        size *= 2
    cuda.syncthreads()
    out[base + t] = s[t]
    out[base + t + 128] = s[t + 128]


@cuda.jit
def histogram(out, a):
    bins = cuda.shared.array(256, np.int32)
    t = cuda.threadIdx.x
    bins[t] = 0
    cuda.syncthreads()
    for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
        cuda.atomic.add(bins, a[i], 1)
    cuda.syncthreads()
    cuda.atomic.add(out, t, bins[t])


@cuda.jit
def collatz(out, a):
    i = cuda.grid(1)
    n, steps = a[i], 0
    while n > 1:
        if n & 1:
            n = 3 * n + 1
        else:
            n >>= 1
        steps += 1
    out[i] = steps


@cuda.jit
def shuffle_scan(out, a):
    totals = cuda.shared.array(8, np.int64)
    warp, value = cuda.threadIdx.x // 32, np.int64(a[cuda.grid(1)])
    for step in range(5):
        below = cuda.shfl_up_sync(FULL, value, 1 << step)
        if cuda.laneid >= 1 << step:
            value += below
    if cuda.laneid == 31:
        totals[warp] = value
    cuda.syncthreads()
    for earlier in range(warp):
        value += totals[earlier]
    out[cuda.grid(1)] = value


@cuda.jit
def sparse(out, starts, columns, values, x):
    row = cuda.grid(1)
    if row < out.size:
        total = np.float32(0)
        for k in range(starts[row], starts[row + 1]):
            total += values[k] * x[columns[k]]
        out[row] = total


@cuda.jit
def lock(out, mutex):
    while cuda.atomic.cas(mutex, 0, 0, 1) != 0:
        pass
    cuda.threadfence()
    out[0] += 1
    cuda.threadfence()
    cuda.atomic.exch(mutex, 0, 0)


@cuda.jit
def long_loop(out, a):
    total = 0
    for i in range(cuda.threadIdx.x, a.size, 32):
        total = (total * 31 + a[i]) & 0xFFFFFF
    out[cuda.threadIdx.x] = total
