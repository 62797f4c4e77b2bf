"""C++ kernels on a real GPU. What needs nvcc or a card is skipped without it."""

import shutil
import struct

import numpy as np
import pytest

import simt
from simt.cpp import card
from simt.errors import ArgumentError, GpuError, NoGpuError
from simt.gpu.arguments import Arguments
from simt.gpu.crosscheck import Judge
from simt.gpu.targets import GpuTarget
from simt.python.bridge.driver import require_gpu

needs_nvcc = pytest.mark.skipif(shutil.which("nvcc") is None, reason="nvcc is not installed")

TEXT = """
#include <cmath>
#include <cooperative_groups.h>
struct Step { char tag; const float *from; double scale; };
static __constant__ float weights[2];
namespace { __device__ int tickets; }
static __global__ void weigh(float *out, Step step, short shift) {
  int t = blockIdx.x * blockDim.x + threadIdx.x;
  out[t] = step.from[t] * weights[t % 2] + float(step.scale) + step.tag + shift + BIAS;
}
namespace inner { static __global__ void sine(float *out) { out[threadIdx.x] = sinf(threadIdx.x); } }
template <typename T, int N> __global__ void reverse(T *out) {
  extern __shared__ T tile[];
  tile[threadIdx.x * N] = out[threadIdx.x];
  __syncthreads();
  out[threadIdx.x] = tile[(blockDim.x - 1 - threadIdx.x) * N];
}
__global__ void count(int *out) {
  atomicAdd(&tickets, 1);
  cooperative_groups::this_grid().sync();
  out[blockIdx.x * blockDim.x + threadIdx.x] = tickets;
}
__global__ void racy(int *out) { *out += threadIdx.x; }
"""


@pytest.fixture
def module():
    return simt.cpp(TEXT, "-DBIAS=3")


@pytest.fixture(scope="module")
def gpu():
    try:
        require_gpu()
    except NoGpuError as error:
        pytest.skip(str(error).splitlines()[0])


class OnGpu:
    def __init__(self, address):
        self.__cuda_array_interface__ = {"data": (address, False)}


def test_arguments_are_laid_out_as_c_does(module):
    out, step, shift = module.weigh.signature
    assert card.parameter_bytes(out, OnGpu(0x7000)) == struct.pack("Q", 0x7000)
    assert card.parameter_bytes(step, (-2, OnGpu(0x9000), 0.5)) == struct.pack("bQd", -2, 0x9000, 0.5)
    assert card.parameter_bytes(shift, -3) == struct.pack("h", -3)
    with pytest.raises(ArgumentError, match="out must be an array in the GPU's memory"):
        card.parameter_bytes(out, np.zeros(4, np.float32))


def test_a_static_constant_can_be_set():
    module = simt.cpp("static __constant__ int c[2]; __global__ void k(int *out) { *out = c[1]; }")
    module.c.window()[:] = 4, 5
    module.k[1, 1](out := np.zeros(1, np.int32))
    assert out == 5


def test_judging_a_launch_leaves_its_variables_as_they_were(module):
    judge = Judge(module.count[2, 32], Arguments(module.count, [np.zeros(64, np.int32)]))
    assert judge.lockstep.arrays["out"].tolist() == judge.simulate().arrays["out"].tolist() == [64] * 64


def test_options_that_round_otherwise_are_owned_up_to():
    with pytest.warns(UserWarning, match="use_fast_math is ignored"):
        assert simt.cpp("__global__ void k() {}", "-use_fast_math -arch=sm_80").k.approximates
    with pytest.raises(ArgumentError, match="'DN=3' does not"):
        simt.cpp("__global__ void k() {}", "DN=3")


def test_without_nvcc_the_error_says_how_to_get_it(module, monkeypatch):
    monkeypatch.setenv("PATH", "")
    with pytest.raises(NoGpuError, match="needs nvcc"):
        module.racy.on_gpu(module.racy[1, 1].geometry)


@needs_nvcc
@pytest.mark.slow
def test_private_names_are_found_in_nvccs_output(module):
    cubin = card.compile_cubin(module._source(""), ["-DBIAS=3"], "sm_90")
    kernels = [module.weigh, module["inner::sine"], module.count]
    names = [each.function.symbol for each in kernels] + [each.symbol for k in kernels for each in k.lowered()[1]]
    found = {card.symbol_in(cubin, name) for name in names}
    assert len(found - {None}) == len(names) == 5
    assert card.symbol_in(cubin, "_Z5weighPi") is None
    with pytest.raises(GpuError, match=r'(?s)nvcc refused.*kernels.cu\(9\).*"BIAS" is undefined'):
        card.compile_cubin(module._source(""), [], "sm_90")


@needs_nvcc
@pytest.mark.usefixtures("gpu")
class TestOnAGpu:
    def test_structs_and_constants_arrive(self, module):
        module.weights.window()[:] = 0.3, 0.7
        values = np.arange(256, dtype=np.float32) / 7
        report = simt.crosscheck(module.weigh[4, 64], np.zeros_like(values), (5, values, 0.25), -9)
        assert report.arrays["out"].verdict == "identical" and 0 < report.milliseconds < 1

    def test_the_math_library_rounds(self, module):
        report = simt.crosscheck(module["inner::sine"][1, 256], np.zeros(256, np.float32))
        assert report.arrays["out"].verdict == "within rounding"

    def test_a_template_with_much_dynamic_memory(self, module):
        target = GpuTarget()
        out = target.upload(np.arange(64.0))
        target.launch(module["reverse<double, 128>"], 1, 64, out, shared_bytes=65536)
        assert target.download(out).tolist() == list(range(63, -1, -1))

    def test_a_grid_sync_with_a_variable(self, module):
        assert simt.crosscheck(module.count[4, 32], np.zeros(128, np.int32)).arrays["out"].verdict == "identical"

    def test_a_race_is_reported(self, module):
        report = simt.crosscheck(module.racy[8, 64], np.zeros(1, np.int32), launches=5)
        assert [finding.kind for finding in report.findings] == ["race"] and report.launches == 5
