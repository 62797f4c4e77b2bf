"""The race check's memory stays in proportion to the arrays that it watches."""

import tracemalloc

import numpy as np
import pytest

from simt import cuda


@cuda.jit
def square_and_add(a):
    x, y = cuda.grid(2)
    a[x, y] = a[x, y] * a[x, y] + a[x, y]


@cuda.jit
def add_the_neighbour(a):
    x, y = cuda.grid(2)
    a[x, y] += a[x ^ 1, y]


@pytest.mark.parametrize(("kernel", "kinds"), [(square_and_add, []), (add_the_neighbour, ["race"])])
def test_an_update_in_place_of_a_large_array(kernel, kinds):
    a = np.ones((1024, 1024), np.float32)
    tracemalloc.start()
    try:
        findings = kernel[(64, 64), (16, 16)].run((a,)).findings
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert [finding.kind for finding in findings] == kinds
    assert peak < 50 * a.nbytes
