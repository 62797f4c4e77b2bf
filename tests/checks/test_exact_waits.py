"""A launch is not run again if what its waits needed is enough. No other order may then have anything to show."""

import random

import numpy as np
import pytest

import simt
from simt import cuda
from simt.checks.races import handoffs
from simt.checks.races.repeats import recent_launches
from simt.runtime import execution
from simt.runtime.exact_waits import Signals
from tests.checks.test_handoffs import post, wait
from tests.checks.verdicts import one_schedule, zeros
from tests.loading import execute

pytestmark = one_schedule

_TESTS = ["{} < {}"] * 5 + ["{} != {}", "{} + 1 <= {}", "{} & 3 < {}"]


def exchange(seed):
    """The source of a kernel whose threads hand cells over, at times with a slip; and its launch's shape."""
    rng = random.Random(seed)
    blocks, threads = rng.choice([(2, 1), (3, 1), (1, 3), (2, 2), (6, 1)])
    count, lines, posted, slips = blocks * threads, [], [0] * 4, rng.choice([0, 0.05, 0.15])

    def slip(usual, *others):
        return rng.choice(others) if rng.random() < slips else usual

    def by(thread, *steps):
        lines.extend([f"if i == {thread}:" if thread is not None else "if True:", *(f"    {each}" for each in steps)])

    def signal(flag, by_all=False):
        posted[flag] += count if by_all else 1
        counts = by_all or flag < 2
        change = f"add(f, {flag}, {slip(1, 2, -1)})" if counts else f"exch(f, {flag}, {posted[flag]})"
        return slip("cuda.threadfence()", "pass"), f"cuda.atomic.{change}"

    def await_(flag):
        test = rng.choice(_TESTS).format(f"cuda.atomic.add(f, {flag}, 0)", posted[flag] + slip(0, -1, -1, 1))
        return f"while {test}: pass", slip("cuda.threadfence()", "pass")

    for cell in range(rng.randint(1, 4)):
        if rng.random() < 0.3:
            by(
                None,
                f"a[{cell}, i] = i + 1",
                *signal(0, by_all=True),
                *await_(0),
                f"out[i] += a[{cell}, {count - 1} - i]",
            )
            continue
        writer, flag = rng.randrange(count), rng.randrange(1, 4)
        by(writer, f"a[{cell}, 0] = 7", *signal(slip(flag, 1, 2)))
        for reader in rng.sample(range(count), rng.randint(1, 2)):
            by(reader, *await_(flag), f"out[i] += a[{slip(cell, 0, 1)}, 0]")
    body = "".join(f"    {line}\n" for line in ["i = cuda.grid(1)", *lines])
    return f"def k(out, a, f):\n{body}", (blocks, threads)


def pipeline(seed):
    """Likewise, of threads that pass cells down a line through rings, and so often find more than they wait for."""
    rng = random.Random(seed)
    blocks, threads = rng.choice([(2, 1), (3, 1), (1, 2), (1, 3), (1, 3)])
    count, depth, slips = blocks * threads, rng.randint(1, 3), rng.choice([0, 0.05, 0.15])
    lines = ["i = cuda.grid(1)"]
    if blocks == 1 and rng.random() < 0.6:
        lines.append("f = cuda.shared.array(4, np.int32)")

    def slip(usual, *others):
        return rng.choice(others) if rng.random() < slips else usual

    def fence():
        return slip(
            f"cuda.threadfence{rng.choice(['', '_block' * (blocks == 1)])}()", "pass", "cuda.threadfence_block()"
        )

    def await_(flag, goal):
        return [f"while cuda.atomic.add(f, {flag}, 0) < {goal} + {slip(0, -1, -1, -2)}: pass", fence()]

    def signal(flag):
        return [fence(), f"cuda.atomic.{rng.choice([f'add(f, {flag}, 1)', f'exch(f, {flag}, j + 1)'])}"]

    for turn in range(rng.randint(1, 2) if blocks == 1 else 1):
        if blocks == 1:
            lines += [
                slip("cuda.syncthreads()", "pass"),
                f"if i == {rng.randrange(count)}:",
                "    for j in range(4): f[j] = 0",
            ]
            lines.append(slip("cuda.syncthreads()", "pass") if turn else "cuda.syncthreads()")
        line = rng.sample(range(count), count)
        for place, thread in sorted(enumerate(line), key=lambda _: rng.random()):
            steps = await_(place - 1, "j + 1") if place else await_(count - 1, f"j + 1 - {depth}")
            if place:
                steps.append(f"out[i] += a[{rng.randrange(place)}, j % {depth}]")
            steps += [f"a[{place}, j % {depth}] = j + 1", *signal(place)][:: slip(1, -1)]
            lines += [f"if i == {thread}:", "    for j in range(5):", *(f"        {each}" for each in steps)]
    body = "".join(f"    {line}\n" for line in lines)
    return f"def k(out, a, f):\n{body}", (blocks, threads)


def said(launch, schedule=None):
    outcome = launch.run((zeros(6), np.zeros((4, 6), np.int32), zeros(4)), schedule)
    return sorted(str(each.kind) for each in outcome.findings), sorted(str(each.kind) for each in outcome.advice)


@pytest.fixture
def reruns(monkeypatch):
    orders, usual = [], execution.hostile_orders
    monkeypatch.setattr(execution, "hostile_orders", lambda *args: orders.extend(found := usual(*args)) or found)
    return orders


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.parametrize("generate", [exchange, pipeline])
def test_the_verdict_is_that_of_running_again(generate, seed, reruns, monkeypatch):
    source, shape = generate(seed)
    launch = cuda.jit(execute(source, f"{generate.__name__}{seed}.py", {"cuda": cuda, "np": np})["k"])[shape]
    (findings, advice), was_spared = said(launch), not reruns
    monkeypatch.setattr(Signals, "suffice", lambda *_: False)
    found_again, advised_again = said(launch)
    assert found_again == findings and set(advised_again) <= set(advice), source
    if was_spared and reruns:
        assert not any(said(launch, simt.Random(order))[0] for order in range(4)), source


@cuda.jit
def stencil(u, v, arrived):
    i = cuda.grid(1)
    for step in range(1, 4):
        v[i] = u[(i + 1) % u.size]
        cuda.syncthreads()
        if cuda.threadIdx.x == 0:
            post(arrived, 0)
            wait(arrived, 0, step * cuda.gridDim.x)
        cuda.syncthreads()
        u, v = v, u


def test_a_sound_barrier_runs_once_and_gets_the_same_advice(reruns, monkeypatch):
    def advice():
        findings, [only] = stencil[2, 8].run((zeros(16), zeros(16), zeros(1)))
        assert not findings and only.kind == "waits-for-later-block"
        return str(only)

    spared = advice()
    assert not reruns
    monkeypatch.setattr(Signals, "suffice", lambda *_: False)
    assert advice() == spared and reruns


@cuda.jit
def ring(out, slots, counts, depth):
    for j in range(out.size):
        if cuda.blockIdx.x == 0:
            wait(counts, 1, j + 1 - depth)
            slots[j % 2] = j
            post(counts, 0)
        else:
            wait(counts, 0, j + 1)
            out[j] = slots[j % 2]
            post(counts, 1)


@pytest.mark.parametrize("kept", [100, 0])
def test_a_ring_runs_once_unless_its_producer_may_get_too_far_ahead(kept, reruns, monkeypatch):
    def kinds(depth):
        reruns.clear()
        return [each.kind for each in ring[2, 1].run((zeros(8), zeros(2), zeros(2), depth)).findings], bool(reruns)

    recent_launches.cache_clear()
    monkeypatch.setattr(handoffs, "_MOST_PAIRS", kept + 1)
    assert kinds(2) == ([], not kept)
    assert kinds(3) == (["race"], True)


def test_a_launch_may_repeat_the_events_of_the_last_and_yet_wait_for_less(reruns):
    @cuda.jit
    def k(out, data, flags, goal):
        if cuda.blockIdx.x == 0:
            for j in range(data.size):
                data[j] = 1
                post(flags, 0)
        else:
            wait(flags, 0, goal)
            out[0] = data[1]

    for goal in (2, 2, 2, 2, 1):
        findings, _ = k[2, 1].run((zeros(1), zeros(2), zeros(1), goal))
        assert len(findings) == bool(reruns) == (goal == 1)


def test_flags_in_shared_memory_and_a_chain_of_two_hand_offs_need_no_second_run(reruns):
    @cuda.jit
    def k(out):
        data, flags, t = cuda.shared.array(1, np.int32), cuda.shared.array(3, np.int32), cuda.threadIdx.x
        flags[2 - t] = 0
        cuda.syncthreads()
        if t == 0:
            data[0] = 7
        else:
            wait(flags, t - 1, 1)
        if t == 2:
            out[cuda.blockIdx.x] = data[0]
        post(flags, t)

    assert not k[2, 3].run((zeros(2),)).findings and not reruns


def faults(kernel, blocks):
    return [each.kind for each in cuda.jit(kernel)[blocks, 1].run((zeros(3), zeros(3), zeros(2))).findings]


def test_one_count_may_stand_in_for_another():
    def k(out, data, flags):
        if cuda.blockIdx.x == 0:
            data[0] = 1
            post(flags, 0)
        if cuda.blockIdx.x == 1:
            wait(flags, 0, 1)
            out[0] = data[0]
        if cuda.blockIdx.x == 2:
            post(flags, 0)

    assert faults(k, 3) == ["race"]


def test_a_poll_releases_only_by_luck():
    def k(out, data, flags):
        if cuda.blockIdx.x == 0:
            post(flags, 0)
        if cuda.blockIdx.x == 1:
            data[0] = 1
            cuda.threadfence()
            wait(flags, 0, 1)
        if cuda.blockIdx.x == 2:
            wait(flags, 0, 1)
            out[0] = data[0]

    assert faults(k, 3) == ["race"]


@pytest.mark.parametrize("among_flags", [False, True])
def test_atomics_that_do_not_commute_show_their_order(among_flags):
    @cuda.jit
    def k(out, count, arrived):
        if cuda.blockIdx.x == 0:
            cuda.atomic.exch(count, 1, 0)
        cuda.atomic.add(count, 1, 1)
        post(arrived, 0)
        wait(arrived, 0, 2)
        cuda.atomic.add(out, 2 - count[1], 1)

    count, arrived = (cuda.to_device(zeros(2)) for _ in range(2))
    findings, _ = k[2, 1].run((zeros(1), count, count if among_flags else arrived))
    assert [each.kind for each in findings] == ["out-of-bounds"]


@pytest.mark.parametrize("peek", ["int v = a[1]; atomicCAS(a + 1, v, v + 1);", "int v = __activemask();"])
def test_a_kernel_that_can_tell_the_order_otherwise_is_run_again(peek, reruns):
    k = simt.cpp(f"""__global__ void k(int* out, int* a, int* flag) {{
        if (threadIdx.x == 0) {{ a[0] = 1; __threadfence(); atomicExch(flag, 1); }}
        else {{ while (atomicAdd(flag, 0) == 0) {{}} __threadfence(); a[0] += 1; }}
        {peek}
        out[threadIdx.x] = v;
    }}""").k
    assert not k[1, 2].run((zeros(2), zeros(2), zeros(1))).findings and reruns


def test_a_count_that_may_run_past_the_value_awaited_is_run_again(reruns):
    def k(out, data, flags):
        if cuda.blockIdx.x == 0:
            data[0] = 1
            post(flags, 0)
        if cuda.blockIdx.x == 1:
            while cuda.atomic.add(flags, 0, 0) != 1:
                pass
            cuda.threadfence()
            data[0] += 1
            post(flags, 1)
        if cuda.blockIdx.x == 0:
            post(flags, 0)

    faults(k, 2)
    assert reruns


@pytest.mark.parametrize("short", [0, 1])
def test_a_barrier_on_a_volatile_variable_in_cpp(short, reruns):
    k = simt.cpp("""
        __device__ volatile unsigned arrived;
        __global__ void k(int* out, int* a, int short_by) {
            a[blockIdx.x] = 1;
            __threadfence();
            atomicAdd((unsigned*)&arrived, 1);
            while (arrived < gridDim.x - short_by) {}
            __threadfence();
            out[blockIdx.x] = a[1 - blockIdx.x];
        }""").k
    findings, _ = k[2, 1].run((zeros(2), zeros(2), short))
    assert [each.kind for each in findings] == ["race"] * short and bool(reruns) == short
