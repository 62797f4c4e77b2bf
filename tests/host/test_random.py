"""numba's own generator also runs on a CPU, which makes it the reference."""

import numpy as np
import pytest
from numba.cuda import random as reference

from simt import cuda


def reference_states(count, seed, start=0):
    states = np.empty(count, reference.xoroshiro128p_dtype)
    reference.init_xoroshiro128p_states_cpu(states, seed, start)
    return states


@pytest.mark.parametrize(("count", "seed", "start"), [(0, 1, 0), (1, 0, 0), (37, 1, 0), (300, -7, 1234), (5, 2**62, 3)])
def test_states_are_numbas(count, seed, start):
    states = cuda.random.create_xoroshiro128p_states(count, seed, start)
    np.testing.assert_array_equal(states.copy_to_host(), reference_states(count, seed, start), strict=True)


@pytest.mark.parametrize(
    ("name", "tolerance"),
    [("uniform_float32", 0), ("uniform_float64", 0), ("normal_float32", 1e-6), ("normal_float64", 1e-6)],
)
def test_draws_are_numbas(name, tolerance):
    ours, theirs = (getattr(module, f"xoroshiro128p_{name}") for module in (cuda.random, reference))

    @cuda.jit
    def draw(out, states):
        thread = cuda.grid(1)
        for i in range(out.shape[1]):
            out[thread, i] = ours(states, thread)

    out, states, host_states = (
        np.zeros((40, 3)),
        cuda.random.create_xoroshiro128p_states(40, 9),
        reference_states(40, 9),
    )
    draw[2, 20](out, states)
    expected = [[theirs(host_states, thread) for _ in range(3)] for thread in range(40)]
    np.testing.assert_allclose(out, expected, rtol=tolerance)
    np.testing.assert_array_equal(states.copy_to_host(), host_states)
