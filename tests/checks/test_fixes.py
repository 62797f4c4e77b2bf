"""Advice on a whole launch, and fixes that must fit the kernel at hand."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.cuda.random import create_xoroshiro128p_states, xoroshiro128p_uniform_float32
from tests.loading import execute


def outcome(body, shape, *args):
    scope = {"cuda": cuda, "np": np}
    lines = "".join(f"    {line}\n" for line in ["i = cuda.grid(1)", *body.split("\n")])
    execute(f"@cuda.jit\ndef k(out, a, n):\n{lines}", "kernel.py", scope)
    return scope["k"][shape].run(args or (np.zeros(100, np.float32), np.ones(100, np.float32), 100))


@pytest.mark.parametrize(
    "body",
    [
        "if i < out.size: out[i] = a[i]",
        "if i >= len(out): return\nout[i] = a[i]",
        "if n > i: out[i] = a[i]",
        "if i <= n - 1: out[i] = a[i]",
        "if 0 < i < a.size - 1: out[i] = a[i - 1] + a[i + 1]",
        "j = cuda.blockIdx.x * 32 + cuda.threadIdx.x\nif j < n: out[j] = 1",
    ],
)
def test_a_grid_that_is_rounded_down_leaves_cells_uncovered(body):
    [advice] = outcome(body, (3, 32)).advice
    assert advice.kind == "uncovered" and "96 threads along x" in advice.summary and "4 of 32" in advice.fix
    assert outcome(body, (4, 32)) == ([], [])


def test_a_missing_axis_is_uncovered():
    body, args = (
        "x, y = cuda.grid(2)\nif x < out.shape[0] and y < out.shape[1]: out[x, y] = 1",
        (np.zeros((9, 9)), 0, 0),
    )
    [advice] = outcome(body, (1, 32), *args).advice
    assert "no y axis" in advice.fix


@pytest.mark.parametrize(
    "body",
    [
        "if i < n:\n    for j in range(i, n, cuda.gridsize(1)): out[j] = 1",
        "while i < n:\n    out[i] = 1\n    i += 64",
        "if i < n: out[i] = 1\nif i + 64 < n: out[i + 64] = 1",
        "if 2 * i < n: out[2 * i] = out[2 * i + 1] = 1",
        "out[i] = 1 if i < 77 else 2",
        "if cuda.threadIdx.x < n: out[i] = 1",
    ],
)
def test_a_small_grid_on_purpose(body):
    assert outcome(body, (2, 32)) == ([], [])


@pytest.mark.parametrize(
    ("line", "wide"),
    [
        ("out[i] = a[i] * 0.5", 0),
        ("out[i] = -(a[i] / 2)", 0),
        ("half = a[i] * 0.5\nout[i] = half", 0),
        ("if a[i] > 0: out[i] = a[i] * a[i] + 10", 0),
        ("out[i] = a[i] * 0.1", 1),
        ("out[i] = a[i] * 0.5 + a[0]", 2),
    ],
)
def test_float64_is_what_the_compiler_leaves(line, wide):
    assert [each.kind for each in outcome(line, (1, 4)).advice] == ["float64-literal"] * bool(wide)
    scope = {"cuda": cuda}
    execute("@cuda.jit\ndef k(out, a):\n    i = 0\n    " + line.replace("\n", "\n    "), "kernel.py", scope)
    assert simt.costs(scope["k"][1, 1], *np.ones((2, 4), np.float32)).total.float64_operations == wide


def test_a_failed_assert_is_advice():
    findings, [advice] = outcome("assert i < 3\nout[i] = 1", (1, 8))
    assert (findings, advice.kind, advice.count, advice.lines) == ([], "silent-stop", 5, [4])


def test_more_shared_memory_than_older_cards_take():
    body = "s = cuda.shared.array({}, np.int32)\ns[i] = 1"
    assert [each.kind for each in outcome(body.format(12_289), (1, 1)).advice] == ["large-shared-memory"]
    assert not outcome(body.format(12_288), (1, 1)).advice


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("if i > 3: return\n{}", "instead of returning"),
        ("if i < 3:\n    {}", "out of the branch"),
        ("assert i < 3\n{}", "stops on line 4"),
    ],
)
@pytest.mark.parametrize("barrier", ["cuda.syncthreads()", "cuda.cg.this_grid().sync()"])
def test_the_fix_for_a_skipped_barrier_fits_how_it_was_skipped(body, words, barrier):
    findings, advice = outcome(body.format(barrier), (2, 8))
    [fix] = [each.fix for each in (*findings, *advice) if "barrier" in each.kind]
    assert words in fix


def test_a_spin_loop_with_exclusive_branches_lacks_fences():
    body = """while True:
    if i == 0:
        a[0] = 7
        cuda.atomic.add(n, 0, 1)
        break
    elif cuda.atomic.add(n, 0, 0) == 1:
        out[i] = a[0]
        break"""
    [race] = outcome(body, (1, 64), np.zeros(64), np.zeros(1), np.zeros(1, np.int32)).findings
    assert "threadfence" in race.fix and "syncthreads" not in race.fix


def test_a_fault_in_cuda_random_is_shown_at_the_call():
    @cuda.jit
    def k(out, rng):
        i = cuda.grid(1)
        out[i] = xoroshiro128p_uniform_float32(rng, i)

    [finding] = k[1, 8].run((np.zeros(8), create_xoroshiro128p_states(4, seed=1))).findings
    assert finding.summary == "index 4 is outside rng, which has 4 elements"
    assert [site.span.text for site in finding.sites] == ["xoroshiro128p_uniform_float32(rng, i)"]
