"""Host code that works by luck on a GPU, or that numba-cuda refuses."""

import numpy as np
import pytest

from simt import KernelFault, SimtError, cuda
from simt.runtime import hooks
from simt.runtime.arrays import DeviceArray
from simt.runtime.device import DEVICE


@cuda.jit
def relu(out, a):
    i = cuda.grid(1)
    if i < a.size and a[i] > 0:
        out[i] = a[i]


@pytest.fixture
def advice():
    given = []
    with hooks.reviewing(lambda outcome: given.extend(outcome.advice) or outcome):
        yield given


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64, np.complex64, np.int16, np.uint8])
def test_unwritten_cells_come_back_as_poison_with_advice(dtype, advice):
    out = cuda.device_array(6, dtype)
    relu[1, 8](out, np.array([0, 0, 1, 2, 0, 3], np.uint8))
    host = out.copy_to_host()
    unwritten = host[[0, 1, 4]]
    assert host[[2, 3, 5]].tolist() == [1, 2, 3]
    assert np.isnan(unwritten).all() if host.dtype.kind in "fc" else set(unwritten.tobytes()) == {0xA5}
    assert [each.sites[0].label for each in advice] == ["unwritten cells: [0] to [1], [4]"]
    with pytest.raises(KernelFault, match="uninitialized"):
        relu[1, 8](cuda.device_array(6), out.view(f"u{min(host.itemsize, 8)}"))


def test_every_way_to_the_host_gives_poison(advice):
    device, pinned, out = cuda.device_array((2, 3), np.float32), cuda.pinned_array((2, 3), np.float32), np.zeros(2)
    device.copy_to_host(pinned)
    outcome = relu[1, 2].run((cuda.Out(out), np.array([1.0, -1])))
    for values in (pinned, device[1, 1], device[:, 1].copy_to_host(), np.asarray(device), out[1]):
        assert np.isnan(values).all()
    assert out[0] == 1 and [each.kind for each in [*advice, *outcome.advice]] == ["unwritten"] * 5


def test_written_cells_get_no_advice_whatever_lies_between(advice):
    matrix, records = cuda.device_array((3, 3)), cuda.device_array(1, np.dtype("u1, f8", align=True))
    matrix[:, 1] = records[0]["f0"] = records[0]["f1"] = 1
    assert matrix[:, 1].copy_to_host().tolist() == [1, 1, 1] and records.copy_to_host().tolist() == [(1, 1)]
    assert not advice


def test_memory_of_unknown_type_comes_back_as_nan_of_either_width():
    host = np.zeros(16, "V1")
    DEVICE.copy(host, DeviceArray(DEVICE.allocate(16), 0, (16,), (1,), host.dtype))
    assert np.isnan(host.view(np.float32)).all() and np.isnan(host.view(np.float64)).all()


def test_a_copy_into_a_host_array_with_gaps_is_refused():
    host = np.zeros((3, 3))
    with pytest.raises(SimtError, match="overwrites the cells between"):
        cuda.to_device(np.ones((3, 3)))[:, 1].copy_to_host(host[:, 1])
    assert not host.any()


REFUSED = {
    "a dtype for a stream": (lambda a: cuda.to_device(a, np.float32), "Expected a Stream"),
    "a tuple for a stream": (lambda a: relu[1, 4, (4, 4)](a, a), "Expected a Stream"),
    "a size for a stream": (lambda a: relu[1, 4, 1](a, a), r"kernel\[blocks, threads, 0, 1\]"),
    "an event for a stream": (lambda a: cuda.to_device(a).copy_to_host(stream=cuda.event()), "Expected a Stream"),
    "None for an event's stream": (lambda a: cuda.event().record(None), "Expected a Stream"),
    "a NumPy integer for a shape": (lambda a: cuda.device_array(np.int64(3)), r"int\(n\)"),
    "a NumPy integer for a pinned shape": (lambda a: cuda.pinned_array(np.prod(a.shape)), r"int\(n\)"),
    "a NumPy integer for a grid": (lambda a: relu[np.int64(1), 4](a, a), r"int\(\)"),
    "a NumPy integer in a block": (lambda a: relu[1, (4, np.int32(1))](a, a), r"int\(\)"),
    "a NumPy integer for forall": (lambda a: relu.forall(np.int64(4))(a, a), r"int\(\)"),
    "a list for a grid": (lambda a: relu[[1, 1], 4](a, a), "only a tuple"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_what_numba_cuda_refuses(name):
    action, message = REFUSED[name]
    with pytest.raises(SimtError, match=message):
        action(np.ones(4))


def test_what_numba_cuda_accepts():
    out = cuda.device_array((np.int64(4),))
    relu[1, 4, None, np.int64(0)](out, cuda.to_device(np.ones(4), None))
    assert out.copy_to_host(stream=None).tolist() == [1] * 4
