"""Hand-offs that only C++ can write, as the reruns in hostile orders must judge them."""

import numpy as np
import pytest

import simt
from simt.checks.races.timetable import cell_key

COPY = r"""
#include <cuda_pipeline.h>
__global__ void k(int* out, const int* in, int awaited) {
    __shared__ int tile, ready;
    if (threadIdx.x == 0) ready = 0;
    __syncthreads();
    if (threadIdx.x == 0) {
        __pipeline_memcpy_async(&tile, in, 4);
        __pipeline_commit();
        __threadfence_block();
        atomicAdd(&ready, 1);
    }
    if (threadIdx.x == 0) {
        __pipeline_wait_prior(0);
        __threadfence_block();
        atomicAdd(&ready, 1);
    }
    if (threadIdx.x == 32) {
        while (atomicAdd(&ready, 0) < awaited) {}
        __threadfence_block();
        out[0] = tile;
    }
}"""

VOLATILE_FLAG = r"""
__global__ void k(int* data, int* count) {
    __shared__ int ready;
    int t = threadIdx.x, b = blockIdx.x;
    if (t == 0) ready = 0;
    __syncthreads();
    if (t == 0) { data[b] = 1; __threadfence_block(); atomicAdd(&ready, 1); }
    if (t == 1) { while (*(volatile int*)&ready < 1) {} __threadfence_block(); data[b] += 1; }
    if (t == 0 && b > 0) atomicAdd(count, 1);
    if (t == 0 && b == 0) while (atomicAdd(count, 0) < 1) {}
}"""


def zeros(size):
    return np.zeros(size, np.int32)


@pytest.mark.parametrize(("awaited", "kinds"), [(1, ["race"]), (2, [])])
def test_a_signal_before_a_copy_has_landed_does_not_hand_it_over(awaited, kinds):
    outcome = simt.cpp(COPY).k[1, 64].run((zeros(1), zeros(1), awaited))
    assert [each.kind for each in outcome.findings] == kinds


def test_a_volatile_flag_in_shared_memory_hands_global_data_over_in_a_rerun_too():
    data = zeros(3)
    simt.cpp(VOLATILE_FLAG).k[3, 2](data, zeros(1))
    assert data.tolist() == [2, 2, 2]


def test_flags_among_many_allocations_have_keys_of_their_own():
    keys = cell_key(np.array([1, 4097, 100_000]), 0, 0, 8)
    assert (np.diff(keys) > 0).all()
