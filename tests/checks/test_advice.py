"""Advice is given for what is legal but often a mistake, and not for the same thing done on purpose."""

import numpy as np
import pytest
from numba import float32

from simt import cuda
from tests.checks.verdicts import outcome, ramp, zeros


def exits_before_a_barrier(out, a):
    if cuda.threadIdx.x >= 5:
        return
    cuda.syncthreads()


def a_whole_block_exits(out, a):
    if cuda.blockIdx.x:
        return
    cuda.syncthreads()


def exits_after_the_last_barrier(out, a):
    cuda.syncthreads()
    if cuda.threadIdx.x:
        return


def all_store_one_value(out, a):
    out[0] = 1


def one_value_stored_in_turns(out, a):
    for t in range(2):
        if cuda.threadIdx.x == t:
            out[cuda.blockIdx.x] = 1
        cuda.syncthreads()


def the_left_neighbour_wraps(out, a):
    out[cuda.grid(1)] = a[cuda.grid(1) - 1]


def the_last_element(out, a):
    out[cuda.grid(1)] = a[-1] + a[-2:][0]


def wraps_by_modulo(out, a):
    out[cuda.grid(1)] = a[(cuda.grid(1) - 1) % a.size]


def divides_by_the_thread_number(out, a):
    out[cuda.grid(1)] = 8 // cuda.grid(1)


def divides_under_a_guard(out, a):
    i = cuda.grid(1)
    out[i] = 8 % i if i else 0


def divides_by_a_float_zero(out, a):
    out[cuda.grid(1)] = a[0] / float32(0)


def halves_by_a_literal(out, a):
    out[cuda.grid(1)] = a[0] * 0.5


def scales_by_a_literal(out, a):
    out[cuda.grid(1)] = a[0] * 0.1


def halves_in_float32(out, a):
    out[cuda.grid(1)] = a[0] * float32(0.5)


def stores_a_literal(out, a):
    out[cuda.grid(1)] = 0.5


ADVICE = {
    exits_before_a_barrier: ["skipped-barrier"],
    a_whole_block_exits: [],
    exits_after_the_last_barrier: [],
    all_store_one_value: ["same-value-store"],
    one_value_stored_in_turns: [],
    the_left_neighbour_wraps: ["wrapped-index"],
    the_last_element: [],
    wraps_by_modulo: [],
    divides_by_the_thread_number: ["division-by-zero"],
    divides_under_a_guard: [],
    divides_by_a_float_zero: [],
    halves_by_a_literal: [],
    scales_by_a_literal: ["float64-literal"],
    halves_in_float32: [],
    stores_a_literal: [],
}


@pytest.mark.parametrize("kernel", ADVICE)
def test_advice(kernel):
    findings, advice = outcome(kernel, (2, 8), zeros(16, np.float32), ramp(16, np.float32))
    assert (findings, [each.kind for each in advice]) == ([], ADVICE[kernel])
