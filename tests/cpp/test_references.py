"""What a function such as `std::max` has read is not read again through its result, unless it may have changed."""

from functools import cache

import numpy as np
import pytest

import simt

PRELUDE = """#include <algorithm>
__device__ int &larger(int &x, int &y) { if (x < y) return y; return x; }
"""
# With a = [1, 5, 0] and the variable v = 3: a body, and what it leaves in a[2].
BODIES = {
    "two_cells": ("a[2] = std::max(a[0], a[1]);", 5),
    "variable_wins": ("a[2] = std::max(v, a[0]);", 3),
    "clamped": ("a[2] = 10 * std::min(std::max(a[1], v), 4) + std::clamp(a[0], v, 4);", 43),
    "cell_changes": ("int &r = larger(v, a[1]); a[1] = 7; a[2] = r;", 7),
    "variable_changes": ("const int &r = std::max(v, a[0]); v = 8; a[2] = r;", 8),
    "changes_on_one_path": ("const int &r = std::max(v, a[0]); if (a[1]) v = 8; a[2] = r;", 8),
    "written_through": ("int &r = larger(a[0], a[1]); r += 1; a[2] = r + a[1];", 12),
    "changes_in_a_loop": (
        "int &r = larger(a[0], a[1]), s = 0; for (int i = 0; i < v; i++) s += r, a[1]++; a[2] = s;",
        18,
    ),
    "updated_atomically": ("int &r = larger(a[0], a[1]); atomicAdd(a + 1, 2); a[2] = r;", 7),
    "as_another_type": ("int &r = larger(a[0], a[1]); a[2] = (char &)r + ((char *)&r)[1];", 5),
    "behind_a_barrier": (
        "int &r = larger(a[0], a[1]); __syncthreads(); if (threadIdx.x) a[1] = 9; __syncthreads();"
        "if (!threadIdx.x) a[2] = r;",
        9,
    ),
}


@cache
def kernels():
    texts = (f"__global__ void {name}(int *a, int v) {{ {body} }}\n" for name, (body, _) in BODIES.items())
    return simt.cpp(PRELUDE + "".join(texts))


@pytest.mark.parametrize("name", BODIES)
def test_it_gives_what_the_cell_holds_now(name):
    kernels()[name][1, 1 + ("barrier" in name)](a := np.int32([1, 5, 0]), 3)
    assert a[2] == BODIES[name][1]


def test_each_cell_is_read_once_as_on_a_gpu():
    assert simt.costs(kernels().two_cells[1, 1], np.int32([1, 5, 0]), 3).total.global_loads == 2
