"""A race's fix names the kind of wait that the kernel needs, and following it ends the race."""

import numpy as np
import pytest

from tests.checks.test_fixes import outcome

ROUNDS = "for _ in range(2):\n    v = a[(i + 1) % 32]\n    {0}\n    a[i] = v + 1\n    {1}"
LOCK = """while cuda.atomic.cas(n, 0, 0, 1) != 0: pass
cuda.threadfence()
out[0] += 1
cuda.threadfence()
{}"""
FLAG = """if i == 0:
    a[0] = 7
    {2}
    {0}
else:
    while {1} == 0: pass
    {2}
    out[0] = a[0]"""
RAISE, POLL, FENCE = "cuda.atomic.exch(n, 0, 1)", "cuda.atomic.add(n, 0, 0)", "cuda.threadfence()"
GRID_SYNC = "cuda.cg.this_grid().sync()"


def run(body, shape):
    return outcome(body, shape, np.zeros(64, np.int32), np.arange(64, dtype=np.int32), np.zeros(1, np.int32))


def fixes(body, shape):
    return {finding.array: finding.fix for finding in run(body, shape).findings}


@pytest.mark.parametrize("shape", [(1, 8), (4, 2)])
@pytest.mark.parametrize(
    "body",
    [
        "if n[0] == 0 and cuda.atomic.exch(n, 0, 1) == 0: out[0] = 1",
        "if n[0] == 0: cuda.atomic.cas(n, 0, 0, 1)",
        "if i > n[0]: cuda.atomic.max(n, 0, i)",
        "out[i] = n[0]\ncuda.atomic.add(n, 0, 1)",
    ],
)
def test_a_look_before_an_atomic(body, shape):
    assert fixes(body, shape)["n"].startswith("Go by the value that the atomic returns")


def test_a_total_that_is_read_too_soon_needs_a_barrier_but_a_ticket_does_not():
    fix = fixes("cuda.atomic.add(n, 0, 1)\nout[i] = n[0]", (1, 8))["n"]
    assert fix.startswith("Call cuda.syncthreads() between line 4 and line 5") and "what the atomic returns" in fix


@pytest.mark.parametrize(
    ("barrier", "shape"), [("cuda.syncwarp()", (1, 32)), ("cuda.syncthreads()", (1, 32)), (GRID_SYNC, (4, 8))]
)
def test_the_second_barrier_is_of_the_first_ones_kind(barrier, shape):
    assert fixes(ROUNDS.format(barrier, ""), shape)["a"].startswith(f"Call {barrier} after line 7, before line 5 runs")
    assert not fixes(ROUNDS.format(barrier, barrier), shape)


def test_a_syncwarp_is_not_offered_between_warps():
    assert "cuda.syncthreads()" in fixes("a[i] = 1\ncuda.syncwarp()\nout[i] = a[63 - i]", (1, 64))["a"]


def test_a_syncwarp_whose_mask_is_too_small():
    body = "a[i] = 1\ncuda.syncwarp(0xFFFF << (i & 16))\nout[i] = a[31 - i]"
    assert "its mask" in fixes(body, (1, 32))["a"]


def test_data_under_a_lock_with_a_plain_release():
    found = fixes(LOCK.format("n[0] = 0"), (4, 1))
    assert "cuda.atomic.exch on line 8" in found["n"] and found["out"] == "Mend that one first."
    assert not fixes(LOCK.format("cuda.atomic.exch(n, 0, 0)"), (4, 1))


@pytest.mark.parametrize(("post", "wait"), [("n[0] = 1", POLL), (RAISE, "n[0]"), ("n[0] = 1", "n[0]")])
@pytest.mark.parametrize("fence", [FENCE, "pass"])
def test_data_behind_a_plain_flag(post, wait, fence):
    found = fixes(FLAG.format(post, wait, fence), (2, 1))
    assert ("atomic.exch" in found["n"], "atomic.add" in found["n"]) == (post != RAISE, wait != POLL)
    assert found["a"].startswith("Mend that one first.") and (FENCE in found["a"]) == (fence != FENCE)
    assert not fixes(FLAG.format(RAISE, POLL, FENCE), (2, 1))


def test_a_search_is_no_wait():
    body = "a[i] = i\nj = 0\nwhile a[j] < 5: j += 1\nout[i] = j"
    assert "cuda.syncthreads()" in fixes(body.replace("= i\n", "= i + 1\n"), (1, 8))["a"]


@pytest.mark.parametrize(
    ("body", "shape", "missing"),
    [
        ("t = cuda.threadIdx.x\na[t] += 1", (2, 8), "blockIdx.x"),
        ("t = cuda.threadIdx.x\nout[t] = a[t]", (2, 8), "blockIdx.x"),
        ("a[i] += 1", (1, (8, 2)), "threadIdx.y"),
    ],
)
def test_a_coordinate_that_the_kernel_forgot(body, shape, missing):
    [finding] = [each for part in run(body, shape) for each in part]
    assert finding.fix.startswith(f"Bring {missing} into the index")


def test_one_total_for_all_is_a_lost_update():
    assert "atomic" in fixes("n[0] += cuda.threadIdx.x", (2, 1))["n"]


@pytest.mark.parametrize(("index", "words"), [("i", "Each block has its own s"), ("cuda.threadIdx.x + 1", "Guard")])
def test_a_shared_array_indexed_by_the_place_in_the_grid(index, words):
    assert fixes(f"s = cuda.shared.array(8, np.int32)\ns[{index}] = 1", (2, 8))["s"].startswith(words)


@pytest.mark.parametrize(
    ("body", "fix"),
    [
        ("out[i] == a[i]", "Assign with a single =."),
        ("cuda.syncthreads", "Add () after the name."),
        ("out = a[i] + 1", "Assign to a cell"),
        ("a = a[i]\nout[i] = a", None),
        ("out = out[1:]", None),
    ],
)
def test_likely_typos(body, fix):
    advice = run(body, (1, 8)).advice
    assert [(each.kind, each.lines, each.fix[: len(fix)]) for each in advice] == [("likely-typo", [4], fix)] * bool(fix)
