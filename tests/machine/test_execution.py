"""Random divergent programs give, under every schedule and wave size, what Python gives one thread at a time."""

import random
from types import SimpleNamespace

import numpy as np
import pytest

import simt
from simt import cuda
from simt.checks.costs import CostCounter
from simt.machine import machine
from tests.loading import execute

NAMES = ["x", "y", "z"]


def statements(rng, depth, in_loop):
    def operand():
        return rng.choice([*NAMES, *NAMES, "t", "b", "i", str(rng.randrange(9)), "a[i]", "a[t]", "a[x % a.size]"])

    def test():
        simple = rng.choice([f"{operand()} < {operand()}", f"{operand()} % {rng.randrange(2, 5)}", "i < 2100"])
        return simple if rng.random() < 0.8 else f"{simple} {rng.choice(['and', 'or'])} {test()}"

    def body(looping):
        return [f"    {line}" for line in statements(rng, depth - 1, looping)]

    lines = []
    for _ in range(rng.randrange(1, 4)):
        kind, name = rng.randrange(9 if depth else 4), rng.choice(NAMES)
        if kind < 2:
            lines.append(f"{name} = ({operand()} {rng.choice('+-*^')} {operand()}) & 1023")
        elif kind == 2:
            lines.append(rng.choice([f"{name} = {operand()}", "x, y, z = y, z, x", f"out[i, 3] += {name}"]))
        elif kind == 3:
            lines += [f"if {test()}:", f"    {rng.choice(['break', 'continue', 'return'] if in_loop else ['x += 1'])}"]
        elif kind < 7:
            lines += [f"if {test()}:", *body(in_loop), *(["else:", *body(in_loop)] if kind > 4 else [])]
        elif kind == 7:
            lines += [f"for {name} in range({operand()} % 4):", *body(True)]
        else:
            count = f"n{depth}"
            lines += [f"{count} = {operand()} % 4", f"while {count}:", f"    {count} -= 1", *body(True)]
            lines += ["else:", *body(in_loop)] if rng.random() < 0.3 else []
    return lines


def generated(seed):
    start = ["t, b = cuda.threadIdx.x, cuda.blockIdx.x", "i = b * cuda.blockDim.x + t", "x, y, z = t, b, 1"]
    rng = random.Random(seed)
    lines = [
        *start,
        *statements(rng, 3, False),
        *statements(rng, 3, False),
        "out[i, 0], out[i, 1], out[i, 2] = x, y, z",
    ]
    return execute("def kernel(out, a):\n" + "".join(f"    {line}\n" for line in lines), f"program{seed}.py", {})


def one_thread_at_a_time(names, blocks, threads, a):
    out = np.zeros((blocks * threads, 4), np.int64)
    for block, thread in np.ndindex(blocks, threads):
        numbers = {"threadIdx": thread, "blockIdx": block, "blockDim": threads}
        names["cuda"] = SimpleNamespace(**{name: SimpleNamespace(x=number) for name, number in numbers.items()})
        names["kernel"](out, a)
    return out


@pytest.mark.parametrize("seed", range(40))
def test_divergent_programs_match_python(seed, monkeypatch):
    blocks, threads = [(1, 45), (7, 1), (3, 40), (36, 64), (130, 64)][seed % 5]
    monkeypatch.setattr(machine, "WAVE_LANES", [65536, 4096, 80][seed % 3] if blocks < 100 else 4096)
    names, a = generated(seed), np.random.default_rng(seed).integers(0, 50, blocks * threads)
    wanted = one_thread_at_a_time(names, blocks, threads, a)
    names["cuda"] = cuda
    launch = cuda.jit(names["kernel"])[blocks, threads]
    ways = [{}, {"observers": [CostCounter()]}]
    ways += [{"schedule": each} for each in (simt.WarpByWarp(reverse=True), simt.Random(seed)) if blocks < 10]
    for way in ways:
        out = np.zeros_like(wanted)
        assert launch.run((out, a), **way).findings == []
        np.testing.assert_array_equal(out, wanted, err_msg=str(way))


@pytest.mark.parametrize("seed", range(40, 60))
def test_nothing_that_a_launch_keeps_misleads_the_next(seed):
    names, rng = generated(seed), np.random.default_rng(seed)
    (its_own := generated(seed))["cuda"] = cuda
    kernel = cuda.jit(its_own["kernel"])
    for turn in range(24):
        blocks, threads = [(2, 9), (1, 18), (3, 5)][turn // 2 % 3]
        a = rng.integers(0, 50, 18 + turn // 12)
        out = np.zeros((blocks * threads, 4), np.int64)
        kernel[blocks, threads](out, a)
        np.testing.assert_array_equal(out, one_thread_at_a_time(names, blocks, threads, a), err_msg=f"launch {turn}")


@cuda.jit
def shuffled_copy(out, a, order):
    out[order[cuda.grid(1)]] = a[order[cuda.grid(1)]]


def test_indices_that_only_start_and_end_like_a_run_are_not_taken_for_one():
    a, order = np.arange(1.0, 16385), np.arange(16384)
    order[5] = 6
    out = np.zeros_like(a)
    shuffled_copy[64, 256](out, a, order)
    np.testing.assert_array_equal(out, np.where(np.arange(16384) == 5, 0, a))


@cuda.jit
def shift(a, by):
    i = cuda.grid(1)
    a[i + by] = a[i] + 1


@pytest.mark.parametrize("by", [1, 131071])
def test_runs_of_cells_race_if_they_overlap_by_even_one(by):
    shift[512, 256](np.zeros(2**18), 131072)
    with pytest.raises(simt.KernelFault, match="race"):
        shift[512, 256](np.zeros(2**18), by)


@cuda.jit
def swap_some(out, chosen, distance):
    s = cuda.shared.array(128, np.int64)
    t = cuda.threadIdx.x
    s[t] = t
    cuda.syncthreads()
    if chosen[cuda.grid(1)]:
        s[t] = s[t ^ distance] + 1
    cuda.syncthreads()
    out[cuda.grid(1)] = s[t]


def test_accesses_that_would_clash_do_not_race_from_different_blocks():
    chosen, out = np.zeros((40, 128), np.bool_), np.zeros(40 * 128, np.int64)
    chosen[3, 4] = chosen[9, 5] = True
    swap_some[40, 128](out, chosen.ravel(), 1)
    assert (out[3 * 128 + 4], out[9 * 128 + 5]) == (6, 5)
    chosen[9, 4] = True
    with pytest.raises(simt.KernelFault, match="block 9"):
        swap_some[40, 128](out, chosen.ravel(), 1)


@cuda.jit
def everyone_reads(out, cell, writer):
    if cuda.grid(1) == writer:
        cell[0] = 1
    cuda.syncthreads()
    out[cuda.grid(1)] = cell[0]


@pytest.mark.parametrize("writer", [0, 2000, 4095])
def test_a_cell_that_thousands_read_races_with_a_write_from_any_block(writer):
    everyone_reads[1, 1024](np.zeros(1024), np.zeros(1), writer)
    with pytest.raises(simt.KernelFault, match="race"):
        everyone_reads[16, 256](np.zeros(4096), np.zeros(1), writer)


@cuda.jit
def add_one(out, a):
    out[cuda.grid(1)] = a[a.size - 1 - cuda.grid(1)] + 1


def test_overlapping_host_arrays_are_separate_copies_that_come_back_in_order():
    host = np.arange(6)
    add_one[1, 4](host[:4], host[2:])
    assert host.tolist() == [6, 5, 2, 3, 4, 5]
