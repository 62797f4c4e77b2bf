"""The bytes, operations and occupancy that simt.costs finds."""

import json
import math
import re
from base64 import b64decode
from xml.etree import ElementTree

import numpy as np
import pytest

import simt
from simt import cuda
from simt.checks.roofline import card, counter, footprint, plot
from simt.checks.roofline.bounds import Roofline
from simt.errors import ArgumentError

THREADS = 128
TWO, ONE = np.float32(2), np.float32(1)


def costs_of(function, dtype=np.float32, **options):
    """All the inputs are equal, which must not pass for work done twice."""
    arrays = np.zeros(THREADS, dtype), np.ones(8 * THREADS, dtype)
    return simt.costs(cuda.jit(function)[2, THREADS // 2], *arrays, **options)


def multiply_add(out, a):
    i = cuda.grid(1)
    out[i] = a[i] * a[i + 1] + a[i + 2]


def repeated(out, a):
    i = cuda.grid(1)
    out[i] = max(a[i] * a[i + 1], ONE)
    if i % 2:
        out[i] = min(out[i], a[i + 1] * a[i])


def invariant(out, a):
    i, total = cuda.grid(1), ONE
    for _ in range(10):
        total = total / TWO - abs(a[i] * a[i])
    out[i] = total


def constants(out, a):
    i, factor = cuda.grid(1), ONE
    for _ in range(10):
        factor = factor * TWO + ONE
    out[i] = abs(a[i] * ONE) * factor


def dead(out, a):
    i, kept = cuda.grid(1), cuda.local.array(2, np.float32)
    kept[0], kept[1] = a[i] + TWO, a[i + THREADS] * TWO
    out[i] = kept[0]


def overwritten(out, a):
    i = cuda.grid(1)
    for k in range(8):
        out[i] = a[i + k * THREADS] * TWO


def sunk(out, a):
    i = cuda.grid(1)
    x = a[8 * i] * TWO
    if i % 4 == 0:
        out[i] = x


def uneven(out, a):
    i = cuda.grid(1)
    x = a[i]
    for _ in range(i % 32):
        x *= TWO
    out[i] = x


def through_shared(out, a):
    tile, t, total = cuda.shared.array(64, np.float32), cuda.threadIdx.x, ONE
    for k in range(4):
        tile[t] = a[k * THREADS + cuda.grid(1)] + TWO
        cuda.syncthreads()
        total = max(total, tile[63 - t] * TWO)
        cuda.syncthreads()
    out[cuda.grid(1)] = total


def written_first(out, a):
    i = cuda.grid(1)
    out[i] = a[0]
    cuda.syncthreads()
    a[THREADS + i] = out[i ^ 1]


def functions(out, a):
    x = a[cuda.grid(1)]
    out[cuda.grid(1)] = max(math.exp(x), TWO / x, ONE / x, x / TWO)


@pytest.mark.parametrize(
    ("function", "operations", "read", "written"),
    [
        (multiply_add, 2, 4.25, 4),
        (repeated, 1, 4.25, 4),
        (invariant, 1 + 9 + 10, 4, 4),
        (constants, 1, 4, 4),
        (dead, 1, 4, 4),
        (overwritten, 1, 4, 4),
        (sunk, 0.25, 8, 4),
        (uneven, 15.5, 4, 4),
        (through_shared, 8, 16, 4),
        (written_first, 0, 0.25, 8),
    ],
)
def test_only_what_a_compiler_must_keep_is_counted(function, operations, read, written):
    found = costs_of(function).roofline
    counts = sum(found.operations.values()), found.bytes_read, found.bytes_written
    assert [count / THREADS for count in counts] == [operations, read, written]


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64"])
def test_each_type_has_its_unit(dtype):
    assert costs_of(multiply_add, dtype).roofline.operations == {dtype: 2 * THREADS}


def test_integers_set_no_bound():
    costs = costs_of(multiply_add, np.int32)
    assert not costs.roofline.operations and "<img" not in costs._repr_html_()


def test_divisions_by_one_number_share_its_reciprocal():
    assert costs_of(functions).roofline.operations == {"float32": 4 * THREADS, card.SPECIAL: 2 * THREADS}


@pytest.mark.parametrize("function", [uneven, through_shared, multiply_add])
def test_counts_survive_the_bounds_on_memory(function, monkeypatch):
    whole = costs_of(function).roofline
    monkeypatch.setattr(counter, "_MOST_NODES", 5)
    monkeypatch.setattr(footprint, "_MOST_KEPT", 0)
    assert costs_of(function).roofline == whole


def test_cpp_counts_as_python_does_and_follows_halves_through_words():
    pytest.importorskip("ziglang")
    module = simt.cpp("""
    #include <cuda_fp16.h>
    __global__ void multiply_add(float *out, const float *a) {
        int i = blockIdx.x * blockDim.x + threadIdx.x;
        out[i] = fmaf(a[i], a[i + 1], a[i + 2]);
    }
    __global__ void pairs(float *a) {
        half2 x[2];
        for (int j = 0; j < 2; ++j) x[j] = reinterpret_cast<half2 *>(a)[2 * threadIdx.x + j];
        for (int j = 0; j < 2; ++j) x[j] = __hfma2(x[j], x[j], x[j]);
        reinterpret_cast<half2 *>(a)[2 * threadIdx.x] = x[0] + x[1];
    }""")
    out, a = np.zeros(THREADS, np.float32), np.ones(8 * THREADS, np.float32)
    assert simt.costs(module.multiply_add[2, 64], out, a).roofline == costs_of(multiply_add).roofline
    assert simt.costs(module.pairs[1, 32], a).roofline.operations == {"float16": 32 * 10}


def test_the_cache_spares_the_memory_and_idle_multiprocessors_do_nothing():
    small = Roofline({"float32": 256}, 2**20, 2**20, 2**21, blocks=1)
    assert small.bound == "memory" and small.floors["memory"] == 0
    assert small.floors["float32"] == 1 / card.HERTZ == small.scaled(132).floors["float32"]
    assert small.scaled(1074).seconds == pytest.approx(2 * 2**30 / 3.352e12, rel=1e-3)


def test_the_report_as_json_and_html():
    costs = costs_of(through_shared, registers=64)
    saved = json.loads(json.dumps(costs.to_json()))
    assert saved["roofline"]["bound"] == "memory" and saved["occupancy"]["shared_bytes"] == 256
    assert saved["occupancy"]["limited_by"] == ["registers"] and "if registers allow" not in str(costs)
    drawing = ElementTree.fromstring(b64decode(re.search(r'base64,([^"]+)', costs._repr_html_())[1]))
    assert "this launch, each byte moved once: 0.4 a byte, up to 2% of the peak" in drawing.itertext()


@pytest.mark.parametrize("unit", card.OPERATIONS_A_CLOCK)
@pytest.mark.parametrize("count", [1, 10**6, 10**13])
def test_the_plot_holds_its_points(unit, count):
    drawing = ElementTree.fromstring(plot.svg(Roofline({unit: count}, 10**6, 0, 10**8, 1)))
    left, top, width, height = map(float, drawing.get("viewBox").split())
    dots = drawing.findall("{*}circle")
    assert len(dots) == 4
    assert all(0 < float(dot.get("cx")) - left < width and 0 < float(dot.get("cy")) - top < height for dot in dots)


def test_dynamic_shared_memory_takes_room():
    launch = cuda.jit(multiply_add)[1, 128, 0, 40_000]
    occupancy = simt.costs(launch, np.zeros(128), np.ones(130)).occupancy
    assert (occupancy.blocks, occupancy.limited_by) == (5, ["shared memory"])


@pytest.mark.parametrize("bad", [0, 256, 32.0, "32"])
def test_a_bad_count_of_registers_is_refused_before_the_launch(bad):
    out = np.zeros(32)
    with pytest.raises(ArgumentError, match="registers must be a whole number from 1 to 255"):
        simt.costs(cuda.jit(multiply_add)[1, 32], out, np.ones(34), registers=bad)
    assert not out.any()
