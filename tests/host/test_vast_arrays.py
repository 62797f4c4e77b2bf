"""A small launch on a vast managed array compares only what it comes to, and nobody can tell."""

import random

import numpy as np
import pytest

import simt
from simt import KernelFault, cuda
from simt.runtime import device, mirrors

SIZE = 96


@cuda.jit
def move(a, b, to, start, step):
    i = cuda.grid(1)
    a[to + i] = b[start + i * step] + 1


@cuda.jit
def add_up(a, b, to, start, step):
    total = 0
    for j in range(12):
        total += b[start + j * step % 20]
    cuda.atomic.add(a, to, total)


@cuda.jit
def hand_over(a, b, to, start, step):
    if cuda.threadIdx.x == 0:
        a[to + 1 + cuda.blockIdx.x] += b[start]
        cuda.threadfence()
        if cuda.atomic.inc(a.view(np.uint32), to, 1) == 1:
            cuda.threadfence()
            a[to + 3] = a[to + 1] + a[to + 2]


def story(seed):
    """All that a random host program sees."""
    rng, arrays, seen = random.Random(seed), [cuda.managed_array(SIZE, np.int32) for _ in "ab"], []
    streams = [0, cuda.stream(), cuda.stream()]
    for _ in range(25):
        array, stream, act = rng.choice(arrays), rng.choice(streams), rng.random()
        try:
            if act < 0.35:
                np.asarray(array)[(at := rng.randrange(SIZE)) : at + rng.randrange(1, 12)] = rng.randrange(100)
            elif act < 0.75:
                a, b = array[rng.randrange(20) :], rng.choice(arrays)[rng.randrange(20) :]
                places = rng.randrange(50), rng.randrange(50), rng.randrange(4)
                rng.choice([move, add_up, hand_over])[2, 2, stream](a, b, *places)
            elif act < 0.8:
                seen.append(array[10:40].copy_to_host().tolist())
            else:
                (stream or cuda).synchronize()
        except KernelFault as fault:
            seen.append(sorted(finding.kind for finding in fault.findings))
        seen.append(np.asarray(array).tolist())
    try:
        cuda.synchronize()
    except KernelFault:
        seen.append("late")
    return seen + [np.asarray(array).tolist() for array in arrays]


@pytest.mark.parametrize("seed", range(20))
def test_comparing_on_demand_changes_nothing(seed, monkeypatch):
    at_once = story(seed)
    monkeypatch.setattr(device, "_QUICKER_COMPARED_THAN_BOUNDED", 0)
    monkeypatch.setattr(mirrors, "_LEAST_BYTES_A_THREAD", 1)
    monkeypatch.setattr(mirrors, "_BYTES_A_FETCH", [4, 64][seed % 2])
    assert story(seed) == at_once


def test_only_what_a_launch_comes_to_is_compared():
    a = cuda.managed_array(1 << 22, np.int32)
    a[1_000_000:1_000_004], a[-1] = 5, 9
    move[1, 4](a, a, 1_000_010, 1_000_000, 1)
    mirror = a.on_device().buffer
    assert mirror.in_use == slice(4_000_000, 4_000_056) and not mirror.bytes[-4:].any()
    cuda.synchronize()
    assert a[1_000_010:1_000_015].tolist() == [6, 6, 6, 6, 0] and a[-1:].copy_to_host() == 9


def test_a_string_is_fetched_to_be_printed(capsys):
    text = cuda.managed_array(1 << 23, np.uint8)
    text[:] = 0
    text[:2] = list(b"hi")
    simt.cpp('__global__ void say(const unsigned char* text) { printf("%s", text); }').say[1, 1](text)
    cuda.synchronize()
    assert capsys.readouterr().out == "hi"
