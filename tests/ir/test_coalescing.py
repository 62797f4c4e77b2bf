"""Variables that share registers keep their values, however they are swapped, saved and left alone."""

import random

import numpy as np
import pytest

from simt import cuda
from simt.ir.instructions import Move
from simt.machine.events import Observer
from tests.loading import execute


def juggling(seed):
    rng = random.Random(seed)

    def block(depth, in_loop):
        lines = []
        for _ in range(rng.randrange(1, 4)):
            p, q, r = rng.sample("wxyz", 3)
            test, inner = f"a[({p} + t) % 16] % 3", [] if depth == 3 else ["if", "elif", "for", "while"]
            kind = rng.choice(["copy", "swap", "sum", *inner, *["leave"] * in_loop])
            heads = {
                "if": [f"if {test}:"],
                "elif": [f"if {test} == 0:", f"elif {test} == 1:", "else:"],
                "for": [f"for _ in range({test}):"],
                "while": [f"k{depth} = {test}\nwhile k{depth}:\n    k{depth} -= 1"],
            }.get(kind, [])
            for head in heads:
                body = block(depth + 1, in_loop or kind in ("for", "while"))
                lines += [*head.splitlines(), *(f"    {line}" for line in body)]
            lines += {
                "copy": [f"{p} = {q}"],
                "swap": [f"{p}, {q}, {r} = {q}, {r}, {p}"],
                "sum": [f"{p} = ({q} + a[{r} % 16]) % 97"],
                "leave": [f"if {test} == 2:", f"    {rng.choice(['break', 'continue'])}"],
            }.get(kind, [])
        return lines

    lines = ["w, x, y, z = t + 0, 1, 2 * t, 3", "for _ in range(5):", *(f"    {line}" for line in block(0, True))]
    body = "".join(f"    {line}\n" for line in [*lines, "return w, x, y, z"])
    return execute(f"def juggle(a, t):\n{body}", f"juggle{seed}.py", {})["juggle"]


@pytest.mark.parametrize("seed", range(60))
def test_each_thread_gets_what_python_gets(seed):
    plain, a = juggling(seed), np.random.default_rng(seed).integers(0, 50, 16)
    juggle = cuda.jit(device=True)(plain)

    @cuda.jit
    def k(out, a):
        t = cuda.grid(1)
        out[t, 0], out[t, 1], out[t, 2], out[t, 3] = juggle(a, np.int64(t))

    k[2, 12](out := np.zeros((24, 4), np.int64), a)
    assert out.tolist() == [list(plain(a, t)) for t in range(24)]


def test_lanes_that_leave_a_variable_alone_copy_nothing():
    class Copies(Observer):
        def begin(self, setup):
            self.count = sum(len(each.results) for each in setup.program.instructions() if type(each) is Move)

    @cuda.jit
    def k(out, a):
        x = y = z = 0
        for step in range(a.size):
            if a[step] == 0:
                x = out[0]
            elif a[step] == 1:
                y = out[1]
            elif a[step] == 2:
                z = out[2]
        out[3] = x + y + z

    k[1, 1].run((np.arange(4), np.arange(3)), observers=[copies := Copies()])
    assert copies.count <= 8  # For each variable and the counter: one to start it, and one to change it.


def test_a_growing_total_does_not_hide_an_endless_loop():
    @cuda.jit
    def k(out, a, n):
        i, total = cuda.threadIdx.x, 0
        while True:
            v = 0
            if i < n:
                v = a[i]
            if v < 0:
                break
            if i + 1 < n:
                v += a[i + 1] + total
            total += v + 1
        out[i] = total

    outcome = k[1, 3].run((np.zeros(4, np.int64), np.zeros(4, np.int64), 3), step_limit=100_000)
    assert [finding.kind for finding in outcome.findings] == ["deadlock"]


def test_a_growing_total_does_not_hide_a_wait_for_a_later_block():
    @cuda.jit
    def k(out, flag, a):
        block, total = cuda.blockIdx.x, 0
        if block == cuda.gridDim.x - 1:
            cuda.atomic.exch(flag, 0, 1)
            return
        while True:
            v = 0
            if cuda.threadIdx.x == 0:
                v = cuda.atomic.add(flag, 0, 0)
            if v == 1:
                break
            if a[0] > 0:
                v = a[1] + total
            total += v + 1
        out[block] = total

    outcome = k[3, 1].run(tuple(np.zeros(4, np.int64) for _ in range(3)))
    assert [each.kind for each in (*outcome.findings, *outcome.advice)] == ["waits-for-later-block"]
