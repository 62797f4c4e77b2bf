"""What `card` does not record of the device library: its checks, clang's builtins, and the host's side."""

import math
import re
from contextlib import nullcontext

import numpy as np
import pytest

import simt
from simt import cuda
from simt.errors import CompileError
from simt.gpu.recording import Recording
from simt.reports.findings import KernelFault
from tests.cpp.card.replay import RECORDING, differing, written

HEADERS = """
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda/atomic>
#include <cuda/std/limits>
#include <math_constants.h>
namespace cg = cooperative_groups;
using Flag = cuda::atomic_ref<int, cuda::thread_scope_device>;
using Near = cuda::atomic_ref<int, cuda::thread_scope_block>;
"""
HAND_OFF = """if (t == 0 && b == 0) {{ cells[1] = 7; {0}(cells[0]).store(1, cuda::memory_order_{1}); }}
    if (t == 0 && b == 1) {{ while (!{0}(cells[0]).load(cuda::memory_order_{2})) {{}} cells[2] = cells[1]; }}"""
# All load a cell, and then one thread of the last block does something else with it.
LOADS = """int x = {0}(cells[0]).load(cuda::memory_order_relaxed); __syncthreads();
    if (t == 0 && b == 1) {{ {1} cells[1] = 1 + x; }}"""
TILES = """__shared__ int s[128]; auto tile = cg::tiled_partition<{0}>(cg::this_thread_block());
    s[t] = t; tile.sync(); cells[128 * b + t] = s[t ^ {1}];"""
# For 2 blocks of 128 threads: a body, and words from its report, if it has a fault.
ORDERS = {
    "own_cell": ("atomicAdd_block(cells + b, 1);", None),
    "both_scopes_in_a_block": ("if (t % 2) atomicAdd_block(cells + b, 1); else atomicAdd(cells + b, 1);", None),
    "after_a_grid_sync": (
        "atomicAdd_block(cells + b, 1); cg::this_grid().sync(); atomicOr_block(cells + !b, 1);",
        None,
    ),
    "shared_cell": ("atomicAdd_block(cells, 1);", "has a block's scope"),
    "one_side_narrow": ("if (b) atomicAdd(cells, 1); else Near(*cells)++;", "has a block's scope"),
    "released": (HAND_OFF.format("Flag", "release", "acquire"), None),
    "not_released": (HAND_OFF.format("Flag", "relaxed", "acquire"), "race"),
    "not_acquired": (HAND_OFF.format("Flag", "release", "relaxed"), "race"),
    "released_to_the_block": (HAND_OFF.format("Near", "release", "acquire"), "race"),
    "load_and_read": (LOADS.format("Flag", "x = cells[0];"), None),
    "load_and_read_of_a_block": (LOADS.format("Near", "x = cells[0];"), None),
    "load_and_update": (LOADS.format("Flag", "atomicAdd(cells, 1);"), None),
    "load_and_store": (LOADS.format("Flag", "cells[0] = 1;"), "atomically reads"),
    "load_of_a_block_and_update": (LOADS.format("Near", "atomicAdd(cells, 1);"), "has a block's scope"),
    "load_in_ptx_and_read": (
        """int x = cells[0], y; asm volatile("ld.relaxed.gpu.b32 %0, [%1];" : "=r"(y) : "l"(cells));
        if (t + b == 0) cells[1] = 1 + x + y;""",
        None,
    ),
    "builtin_load_and_read": ("int x = cells[0] + __atomic_load_n(cells, 0); if (t + b == 0) cells[1] = 1 + x;", None),
    "volatile_wait_and_read": (
        "int x = cells[0]; while (*(volatile int *)cells) {} if (t + b == 0) cells[1] = 1 + x;",
        None,
    ),
    # The load between the two must not hide that they race.
    "read_load_update": (
        "int x = b ? 0 : cells[0]; if (b) { x = Flag(*cells).load(); __syncthreads(); if (!t) atomicAdd(cells, x); }",
        "race",
    ),
    "within_a_tile": (TILES.format(8, 7), None),
    "past_a_tile": (TILES.format(8, 8), "race"),
    "within_a_wide_tile": (TILES.format(64, 63), None),
    "past_a_wide_tile": (TILES.format(64, 64), "race"),
    "wide_tiles_apart": (
        """auto tile = cg::tiled_partition<64>(cg::this_thread_block());
        if (t % 32 < 20) for (int i = 0; i <= t / 64; i++) tile.sync(); else return;
        cells[128 * b + t] = 1;""",
        None,
    ),
    "half_a_wide_tile": ("if (t < 96) cg::tiled_partition<64>(cg::this_thread_block()).sync();", "barrier"),
    "outside_the_mask": ("cells[128 * b + t] = __reduce_add_sync(0xffff, t);", "warp-sync"),
}
# Of x = 0x12345600 and the float y = -1e-40.
VALUES = {
    "__builtin_clz(x) + 100 * __builtin_ctz(x) + 10000 * __builtin_popcount(x)": 3 + 900 + 90000,
    "__builtin_bswap32(x)": 0x00563412,
    "__builtin_bitreverse32(x)": 0x006A2C48,
    "__builtin_rotateleft32(x, 36)": 0x23456001,
    "__builtin_rotateright32(x, 12)": 0x60012345,
    "__builtin_sadd_overflow(x, 0x70000000, &spare) + 2 * __builtin_sadd_overflow(x, -0x70000000, &spare)": 1,
    "__builtin_ssub_overflow(-0x70000000, x, &spare) + 2 * __builtin_ssub_overflow(0, x, &spare)": 1,
    "__builtin_smul_overflow(x, -8, &spare) + 2 * __builtin_smul_overflow(x, -7, &spare)": 1,
    "__builtin_umul_overflow(x, 15, &word) + 2 * __builtin_umul_overflow(x, 14, &word)": 1,
    "__builtin_uadd_overflow(x, -1, &word) + 2 * __builtin_usub_overflow(x, 1, &word)": 1,
    "__builtin_isfpclass(y, 0x10) + 2 * __builtin_isfinite(y) + 4 * __builtin_isnormal(y) + 8 * isnormal(y)": 3,
    "__builtin_sqrt(x + 0.0) + __builtin_floorf(y)": math.sqrt(0x12345600) - 1,
    "cuCimag(cuCdiv(make_cuDoubleComplex(x, 0), make_cuDoubleComplex(0, 2)))": -0x12345600 / 2,
    "CUDART_PI_F + double(cuda::std::numeric_limits<short>::max())": float(np.float32(math.pi)) + 32767,
}
HOST_PROGRAM = """
#include <cstdio>
int lane;
{functions}
template <class Out, class... In> void run(void (*function)(Out *, const In *...), const char *name) {{
  static long long inputs[3][{lanes}];
  static Out out[{lanes}];
  char path[300];
  for (int place = 0; place < sizeof...(In); place++) {{
    snprintf(path, sizeof path, "%s.%d", name, place);
    FILE *file = fopen(path, "rb");
    fread(inputs[place], 1, sizeof inputs[place], file), fclose(file);
  }}
  for (lane = 0; lane < {lanes}; lane++) {{
    int place = 0;
    function(out, (const In *)inputs[place++]...);  // clang takes arguments from the left.
  }}
  FILE *file = fopen(name, "wb");
  fwrite(out, 1, sizeof out, file), fclose(file);
}}
int main() {{ {calls} }}
"""


@pytest.fixture(scope="module")
def module():
    start = "int t = threadIdx.x, b = blockIdx.x;"
    kernels = [f"__global__ void {name}(int *cells) {{ {start} {body} }}" for name, (body, _) in ORDERS.items()]
    values = "".join(f"*out++ = {each};" for each in VALUES)
    kernels.append(f"__global__ void values(double *out, int x, float y) {{ int spare; unsigned word; {values} }}")
    return simt.cpp("\n".join([HEADERS, *kernels]))


@pytest.mark.parametrize("name", ORDERS)
def test_scopes_orders_and_tiles_give_just_the_order_that_they_promise(module, name):
    launch, cells, words = module[name][2, 128], np.zeros(256, np.int32), ORDERS[name][1]
    if words is None:
        launch(cells)
        assert cells.any()
    else:
        with pytest.raises(KernelFault, match=words) as fault:
            launch(cells)
        assert "simt/cpp/include" not in str(fault.value)


@pytest.mark.parametrize(("other", "races"), [("x = *cell", False), ("atomicAdd(cell, 1)", False), ("*cell = 1", True)])
def test_an_atomic_load_races_only_with_another_streams_store(other, races):
    module = simt.cpp(f"""#include <cuda/atomic>
        __global__ void load(int *cell) {{ cuda::atomic_ref<int>(*cell).load(); }}
        __global__ void other(int *cell) {{ int x; {other}; }}""")
    cell = cuda.to_device(np.zeros(1, np.int32))
    module.load[1, 1, cuda.stream()](cell)
    with pytest.raises(KernelFault, match="atomically reads") if races else nullcontext():
        module.other[1, 1, cuda.stream()](cell)
    cuda.synchronize()


@pytest.mark.parametrize(("signal", "races"), [("load()", True), ("fetch_add(0)", False)])
def test_an_atomic_load_hands_nothing_over(signal, races):
    module = simt.cpp(f"""#include <cuda/atomic>
        __global__ void k(int *cells) {{
            cuda::atomic_ref<int> flag(cells[0]);
            if (blockIdx.x == 0) {{ cells[1] = 1; __threadfence(); flag.{signal}; }}
            else {{ cells[2] = flag.load(); __threadfence(); cells[3] = cells[1]; }}
        }}""")
    # With a chosen schedule, in which block 0 is first, no other order is tried.
    findings = module.k[2, 1].run([np.zeros(4, np.int32)], schedule=simt.WarpByWarp()).findings
    assert [finding.kind for finding in findings] == ["race"] * races


def test_builtins_and_small_headers(module):
    module.values[1, 1](out := np.zeros(len(VALUES)), 0x12345600, -1e-40)
    assert dict(zip(VALUES, out.tolist(), strict=True)) == VALUES


@pytest.mark.parametrize(("options", "left"), [("", 2.0**-26), ("-fmad=false", 0)])
def test_fusing_can_be_turned_off(options, left):
    cells = np.float32([1 + 2.0**-13, 1 + 2.0**-12])
    simt.cpp("__global__ void k(float *x) { x[0] = x[0] * x[0] - x[1]; }", options).k[1, 1](cells)
    assert cells[0] == left


def test_a_shuffle_without_a_mask_is_explained():
    with pytest.raises(CompileError, match="need __shfl_down_sync, with a mask"):
        simt.cpp("__global__ void k(int *out) { *out = __shfl_down(*out, 1); }")


@pytest.mark.slow
@pytest.mark.parametrize("small", ["half", "bfloat16"])
def test_the_host_rounds_small_floats_as_the_gpu_does(small, run_program, write):
    """Runs the recorded kernels' text as host functions."""
    batch = written()[small]
    trials = [each for each in batch.trials if not re.search(r"= h\w+\(a\)", each.source)]  # hexp is the device's.
    calls = []
    for each in trials:
        for place, array in enumerate(each.inputs):
            array.tofile(write(f"{each.name}.{place}", ""))
        calls.append(f'run({each.name}, "{each.name}");')
    functions = batch._replace(trials=trials).source.replace("__global__", "").replace("threadIdx.x", "lane")
    program = HOST_PROGRAM.format(functions=functions, calls="\n".join(calls), lanes=trials[0].threads)
    assert run_program(write("host.cu", program)).status == 0
    results = {each.name: each.result([np.fromfile(each.name, each.outputs[0].dtype)]) for each in trials}
    assert len(results) > 100 and differing(results, Recording.load(RECORDING)) == {}
