"""The host's objects as kernel arguments."""

import numpy as np
import pytest

from simt import cuda
from simt.reports.findings import KernelFault


@cuda.jit
def add_one(out, a):
    i = cuda.grid(1)
    out[i] = a[i] + 1


@cuda.jit
def count_positive(out, a):
    if a[cuda.grid(1)] > 0:
        cuda.atomic.add(out, 0, 1)


def kinds(launch, *args):
    return [finding.kind for finding in launch.run(args).findings]


def test_a_race_is_seen_through_two_views():
    for array in (cuda.to_device(np.zeros(65)), cuda.managed_array(65)):
        assert kinds(add_one[2, 32], array[1:], array[:-1]) == ["race"]


def test_undefined_cells_survive_a_device_copy():
    half, copy = cuda.device_array(4), cuda.to_device(np.ones(4))
    half[:2] = 1
    copy.copy_to_device(half)
    assert kinds(count_positive[1, 2], np.zeros(1), copy) == []
    assert kinds(count_positive[1, 4], np.zeros(1), copy) == ["uninitialized"]


def test_mapped_arrays_change_without_a_copy():
    managed, host = cuda.managed_array(8), np.zeros(4)
    managed[:] = np.arange(8)
    with cuda.pinned(host), cuda.mapped(host) as mapped:
        add_one[1, 4](mapped, managed[::2])
        cuda.synchronize()
        assert host.tolist() == [1, 3, 5, 7]


def test_hints_choose_the_direction_of_copies():
    kept, filled, both = np.zeros(2), np.zeros(2), np.ones(2)
    add_one[1, 2](cuda.In(kept), both)
    add_one[1, 2](cuda.Out(filled), cuda.In(both))
    add_one[1, 2](cuda.InOut(both), filled)
    assert [kept.tolist(), filled.tolist(), both.tolist()] == [[0, 0], [2, 2], [3, 3]]
    with pytest.raises(KernelFault, match="uninitialized"):
        count_positive[1, 2](np.zeros(1), cuda.Out(both))


@pytest.mark.parametrize("size", [0, 1, 31, 32, 33, 64, 127, 128, 129, 300, 128 * 70 + 45])
def test_reduce_takes_each_element_once(size):
    values = np.random.default_rng(size).integers(-(2**40), 2**40, size)
    assert cuda.reduce(lambda a, b: a + b)(values, init=5) == values.sum() + 5


def test_reduce_can_take_a_prefix_and_leave_its_result_on_the_device():
    @cuda.reduce
    def largest(a, b):
        return max(a, b)

    result = cuda.to_device(np.full(2, -1, np.float32))
    assert largest(cuda.to_device(np.arange(500, dtype=np.float32)), size=200, res=result) is None
    assert list(result) == [199, -1]
    with pytest.raises(TypeError, match="1D"):
        largest(np.zeros((2, 2)))
