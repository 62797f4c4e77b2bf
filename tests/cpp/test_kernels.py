"""`simt.cpp(...)`: names, arguments, and what `trace`, `costs` and `witness` make of a C++ kernel."""

from functools import cache

import numpy as np
import pytest

import simt
from simt import cuda
from simt.cpp.lowering.printing import Format
from simt.errors import ArgumentError, CompileError, LaunchError
from simt.tracing import load

pytest.importorskip("ziglang")
TEXT = r"""
static __device__ int calls;
template <typename T, int N> __global__ void scale(T *a) { a[threadIdx.x] *= N; atomicAdd(&calls, 1); }
__global__ void count(int *out) { *out = calls; }
namespace inner { __constant__ float weights[2] = {1, 2}; __global__ void weigh(float *a) { *a *= weights[1]; } }
__global__ void __launch_bounds__(64) add(float *out, const float *a, unsigned char n) {
  out[threadIdx.x] = a[threadIdx.x] + n;
}
struct Span { int *data; bool doubles; short steps[2]; };
__global__ void fill(Span s) { s.data[threadIdx.x] = s.steps[threadIdx.x % 2] << s.doubles; }
__global__ void wide(float4 *out, const float4 *a) { out[threadIdx.x] = a[threadIdx.x]; }
__global__ void walk(float *a) {
  __shared__ float tile[4][8];
  float *p = a + threadIdx.x, *q = &tile[1][threadIdx.x], *none = nullptr;
  unsigned wrapped = threadIdx.x - 1;
  *q = *p++;
}
struct Table { int cells[2000]; };
__global__ void look_up(int *out, const __grid_constant__ Table table) { out[threadIdx.x] = table.cells[threadIdx.x]; }
__global__ void scribble(int *out, Table table) { out[threadIdx.x] = table.cells[1] += threadIdx.x; }
__global__ void racy(int *out) { *out += 1; }
__global__ void prints() {
  char word[] = "abc";
  word[1] += threadIdx.x;
  printf("%d %s %s %.1f\n", threadIdx.x - 1, threadIdx.x ? "yes" : "né", word, 0.25f);
}
"""


@cache
def module():
    return simt.cpp(TEXT)


def floats(count=4):
    return np.arange(count, dtype=np.float32)


def test_a_template_shares_the_modules_variables():
    module().calls = 10
    module()["scale<float, 3>"][1, 4](a := floats())
    module().count[1, 1](out := np.zeros(1, np.int32))
    assert (a.tolist(), out[0]) == ([0, 3, 6, 9], 14)


def test_a_variable_is_a_device_array():
    module()["inner::weights"].copy_to_device(np.float32([0, 5]))
    module()["inner::weigh"][1, 1](a := np.ones(1, np.float32))
    assert (a[0], module()["inner::weights"].copy_to_host().tolist()) == (5, [0, 5])


def test_a_file_as_windows_saves_it(tmp_path):
    path = tmp_path / "mes noyaux é.cu"
    path.write_bytes("\ufeff__global__ void k(int *a) { a[N] = 1; }\r\n".encode())
    with pytest.raises(simt.KernelFault) as caught:
        simt.cpp(path, ["-DN=4"]).k[1, 1](np.zeros(4, np.int32))
    span = caught.value.findings[0].sites[0].span
    assert (span.source.filename.endswith(path.name), span.text) == (True, "a[N]")


@pytest.mark.parametrize(("name", "message"), [("scale", "is a template"), ("ad", "It has add")])
def test_a_wrong_name(name, message):
    with pytest.raises(AttributeError, match=message):
        getattr(module(), name)


def test_a_compile_error_is_on_the_users_line():
    with pytest.raises(CompileError, match=r"kernels\.cu:2:23: error: use of undeclared identifier 'x'"):
        simt.cpp("\n__global__ void k() { x; }")


def test_views_aliases_and_structs():
    device = cuda.to_device(floats(8))
    module().add[1, 4](device[4:], device[:4], 1)
    module().add[1, 4](same := floats(), same, np.int64(2))
    module().fill[1, 4]((out := np.zeros(4, np.int32), True, (3, -1)))
    assert device.copy_to_host().tolist() == [0, 1, 2, 3, 1, 2, 3, 4]
    assert (same.tolist(), out.tolist()) == ([2, 3, 4, 5], [6, -2, 6, -2])


@pytest.mark.parametrize(
    ("name", "args", "message"),
    [
        ("add", (floats(), floats()), r"add\(out, a, n\) takes 3 arguments, not 2"),
        ("add", (floats(), np.zeros(4), 1), r"a is declared const float \*: it cannot take an array of float64"),
        ("add", (floats(8)[::2], floats(), 1), "not C-contiguous"),
        ("add", (floats(), 1, floats()), "cannot take the int 1"),
        ("add", (floats(), floats(), 256), "256 does not fit"),
        ("add", (floats(), floats(), 1.5), "cannot take the float 1.5"),
        ("fill", ((None, True),), r"a tuple \(data, doubles, steps\)"),
        ("fill", ((floats(), True, (1, 2)),), r"s\.data is declared int \*"),
    ],
)
def test_a_wrong_argument(name, args, message):
    with pytest.raises(ArgumentError, match=message):
        module()[name][1, 4](*args)


@pytest.mark.parametrize(("name", "wanted", "local_bytes"), [("look_up", [0, 1, 2], 0), ("scribble", [1, 2, 3], 8000)])
def test_a_large_struct_is_copied_only_if_it_is_changed(name, wanted, local_bytes):
    module()[name][1, 3](out := np.zeros(3, np.int32), (np.arange(2000),))
    assert (out.tolist(), module()[name].local_bytes) == (wanted, local_bytes)


def test_launch_bounds():
    with pytest.raises(LaunchError, match="64"):
        module().add[1, 128](floats(128), floats(128), 1)


def test_a_float4_is_one_access():
    total = simt.costs(module().wide[1, 32], floats(128), floats(128)).total
    assert (total.global_loads, total.global_requests, total.sectors) == (32, 2, 32)


def test_a_trace_shows_pointers_as_an_array_and_an_index(tmp_path):
    simt.trace(module().walk[1, 2], floats()).save(tmp_path / "run.json")
    steps = load(tmp_path / "run.json").steps
    assert {each.name: each.values.tolist() for step in steps for each in step.assignments} == {
        "a": ["&a[0]", "&a[0]"],
        "p": ["&a[1]", "&a[2]"],
        "q": ["&tile[1][0]", "&tile[1][1]"],
        "none": ["nullptr", "nullptr"],
        "wrapped": [2**32 - 1, 0],
    }


def test_a_witness():
    assert "depends on the order" in str(simt.witness(module().racy[1, 8], np.zeros(1, np.int32)))


def test_printf(capsys):
    module().prints[1, 2]()
    assert capsys.readouterr().out == "-1 né abc 0.2\n0 yes acc 0.2\n"


@pytest.mark.parametrize(
    ("template", "values", "text"),
    [
        ("%u|%hhd|%#x|%#o|%lld", (-1, 200, 255, 8, 2**64 - 1), "4294967295|-56|0xff|010|-1"),
        ("%c%c|%c|%3s|%.2s", (0xC3, -87, 200, "é", "éé"), "é|\ufffd| é|é"),
        ("%+05d|%-4d|%5.3d|%*d|%%", (3, 3, 3, -3, 1), "+0003|3   |  003|1  |%"),
        ("%e|%G|%05f|%a|%.1a", (1.5, 1e-10, -np.inf, 1.0, 1.5), "1.500000e+00|1E-10| -inf|0x1p+0|0x1.8p+0"),
        ("%c|%.2s|%s|%p|%p|%d", (97, "abc", None, 0, 255), "a|ab|(null)|(nil)|0xff|%d"),
    ],
)
def test_formats_are_cs(template, values, text):
    assert Format(template) % values == text


def test_only_a_pointer_to_each_threads_own_cell_goes_unwatched():
    module = simt.cpp("""
        #define I (blockIdx.x * blockDim.x + threadIdx.x)
        __global__ void own(float *a, int n) { a[I + n] += 1; }
        __global__ void shifted(float *a, int n) { a[I + n] += a[I]; }
        __global__ void wide(float *a, int n) { *(float2 *)(a + I / 2 * 2) = make_float2(I, I); }
    """)
    a = cuda.to_device(np.zeros(16, np.float32))
    races = [
        bool(k[2, 4].run((part, 1)).findings) for part in (a, a[2:]) for k in (module.own, module.shifted, module.wide)
    ]
    assert races == [False, True, True] * 2
