"""A recursive function's local array starts unset at every call, and each level keeps its own."""

import numpy as np
import pytest

import simt
from simt import cuda

IN_CPP = """
__device__ long long visit(long long n, long long sets) {
    long long own[3];
    if (n >= sets) own[n % 3] = n;
    long long below = n > 1 ? visit(n - 1, 0) + visit(n - 1, sets) : 0;
    return own[n % 3] + below;
}
__global__ void walk(long long *out, long long sets) { out[threadIdx.x] = visit(2 + threadIdx.x, sets); }
"""


@cuda.jit("int64(int64, int64)", device=True)
def visit(n, sets):
    own = cuda.local.array(3, np.int64)
    if n >= sets:
        own[n % 3] = n
    below = 0
    if n > 1:
        below = visit(n - 1, 0) + visit(n - 1, sets)
    return own[n % 3] + below


@cuda.jit
def walk(out, sets):
    out[cuda.threadIdx.x] = visit(2 + cuda.threadIdx.x, sets)


@pytest.mark.parametrize("in_cpp", [False, True], ids=["numba", "C++"])
def test_a_call_does_not_inherit_what_the_last_one_at_its_depth_wrote(in_cpp):
    launch, out = (simt.cpp(IN_CPP).walk if in_cpp else walk)[1, 2], np.zeros(2, np.int64)
    launch(out, 0)
    assert out.tolist() == [4, 11]
    assert [finding.kind for finding in launch.run((out, 2)).findings] == ["uninitialized"]
