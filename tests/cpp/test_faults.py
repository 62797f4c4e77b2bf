"""The faults that C++ brings, each in the user's own words and at the user's own text."""

from functools import cache

import numpy as np
import pytest

import simt
from simt.cpp.errors import DeviceAssertion, DeviceTrap
from simt.errors import CompileError, LaunchError

pytest.importorskip("ziglang")
PRELUDE = """#include <cassert>
struct Hit { char kind; double distance; int spare; };
struct Grid { int cells[2][4]; int after; };
__device__ int forgets(int x) { if (x) return 1; }
__device__ int endless(int x) { return x + endless(x); }
__device__ int undefined(int x);
__device__ Hit hits[8];
__device__ Grid grid;
template <int N> __device__ int nested(int x) { if constexpr (N) return nested<N - 1>(x); else return x; }
template <int N> __device__ int doubling(int x) { return doubling<N - 1>(x) * doubling<N - 1>(x + 1); }
template <> __device__ int doubling<0>(int x) { return x; }
"""
# A body, and the finding's kind, the start of its summary, and the text under its last caret.
FAULTS = {
    "next_row": (
        "__shared__ int tile[4][8]; tile[0][t + 1] = 1;",
        ("out-of-bounds", "index 8 is outside axis 1 of tile", "tile[0][t + 1]"),
    ),
    "member_row": (
        "out[t] = grid.cells[1][t];",
        ("out-of-bounds", "index 4 is outside axis 1 of grid.cells", "grid.cells[1][t]"),
    ),
    "constant_index": (
        "int a[2] = {}, b = 0; out[t] = a[2] + b;",
        ("out-of-bounds", "index 2 is outside a", "a[2]"),
    ),
    "past_the_end": (
        "/* é */ int *p = out + 1; p[t] += 1;",
        ("out-of-bounds", "index 8 is outside out, which has 8", "p[t]"),
    ),
    "null": (
        "int *p = t ? out : nullptr; atomicAdd(p, 1);",
        ("out-of-bounds", "p is a null pointer", "atomicAdd(p, 1)"),
    ),
    "misaligned": (
        "int2 v = *(int2 *)(out + 1);",
        ("misaligned", "out is used at byte 4", "*(int2 *)(out + 1)"),
    ),
    "unset_each_lap": (
        "for (int i = 0; i < 2; i++) { int v; if (!i) v = 1; out[t] = v; }",
        ("uninitialized", "v, which was never set", "out[t]"),
    ),
    "unset_field": (
        "Hit a, b; a.kind = 1; b = a; out[t] = b.spare;",
        ("uninitialized", "a.spare, which was never set", "out[t]"),
    ),
    "spare_field_read_back": (
        "Hit a; a.kind = 1; hits[t] = a; out[t] = hits[t].spare;",
        ("uninitialized", "hits[0]", "out[t]"),
    ),
    "unset_pointer": ("int *p; if (t) p = out + t; *p = 1;", ("uninitialized", "p, which was never set", "*p")),
    "unset_pointer_to_a_variable": (
        "int *p; if (t) p = &t; out[t] = *p;",
        ("uninitialized", "p, which was never set", "*p"),
    ),
    "printed": ('int v; printf("%d", v);', ("uninitialized", "v, which was never set, is printed", 'printf("%d", v)')),
    "no_result": ("out[t] = forgets(t);", ("uninitialized", "the result of forgets", "out[t]")),
    "unwritten_heap": ("out[t] = *new int;", ("uninitialized", "the memory from malloc, which", "out[t]")),
    "past_a_block": (
        "int *p = new int[4]; p[t] = 1;",
        ("out-of-bounds", "p leaves the memory that malloc or new gave", "p[t]"),
    ),
    "freed": ("int *p = new int; delete p; *p = 1;", ("out-of-bounds", "p points to memory that was freed", "*p")),
    "race": ("int &cell = out[t / 2]; cell = t;", ("race", "two threads", "cell")),
    "endless_loop": (
        "for (unsigned char i = 0; i < 300; i++) out[t] = 1;",
        ("deadlock", "the kernel can never", "for"),
    ),
    "steps_over": (
        "for (int i = 0; i != 7; i += 2) out[t] = 1;",
        ("deadlock", "the kernel can never finish: a loop's counter has stepped over its bound, to 8", "for"),
    ),
    "strides_over": (
        "for (size_t i = t; i != 100; i += blockDim.x) out[t] = 1;",
        ("deadlock", "the kernel can never finish: a loop's counter", "for"),
    ),
    "steps_under": (
        "int i = 9, step = out[t] + 6; do i -= step; while (i != 0);",
        ("deadlock", "the kernel can never finish: a loop's counter", "i"),
    ),
    "never_breaks": (
        "for (int i = 0;; i += 4) if (t == i) break;",
        ("deadlock", "the kernel can never finish: a loop's counter", "for"),
    ),
    "never_breaks_either_way": (
        "for (int i = 0; i != 7; i += 1 << 29) if (out[t]) break;",
        ("deadlock", "the kernel can never", "for"),
    ),
    "never_negative": (
        "for (unsigned i = t; i >= 0; i--) out[t] = 1;",
        ("deadlock", "the kernel can never finish: a loop waits for an unsigned", "for"),
    ),
}
CLEAN = {
    "meets_its_bound": "for (int i = t; i != t - 60; i += -6) out[t] = 1;",
    "meets_it_after_wrapping": "for (unsigned i = 0; i != 1u << 29; i += 3u << 29) out[t] = 1;",
    "leaves_another_way": "out[t]++; for (int i = 0; i != 7; i += 2) for (int j = 0; j < i; j++) if (j > 20) return;",
    "breaks_on_either": "for (int i = 0;; i += 2) if (i == 3 || i > 8 + t) break; out[t] = 1;",
    "pointer_meets_its_end": "for (int *p = out; p != out + 8; p += 2) if (p == out + t / 2 * 2) p[t % 2] = 1;",
    "padding": "Hit a; a.kind = 1; hits[t] = a; Hit b = hits[t]; out[t] = b.kind;",
    "flattened": "__shared__ int tile[2][4]; (&tile[0][0])[t] = 1; int *end = &tile[1][4]; out[t] = end[t - 8];",
    "heap_goes_round": "for (int i = 0; i < 12; i++) { auto p = new char[600000 + t]; *p = t; delete[] p; } ++out[t];",
}
ERRORS = {
    "assertion": ("assert(t < 3);", DeviceAssertion, "thread 3 .*Assertion `t < 3` failed"),
    "freed_twice": ("void *p = malloc(4); free(p); free(p);", DeviceTrap, "freed before"),
    "no_function": ("((int (*)(int))out)(1);", DeviceTrap, "leads to no device function"),
    "too_deep": ("out[t] = endless(t);", LaunchError, "256 calls deep"),
    "not_defined": ("out[t] = undefined(t);", CompileError, r"none of the program's files defines it(.|\n)*\^{12}"),
    "too_nested": ("out[t] = nested<200>(t);", CompileError, "nested 128 deep"),
    "too_many_calls": ("out[t] = doubling<40>(t);", CompileError, "limit of 500,000 instructions"),
    "too_large": ("int a[200000]; a[t] = 1;", CompileError, "a takes 800,000 bytes of local memory"),
}


@cache
def kernels():
    bodies = CLEAN | {name: body for name, (body, *_) in (FAULTS | ERRORS).items()}
    return simt.cpp(
        PRELUDE
        + "".join(f"__global__ void {n}(int *out) {{\n\tint t = threadIdx.x; {b}\n}}\n" for n, b in bodies.items())
    )


def launch(name):
    kernels()[name][1, 8](out := np.zeros(8, np.int32))
    return out


@pytest.mark.parametrize("name", FAULTS)
def test_fault(name):
    with pytest.raises(simt.KernelFault) as caught:
        launch(name)
    (finding,), (kind, summary, text) = caught.value.findings, FAULTS[name][1]
    span = finding.sites[-1].span
    assert (finding.kind, finding.summary[: len(summary)], span.text) == (kind, summary, text)
    assert (span.source.filename, span.source.function) == ("kernels.cu", name)


@pytest.mark.parametrize("name", CLEAN)
def test_no_fault(name):
    assert launch(name).tolist() == [1] * 8


@pytest.mark.parametrize("name", ERRORS)
def test_error(name):
    _, kind, message = ERRORS[name]
    with pytest.raises(kind, match=message):
        launch(name)


def test_a_volatile_warp_reduction_is_told_of_syncwarp():
    module = simt.cpp("""
    __global__ void fold(int *a) {
      volatile int *cells = a;
      for (int distance = 16; distance; distance /= 2) cells[threadIdx.x] += cells[threadIdx.x + distance];
    }""")
    [race] = module.fold[1, 32].run([np.ones(64, np.int32)]).findings
    assert "volatile" in race.why and "__syncwarp()" in race.fix


@cache
def boxes():
    return simt.cpp("""
        struct Box { long long id; int top, items[4], *data; };
        __device__ Box *box, kept[2];
        __global__ void on_the_heap() { box = new Box; box->data = new int[8]; }
        __global__ void elsewhere() { box = kept + 1; }
        __global__ void member() { box->top = threadIdx.x; }
        __global__ void item() { box->items[2] = threadIdx.x; }
        __global__ void data() { box->data[3] = threadIdx.x; }
        __global__ void fresh() { int *p = new int[4]; box->top = p[2]; delete[] p; }
        __global__ void beyond() { box[1].top = 1; }
    """)


@pytest.mark.parametrize(
    ("home", "kernel", "words"),
    [
        ("on_the_heap", "member", "two threads use box.top, "),
        ("on_the_heap", "item", "two threads use box.items, "),
        ("on_the_heap", "data", "two threads use box.data[3], "),
        ("on_the_heap", "fresh", "p[2], which nothing wrote"),
        ("elsewhere", "member", "two threads use box.top, "),
        ("elsewhere", "beyond", "box.top would be at byte 88, outside memory that has 80 bytes"),
    ],
)
def test_a_report_gives_only_an_index_that_the_name_can_take(home, kernel, words):
    boxes()[home][1, 1]()
    with pytest.raises(simt.KernelFault) as caught:
        boxes()[kernel][1, 2]()
    assert caught.value.findings[0].summary.startswith(words)


def test_a_rerun_may_store_to_memory_from_malloc():
    file = simt.cpp("""
        __global__ void make(int **block) { *block = (int *)malloc(64); }
        __global__ void use(int *out, int *data, int *flag) {
            if (blockIdx.x == 0) { *data = 7; __threadfence(); atomicExch(flag, 1); }
            else { while (atomicAdd(flag, 0) == 0) {} __threadfence(); *out = *data; }
        }""")
    file.make[1, 1](block := np.zeros(1, np.uint64))
    assert not file.use[2, 1].run((block.tobytes(), np.zeros(1, np.int32), np.zeros(1, np.int32))).findings
