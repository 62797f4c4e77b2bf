"""What an H100 refuses is refused here, and its near neighbours that the card runs are run."""

import numpy as np
import pytest

import simt
from simt import cuda
from tests.loading import execute

PACKED = np.dtype([("id", "i4"), ("x", "f8")])
NAMES = {
    "np": np,
    "cuda": cuda,
    "BIG": np.arange(20_000, dtype=np.float32),
    "FULL": np.arange(16_384, dtype=np.float32),
    "HALF": np.arange(10_000, dtype=np.float32),
}
SHARED, LOCAL = (f"s = cuda.{space}.array(4, np.int32); s[i] = 1; " for space in ("shared", "local"))


def launch(body, a=None, dynamic=0, **options):
    scope = dict(NAMES)
    execute(f"def k(out, a):\n    i = cuda.grid(1)\n    {body}\n", "kernel.py", scope)
    cuda.jit(scope["k"], **options)[1, 1, 0, dynamic](np.zeros(1), np.arange(16, dtype=np.int32) if a is None else a)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("out[0] = BIG[i]", "constant memory to 80,000"),
        ("out[0] = HALF[i] + HALF[i + 1]", "Each mention of HALF"),
        (LOCAL + "out[0] = cuda.atomic.add(s, 0, 1)", "an atomic is used on s, which is in local"),
        (LOCAL + "cuda.stwb(s, 0, 2)", "a cache hint"),
        (SHARED + "out[0] = cuda.ldcg(s, 0)", "a cache hint is used on s, which is in shared"),
        ("out[0] = a[1:9].view(np.int64)[0]", "misaligned"),
        ("out[0] = a[1:9].view(np.complex128)[0].imag", "misaligned"),
        ("out[0] = a.view(np.uint8)[1:9].view(np.int16)[0]", "misaligned"),
        (SHARED + "s[1] = s[2] = 0; out[0] = s[1:3].view(np.int64)[0]", "misaligned"),
    ],
)
def test_refused(body, words):
    with pytest.raises(simt.SimtError, match=words):
        launch(body)


@pytest.mark.parametrize(
    "body",
    [
        "out[0] = FULL[i]",
        "out[0] = BIG[5] + BIG.size",
        "table = HALF; out[0] = table[i] + table[i + 1]",
        "out[0] = cuda.ldca(FULL, i)",
        LOCAL + "out[0] = cuda.atomic.add(s, 0, 1) if i > 5 else 0",
        "out[0] = a[1:9].view(np.complex64)[0].imag",
        "out[0] = a[2:10].view(np.complex128)[0].imag",
    ],
)
def test_run(body):
    launch(body)


def test_packed_records():
    with pytest.raises(simt.CompileError, match="float64 is not aligned"):
        launch("a[0].x = 1", np.zeros(2, PACKED))
    with pytest.raises(simt.KernelFault, match="misaligned"):
        launch("out[0] = a[1].v[i]", np.zeros(2, [("v", "f8", (2,)), ("id", "i4")]))
    launch("out[0] = a.x[1] + a[1].id; a[0] = a[1]", np.zeros(2, PACKED))
    launch("out[0] = a[1].x", np.zeros(2, [("x", "f8"), ("id", "i4")]))


@pytest.mark.parametrize(("static", "most"), [(40, 8), (47, 1), (48, 0), (64, 163), (200, 27)])
def test_static_and_dynamic_shared_memory_have_one_limit(static, most):
    body = f"s = cuda.shared.array({static * 256}, np.int32); s[i] = 1; out[0] = s[a[0]]"
    launch(body, dynamic=most * 1024)
    with pytest.raises(simt.SimtError, match=f"allows {most * 1024:,} beside"):
        launch(body, dynamic=most * 1024 + 4)


def test_each_resident_block_reserves_a_kilobyte():
    @cuda.jit("void(float32[::1])")
    def k(out):
        tile = cuda.shared.array(4096, np.float32)
        tile[0] = out[0]

    assert k.compile("void(float32[::1])").max_cooperative_grid_blocks(64) == 1716


@pytest.mark.parametrize(
    "options",
    [
        {"launch_bounds": 0},
        {"launch_bounds": 1.5},
        {"launch_bounds": np.int64(32)},
        {"launch_bounds": (32, 1, 1, 1)},
        {"max_registers": "many"},
        {"boundscheck": False},
        {"shared_memory_carveout": 101},
        {"shared_memory_carveout": "most"},
        {"shared_memory_carveout": 0.5},
    ],
    ids=str,
)
def test_bad_options(options):
    with pytest.raises(simt.SimtError):
        launch("pass", **options)


@pytest.mark.parametrize("bounds", [2048, [32, 1], (), (32, 1, 1)], ids=str)
def test_odd_launch_bounds_that_work(bounds):
    launch("pass", launch_bounds=bounds)
