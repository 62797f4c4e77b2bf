"""The machine's quick ways give the results and findings of its plain way, which it takes while steps are watched."""

import random

import numpy as np
import pytest

import simt
from simt import cuda
from simt.ir import codegen
from simt.machine import machine, steps
from simt.machine.events import Observer
from simt.shortcuts.ahead import Ahead
from tests.loading import execute
from tests.machine.branching import branching


class Watching(Observer):
    watches_steps = True


def looping(seed):
    rng = random.Random(seed)

    def index():
        return rng.choice(["k", "k", "k + t", "k % 7", "t", "3", "(k * 5) % a.size", "order[k % order.size]", "k - 2"])

    def statement():
        return rng.choice(
            [
                f"x = (x * 31 + a[{index()}]) & 0xFFFF",
                f"y += a[{index()}] * a[{index()}]",
                f"y = a[{index()}]",
                "x, y = y, x",
                f"if a[{(same := index())}] > y: y, x = a[{same}], k",
                f"if k > t and a[{index()}] > 20: x += 1",
                f"y ^= out[{rng.choice(['i', 'k % out.shape[0]'])}, 2]",
                "out[i, 2] += y",
                f"y += s[{rng.choice(['k % 8', 'k % 9', 't % 8'])}]",
            ]
        )

    start, stop, stride = rng.choice(["0", "t", "b"]), rng.choice(["n", "n + t", "n - b"]), rng.choice(["1", "3", "w"])
    body = [f"    {statement()}" for _ in range(rng.randrange(1, 4))]
    loop = rng.choice(
        [
            [f"for k in range({start}, {stop}, {stride}):", *body],
            [f"for k in range({stop}, {start}, -{stride}):", *body],
            [f"k = {start} + 0", f"while k < {stop}:", *body, f"    k += {stride}", "x += k"],
        ]
    )
    lines = [
        "t, b, w, i = cuda.threadIdx.x, cuda.blockIdx.x, cuda.blockDim.x % 4 + 1, cuda.grid(1)",
        "s, x, y = cuda.shared.array(9, np.int64), 1, 0",
        "if t == 0:",
        "    for j in range(8): s[j] = j",
        "cuda.syncthreads()",
        f"if {rng.choice(['True', 'i % 3 != 1', 't < 2', 'i == 0'])}:",
        *(f"    {line}" for line in loop),
        "out[i, 0], out[i, 1] = x, y",
        *rng.choice([[], [], ["out[i, 2] = 1"]]),
    ]
    source = "def kernel(out, a, order, n):\n" + "".join(f"    {line}\n" for line in lines)
    return cuda.jit(execute(source, f"loop{seed}.py", {"cuda": cuda, "np": np})["kernel"])


def verdict(launch, args, observers=()):
    out = args[0].copy()
    outcome = launch.run((out, *args[1:]), observers=observers)
    kinds = sorted({str(each.kind) for each in (*outcome.findings, *outcome.advice)})
    return kinds, None if outcome.findings else out.tolist()


@pytest.mark.parametrize("seed", range(60))
def test_loops_of_few_lanes(seed):
    rng, (blocks, threads) = np.random.default_rng(seed), [(1, 1), (1, 5), (3, 4), (2, 1)][seed % 4]
    launch = looping(seed)[blocks, threads]
    for n, size in ((70, 100), (90, 100), (70, 60)):
        args = np.zeros((blocks * threads, 3), np.int64), rng.integers(0, 50, size), rng.integers(0, 60, 11), n
        assert verdict(launch, args) == verdict(launch, args, [Watching()])


@pytest.mark.parametrize("seed", range(90))
def test_branches_and_faults_in_compiled_basic_blocks(seed, monkeypatch):
    monkeypatch.setattr(steps, "_WARM", 0)
    rng, (blocks, threads) = np.random.default_rng(seed), [(1, 1), (1, 9), (3, 4), (2, 33)][seed % 4]
    launch, memory = branching(seed)[blocks, threads], cuda.to_device(rng.integers(0, 50, 60))
    for a, n in ((memory, 3), (memory, 3), (memory, 3), (memory[7:40], 5), (memory[::-2], 3)):
        args = np.zeros((blocks * threads, 3), np.int64), a, rng.integers(0, 9, (30, 2)), n
        assert verdict(launch, args) == verdict(launch, args, [Watching()])


@pytest.mark.parametrize("comes_to_it", [False, True])
def test_an_undefined_inner_test_is_a_fault_only_where_lanes_come_to_it(comes_to_it):
    @cuda.jit
    def k(out, first):
        s, t, x = cuda.shared.array(4, np.int64), cuda.threadIdx.x, 0
        if t > 0:
            s[t] = t
        value = s[t]
        if t < first:
            x = 1
        elif value > 1:
            x = 2
        out[t] = x

    kinds, out = verdict(k[1, 4], (np.zeros(4, np.int64), int(not comes_to_it)))
    assert (kinds, out) == ((["uninitialized"], None) if comes_to_it else ([], [1, 0, 2, 2]))


@pytest.mark.parametrize("dtype", [np.int8, np.int32, np.int64, np.uint32])
def test_a_power_of_two_divides_as_any_number_does(dtype):
    @cuda.jit
    def k(out, a):
        t = cuda.threadIdx.x
        out[t, 0], out[t, 1], out[t, 2] = a[t] // 8, a[t] % 8, a[t] // 1 + a[t] % 1

    a = np.array([np.iinfo(dtype).min, -9, -8, -1, 0, 7, 8, np.iinfo(dtype).max]).astype(dtype)
    k[1, 8](out := np.zeros((8, 3), np.int64), a)
    assert out.tolist() == [[each // 8, each % 8, each] for each in a.tolist()]


def test_a_long_loop_is_run_ahead(monkeypatch):
    trips, run = [], Ahead.run

    def counted(ahead, group):
        before = group.wave.machine.steps
        run(ahead, group)
        trips.append((group.wave.machine.steps - before) // 2)

    monkeypatch.setattr(Ahead, "run", counted)

    @cuda.jit
    def k(out, a):
        total = 0
        for i in range(cuda.threadIdx.x, a.size, 2):
            total += a[i]
        out[cuda.threadIdx.x] = total

    out, a = np.zeros(2, np.int64), np.arange(4001)
    k[1, 2](out, a)
    assert out.tolist() == [a[::2].sum(), a[1::2].sum()]
    assert sum(trips) > 1900


def test_a_loop_sees_its_own_stores_under_another_name():
    @cuda.jit
    def k(out, a):
        for i in range(1, a.size):
            out[i] = a[i - 1] + 1

    both = cuda.to_device(np.zeros(300, np.int64))
    k[1, 1](both, both)
    assert both.copy_to_host().tolist() == list(range(300))


def test_a_race_late_in_a_loop_counts_each_load():
    @cuda.jit
    def k(out, a):
        if cuda.threadIdx.x == 0:
            total = 0
            for i in range(a.size):
                total += a[i]
            out[0] = total
        else:
            for i in range(200, 210):
                a[i] = 1

    counts = [
        [finding.count for finding in k[1, 2].run((np.zeros(1), np.zeros(300)), observers=watching).findings]
        for watching in ([], [Watching()])
    ]
    assert counts[0] == counts[1] == [10]


@pytest.mark.parametrize("lonely", [0, 5])
def test_a_cell_that_one_block_left_unwritten_is_found(lonely):
    @cuda.jit
    def k(out):
        s, t = cuda.shared.array(8, np.int32), cuda.threadIdx.x
        if t < 7:
            s[t] = t
        if t == 7 and cuda.blockIdx.x != lonely:
            s[t] = t
        cuda.syncthreads()
        out[cuda.grid(1)] = s[7 - t]

    [finding] = k[6, 8].run((np.zeros(48),)).findings
    assert (finding.count, finding.sites[-1].thread.block) == (1, lonely)


def test_a_race_between_waves_of_one_shape_is_found(monkeypatch):
    monkeypatch.setattr(machine, "WAVE_LANES", 16)

    @cuda.jit
    def k(out):
        if cuda.grid(1) % 16 == 0:
            out[0] = cuda.blockIdx.x

    assert [str(each.kind) for each in k[4, 8].run((np.zeros(1),)).findings] == ["race"]


@pytest.mark.parametrize("blocks", [1, 40, 200])
def test_any_byte_but_zero_is_true(blocks):
    """Pillow's one-bit images are such masks."""

    @cuda.jit
    def k(stored, selected, mask):
        i, x = cuda.grid(1), 0
        if mask[i]:
            stored[i] = 1
        if mask[i]:
            x = 1
        selected[i] = x

    wanted = np.arange(blocks * 64) % 2
    stored, selected = np.zeros_like(wanted), np.zeros_like(wanted)
    k[blocks, 64](stored, selected, (wanted * 255).astype(np.uint8).view(np.bool_))
    assert stored.tolist() == selected.tolist() == wanted.tolist()


def test_a_race_names_the_load_in_a_test_and_its_repeat():
    @cuda.jit
    def k(out, a):
        t, best = cuda.threadIdx.x, 0
        if a[1 - t] > best:
            best = a[1 - t]
        a[t] = best + 1

    args = np.zeros(2, np.int64), np.ones(2, np.int64)
    [quick], [plain] = (k[1, 2].run(args, observers=watching).findings for watching in ([], [Watching()]))
    assert (quick.lines, quick.count) == (plain.lines, plain.count)


def test_a_narrow_counter_that_wraps_is_soon_a_deadlock():
    pytest.importorskip("ziglang")
    text = "__global__ void k(int *a, int n) { int s = 0; for (unsigned char i = 0; i < n; i++) s += a[i]; *a = s; }"
    outcome = simt.cpp(text).k[1, 1].run((np.ones(256, np.int32), 256), step_limit=20_000)
    assert [str(each.kind) for each in outcome.findings] == ["deadlock"]


def test_an_interrupt_while_a_basic_block_is_compiled_does_no_harm(monkeypatch):
    @cuda.jit
    def k(out):
        out[cuda.threadIdx.x] = cuda.threadIdx.x + 1

    def interrupt(*args):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(codegen, "compiled", interrupt)
        for _ in range(100):
            k[1, 4](np.zeros(4))
    k[1, 4](out := np.zeros(4))
    assert out.tolist() == [1, 2, 3, 4]


def test_an_undefined_outer_test_is_not_blamed_on_the_inner_one():
    @cuda.jit
    def k(out):
        t = cuda.threadIdx.x
        unset = cuda.shared.array(4, np.int64)[t]
        if unset > 0:  # simt: ignore[uninitialized]  # noqa: SIM102
            if t < 2:
                out[t] = 1

    [finding] = k[1, 4].run((np.zeros(4),)).findings
    assert (len(finding.lines), finding.count) == (2, 4)
    k[1, 4](np.zeros(4))


@pytest.mark.parametrize(
    ("start", "stop", "step"),
    [(2**31 - 4, 2**31 - 1, 1), (-(2**31), 2**31 - 1, 2**30), (2**31 - 1, -(2**31), -(2**30))],
)
def test_a_range_of_int32_to_the_ends_of_its_type(start, stop, step):
    @cuda.jit
    def k(out, ends):
        for each in range(ends[0], ends[1], ends[2]):
            out[0] += 3 * each

    out = np.zeros(1, np.int64)
    k[1, 1](out, np.array([start, stop, step], np.int32))
    assert out[0] == 3 * sum(range(start, stop, step))


def test_tickets_from_one_cell_wrap_as_they_would_one_by_one():
    @cuda.jit
    def k(out, count):
        out[cuda.grid(1)] = cuda.atomic.add(count, 0, 2**30 + 1)

    out, count = np.zeros(6, np.uint32), np.full(1, 7, np.uint32)
    k[2, 3](out, count)
    assert [*out.tolist(), count[0]] == [(7 + turn * (2**30 + 1)) % 2**32 for turn in range(7)]


def test_a_byte_that_wraps_is_a_deadlock_within_four_thousand_laps():
    @cuda.jit
    def k(out):
        j = np.uint8(0)
        while j < 300:
            j = np.uint8(j + 1)
        out[0] = j

    assert [each.kind for each in k[1, 1].run([np.zeros(1)], step_limit=8000).findings] == ["deadlock"]
