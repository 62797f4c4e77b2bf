"""A signature makes numba compile at once, so what the function names is read when it is decorated."""

from types import ModuleType

import numpy as np

from simt import cuda

SCALE = 2
CONFIG = ModuleType("config")


def test_a_kernel_with_a_signature(monkeypatch):
    CONFIG.offset, table, closed = 10, np.array([100.0]), 1000

    @cuda.jit(device=True)
    def helper():
        return closed

    @cuda.jit("void(float64[:], int32)")
    def k(out, n):
        out[n] = SCALE + CONFIG.offset + table[n] + helper()

    monkeypatch.setitem(globals(), "SCALE", 5)
    CONFIG.offset = table[0] = closed = 0
    for out in (np.zeros(1), cuda.to_device(np.zeros(4))[::2]):
        k[1, 1](out, 0)
        assert out[0] == 1112


def test_a_device_function_with_a_signature_in_a_kernel_without(monkeypatch):
    @cuda.jit("int64()", device=True)
    def early():
        return SCALE

    @cuda.jit
    def k(out):
        out[0], out[1] = early(), SCALE

    monkeypatch.setitem(globals(), "SCALE", 5)
    out = np.zeros(2)
    k[1, 1](out)
    assert out.tolist() == [2, 5]
