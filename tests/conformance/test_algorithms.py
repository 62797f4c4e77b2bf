"""Whole algorithms. Each result is held against an H100's."""

import numpy as np

from simt import cuda
from simt.cuda import float32, int32, int64
from tests.checks.verdicts import FULL, run
from tests.conformance.recorded import as_recorded, ints, noise


@as_recorded(rtol=1e-5)
def test_tiled_matmul():
    def k(c, a, b):
        ta, tb = cuda.shared.array((8, 8), float32), cuda.shared.array(shape=(8, 8), dtype=np.float32)
        col, row = cuda.grid(2)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        total = float32(0)
        for base in range(0, a.shape[1], 8):
            ta[y, x] = a[row, base + x] if row < a.shape[0] and base + x < a.shape[1] else 0
            tb[y, x] = b[base + y, col] if col < b.shape[1] and base + y < b.shape[0] else 0
            cuda.syncthreads()
            for j in range(8):
                total += ta[y, j] * tb[j, x]
            cuda.syncthreads()
        if row < c.shape[0] and col < c.shape[1]:
            c[row, col] = total

    return run(k, ((2, 2), (8, 8)), np.zeros((11, 13), np.float32), noise((11, 19)), noise((19, 13), seed=2))


@as_recorded()
def test_shared_histogram():
    def k(out, a):
        bins = cuda.shared.array(16, int32)
        t = cuda.threadIdx.x
        if t < 16:
            bins[t] = 0
        cuda.syncthreads()
        for i in range(cuda.grid(1), a.size, cuda.gridsize(1)):
            cuda.atomic.add(bins, a[i], 1)
        cuda.syncthreads()
        if t < 16:
            cuda.atomic.add(out, t, bins[t])

    return run(k, (3, 64), np.zeros(16, np.int32), ints(1000, 16, np.uint8))


@as_recorded()
def test_block_scan_from_warp_scans():
    @cuda.jit(device=True)
    def warp_scan(v):
        for step in range(5):
            up = cuda.shfl_up_sync(FULL, v, 1 << step)
            if cuda.laneid >= 1 << step:
                v += up
        return v

    def k(out, a):
        t = cuda.threadIdx.x
        totals = cuda.shared.array(32, int64)
        v = warp_scan(int64(a[t]))
        if cuda.laneid == 31:
            totals[t // 32] = v
        cuda.syncthreads()
        if t < 32:
            totals[t] = warp_scan(totals[t] if t < cuda.blockDim.x // 32 else 0)
        cuda.syncthreads()
        out[t] = v + (totals[t // 32 - 1] if t >= 32 else 0)

    return run(k, (1, 128), np.zeros(128, np.int64), ints(128))
