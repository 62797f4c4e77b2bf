"""Launch geometry, views and memory spaces. Each result is held against an H100's."""

import numpy as np

from simt import cuda
from simt.cuda import float32, int32
from tests.checks.verdicts import run
from tests.conformance.recorded import as_recorded, ints, noise

TABLE = np.arange(10, dtype=np.int32) ** 2


@as_recorded()
def test_three_dimensional_launch():
    def k(out):
        x, y, z = cuda.grid(3)
        nx, ny, nz = cuda.gridsize(3)
        out[x, y, z] = cuda.laneid + 100 * cuda.blockIdx.y + 1000 * (nx + ny + nz) + 100000 * cuda.warpsize

    return run(k, ((2, 2, 1), (5, 3, 3)), np.zeros((10, 6, 3), np.int32))


@as_recorded()
def test_views_and_attributes():
    def k(out, a):
        i = cuda.grid(1)
        out[0, i] = a[i][1:][::2][1]
        out[1, i] = a[:, 2][i] + a[i, -1]
        out[2, i] = a.shape[1] + a.ndim + a.size + a.strides[0]

    return run(k, (1, 4), np.zeros((3, 4), np.int32), np.asfortranarray(ints((4, 6))))


@as_recorded()
def test_local_and_constant_arrays():
    def k(out):
        i = cuda.grid(1)
        table = cuda.const.array_like(TABLE)
        mine = cuda.local.array((2, 5), int32)
        for j in range(10):
            mine[j // 5, j % 5] = table[j] * i
        out[i] = mine[i % 2, i % 5]

    return run(k, (2, 8), np.zeros(16, np.int32))


@as_recorded()
def test_dynamic_shared_memory_aliases():
    def k(out, a):
        t = cuda.threadIdx.x
        floats = cuda.shared.array(0, float32)
        words = cuda.shared.array(0, int32)
        floats[t] = a[t]
        cuda.syncthreads()
        out[t] = words[7 - t]

    return run(k, (1, 8, 0, 32), np.zeros(8, np.int32), noise(8))


@as_recorded()
def test_record_array():
    point = np.dtype([("x", np.float32), ("n", np.int32)], align=True)

    def k(points):
        i = cuda.grid(1)
        points[i].x = i / 2
        points[i]["n"] = i * i

    points = run(k, (1, 8), np.zeros(8, point))
    return points["x"], points["n"]


@as_recorded()
def test_device_arrays():
    @cuda.jit
    def k(a, x):
        i = cuda.grid(1)
        if i < a.size:
            a[i] += x

    host = ints(20)
    device = cuda.to_device(host)
    k.forall(10)(device[5:15], 1000)
    k[1, 32, cuda.default_stream()](device, 1)
    cuda.synchronize()
    return host, device.copy_to_host()


@as_recorded()
def test_same_array_twice():
    def k(a, b):
        i = cuda.grid(1)
        a[i] = 5
        b[i] += 1

    device = cuda.to_device(np.zeros(4, np.int32))
    return run(k, (1, 4), device, device).copy_to_host()
