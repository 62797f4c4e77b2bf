"""C++ kernels against the values that the language gives them. One file holds them all, so clang runs once."""

from functools import cache
from pathlib import Path

import numpy as np
import pytest

import simt
from simt.ir.program import Space

pytest.importorskip("ziglang")
THREADS = 40


@cache
def kernels():
    return simt.cpp(Path(__file__).with_name("language.cu"))


def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def collatz(n):
    return 0 if n <= 1 else 1 + collatz(3 * n + 1 if n & 1 else n // 2)


EXPECTED = {
    "references": lambda t: max(t, 20) * 100 + min(t, 20),
    "lambdas": lambda t: sum(i * t for i in range(t % 5)),
    "structs": lambda t: 3 * t + 7,
    "unions": lambda t: int(np.float32(t).view(np.uint32)) >> 16,
    "bit_fields": lambda t: (t & 7) + 10 * ((t & 15) - 16 * bool(t & 8)) + 1000 * t,
    "virtual_calls": lambda t: t * t if t & 1 else 3 * t,
    "function_pointers": lambda t: (2 * t, -t, t + 1)[t % 3],
    "recursion": lambda t: fibonacci(t % 11),
    "mutual_recursion": lambda t: collatz(t + 1),
    "recursion_with_locals": lambda t: sum(range(t % 7 + 1)),
    "quicksort": lambda t: t % 8,
    "member_pointers": lambda t: (10 if t & 1 else 20) + (1 if t & 2 else 2),
    "switches": lambda t: (11, 10, 0, 0, 5)[t % 5],
    "goto_into_loop": lambda t: 10 * (t % 4) + t % 2,
    "duffs_device": lambda t: t + 1,
    "loops": lambda t: sum(j for i in range(t % 6) for j in range(i) if j != 2),
    "any_space": lambda t: (100 * t, 6, -t)[t % 3],
    "pointers_in_memory": lambda t: sum(range(t % 4, 4)),
    "pointers_as_integers": lambda t: t + 1 + t % 2,
    "arrays": lambda t: (2, 3, 5, 7)[t % 4] + t % 3 * 10,
    "large_copies": lambda t: t + 399,
    "variables": lambda t: (7, 11, 13, 17)[t % 4] + 11 + t % 2 * 100,
    "chosen_references": lambda t: max(t % 7, t % 6, t % 5, 3) + (10 if t < 9 else 20 + 100 * t),
    "wide_integers": lambda t: (-(((t << 100) + 7) // 3) >> 96) + (t > 0) + max(t - 1, 0) - t,
    "heap": lambda t: t * (t + 1) // 2,
    "signs": lambda t: int((t - 20) / 3) + (2**32 + t - 20) % 2**32 // 2**30 + (t - 20 >> 1),
}


@pytest.mark.parametrize("name", EXPECTED)
@pytest.mark.parametrize("schedule", [simt.Lockstep(), simt.Random(1)], ids=["lockstep", "random"])
def test_result(name, schedule):
    out = np.zeros(THREADS, np.int32)
    assert not kernels()[name][1, THREADS].run([out], schedule).findings
    assert out.tolist() == [EXPECTED[name](t) for t in range(THREADS)]


@pytest.mark.parametrize("name", ["references", "lambdas", "structs", "unions", "bit_fields", "chosen_references"])
def test_variables_become_registers(name):
    assert kernels()[name].lowered()[0].static_bytes[Space.LOCAL] == 0
