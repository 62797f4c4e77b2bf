"""Device arrays and records, as host code uses them."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as arrays
from numba import typeof

from simt import cuda
from simt.errors import SimtError
from simt.python.host.device_array import DeviceRecord, device_view

POINT = np.dtype([("tag", np.int8), ("xy", np.float32, 2), ("inner", [("n", np.int64)])], align=True)


def undefined(array):
    return array.undefined_flags().any(axis=-1).tolist()


@settings(max_examples=150, deadline=None, derandomize=True)
@given(st.data(), arrays.array_shapes(max_dims=3, max_side=4), st.sampled_from("CF"))
def test_indexing_reads_and_writes_what_numpy_does(data, shape, order):
    host = np.arange(np.prod(shape), dtype=np.int16).reshape(shape).copy(order)
    key = data.draw(arrays.basic_indices(shape, allow_ellipsis=False))
    device = cuda.to_device(host)
    part = device[key]
    np.testing.assert_array_equal(part.window() if np.ndim(host[key]) else part, host[key], strict=True)
    device[key] = host[key] = -host[key]
    np.testing.assert_array_equal(device.copy_to_host(), host)


@pytest.mark.parametrize(
    "host",
    [
        np.arange(6.0).reshape(2, 3),
        np.asfortranarray(np.arange(6).reshape(2, 3)),
        np.broadcast_to(np.arange(3, dtype=np.int8), (4, 3)),
        np.broadcast_to(np.float16(2), (4, 3)),
        np.array(5j),
        np.zeros((0, 3), np.bool_),
        np.ones(2, POINT),
        np.array(["2020-01-01"], "M8[D]"),
    ],
    ids=lambda host: f"{host.dtype.kind}{host.shape}",
)
def test_a_round_trip_keeps_values_and_layout(host):
    device = cuda.to_device(host)
    back = device.copy_to_host()
    np.testing.assert_array_equal(back, host, strict=True)
    assert (device.strides, device.nbytes, device.size) == (host.strides, host.nbytes, host.size)
    assert device.flags == {flag: host.flags[flag] for flag in ("C_CONTIGUOUS", "F_CONTIGUOUS")}
    assert not np.shares_memory(device.window(), host) and not np.shares_memory(device.window(), back)


def test_copies_go_into_existing_arrays():
    device = cuda.device_array((2, 3), np.int64, order="F")
    assert cuda.to_device(np.arange(6).reshape(2, 3), to=device) is device
    host = np.empty((2, 1, 3), np.int64, order="F")
    assert device.copy_to_host(host) is host
    assert host[:, 0].tolist() == np.asarray(device).tolist() == [[0, 1, 2], [3, 4, 5]]
    assert device[:, 1].copy_to_host().tolist() == [1, 4]
    assert device[1].copy_to_host().tolist() == [3, 4, 5]


def test_views_share_one_buffer():
    device = cuda.to_device(np.arange(6, dtype=np.int32).reshape(1, 6))
    views = [device[0], device.reshape(3, -1), device.ravel(), device.squeeze(), device.view(np.int16)]
    views += [device.bind(cuda.stream()), cuda.as_cuda_array(device[:, 2:]), *device[0].split(4)]
    assert all(view.buffer is device.buffer for view in views)
    assert [view.shape for view in views] == [(6,), (3, 2), (6,), (6,), (1, 12), (1, 6), (1, 4), (4,), (2,)]
    assert [view.offset for view in views[-3:]] == [8, 0, 16]


def test_transpose_is_a_copy():
    device = cuda.to_device(np.arange(6).reshape(2, 3))
    assert device.T.copy_to_host().tolist() == [[0, 3], [1, 4], [2, 5]]
    assert device.T.is_c_contiguous() and device.T.buffer is not device.buffer


def test_assignment_converts_as_a_kernel_does():
    device = cuda.device_array(3, np.int32)
    device[:] = np.array([-2.9, 1e20, np.nan], np.float32)
    assert list(device) == [-2, 2**31 - 1, 0]


def test_records_stay_on_the_device():
    device = cuda.to_device(np.zeros(2, POINT))
    record = device[1]
    assert isinstance(record, DeviceRecord) and record.shape == ()
    record["tag"], record["xy"][1], record["inner"]["n"] = 3, 2.5, 7
    device[0] = record
    for host in (device.copy_to_host()[0], cuda.to_device(device.copy_to_host()[1]).copy_to_host()):
        assert (host["tag"], host["xy"].tolist(), host["inner"]["n"]) == (3, [0, 2.5], 7)
    assert record["tag"] == 3


def test_host_writes_define_only_the_cells_that_they_touch():
    device = cuda.device_array(6, np.int16)
    assert undefined(device) == [True] * 6
    device[1] = 1
    device[3:5].copy_to_device(np.ones(2, np.int16))
    device.copy_to_host()
    assert undefined(device) == [True, False, True, False, False, True]
    device[:] = 0
    assert device.buffer.undefined is None
    assert undefined(cuda.to_device(np.ones(2), copy=False)) == [True, True]


def test_device_copies_carry_undefined_cells():
    source = cuda.device_array((2, 2), np.float32)
    source[0] = 1
    same, wider = cuda.to_device(np.ones((2, 2), np.float32)), cuda.to_device(np.ones((2, 2)))
    same.copy_to_device(source)
    wider[:] = source
    assert undefined(same) == undefined(wider) == [[False, False], [True, True]]
    assert undefined(source.T) == [[False, True], [False, True]]
    source[1] = source[0]
    assert undefined(source) == [[False, False], [False, False]]


def test_a_copy_keeps_track_of_single_fields():
    source, target = cuda.device_array(1, POINT), cuda.device_array(1, POINT)
    source[0]["xy"][0] = 1
    target.copy_to_device(source)
    assert undefined(target[0]["xy"]) == [False, True]


def matrix():
    return cuda.to_device(np.zeros((2, 4)))


@pytest.mark.parametrize(
    ("mistake", "kind", "words"),
    [
        (lambda: cuda.to_device(np.zeros(4)[::2]), ValueError, "non-contiguous"),
        (lambda: cuda.to_device([object()]), TypeError, "Python objects"),
        (lambda: cuda.device_array(2.0), TypeError, "integer"),
        (lambda: cuda.device_array((2, -1)), ValueError, "negative"),
        (lambda: cuda.device_array(10**13), ValueError, "limit"),
        (lambda: cuda.device_array(2, order="K"), ValueError, "order"),
        (lambda: matrix().copy_to_device(np.zeros((2, 4), np.float32)), TypeError, "incompatible dtype"),
        (lambda: matrix().copy_to_device(np.zeros(8)), ValueError, "incompatible shape"),
        (lambda: matrix().copy_to_host(np.zeros((2, 4), order="F")), ValueError, "incompatible strides"),
        (lambda: matrix()[:, 0].copy_to_device(np.zeros(2)), ValueError, "non-contiguous"),
        (lambda: matrix()[::-1].copy_to_host(), NotImplementedError, "negative strides"),
        (lambda: matrix()[2], IndexError, "out of bounds"),
        (lambda: matrix()[0, 0, 0], IndexError, "3 indices"),
        (lambda: matrix()[[0, 1]], TypeError, "integers and slices"),
        (lambda: matrix().setitem(0, np.zeros(3)), ValueError, "size 3 to array axis 0"),
        (lambda: matrix().setitem(0, 1j), TypeError, "complex128"),
        (lambda: matrix().reshape(3, -1), ValueError, "8 elements"),
        (lambda: matrix()[:, :2].reshape(4), NotImplementedError, "copying"),
        (lambda: matrix().ravel("F"), NotImplementedError, "non-contiguous"),
        (lambda: matrix()[:, :2].view(np.int8), ValueError, "C-contiguous"),
        (lambda: matrix()[0].T, NotImplementedError, "non-2D"),
        (lambda: cuda.as_cuda_array(np.zeros(2)), TypeError, "array interface"),
        (lambda: cuda.from_cuda_array_interface({"shape": (2,), "typestr": "<f4", "data": (64, 0)}), SimtError, "GPU"),
    ],
)
def test_refusals_are_simt_errors_of_the_kind_that_numba_raises(mistake, kind, words):
    with pytest.raises(kind, match=words) as refusal:
        mistake()
    assert isinstance(refusal.value, SimtError)


@pytest.mark.parametrize("allocate", [cuda.mapped_array, cuda.managed_array])
def test_mapped_memory_and_its_views_are_used_in_place(allocate):
    array = allocate((2, 3), np.int32)
    array[:] = 0
    column = device_view(array[:, 1])
    column[:] = 7
    assert array.tolist() == [[0, 7, 0], [0, 7, 0]]
    assert column.buffer is device_view(array).buffer and column.buffer.undefined is None
    assert device_view(array + 1) is None and device_view(array.copy()) is None
    assert cuda.is_cuda_array(array) and not cuda.is_cuda_array(array.copy())


def test_host_values_are_not_on_the_device():
    assert [device_view(value) for value in (np.zeros(2), cuda.pinned_array(2), 1, (), np.float32(1))] == [None] * 5


def test_like_keeps_the_order_of_axes():
    host = np.zeros((2, 3, 8), np.float32).transpose(1, 2, 0)[:, ::2]
    for like in (cuda.device_array_like, cuda.pinned_array_like, cuda.mapped_array_like):
        assert like(host).strides == np.empty_like(host).strides


def test_numba_types_a_device_array_like_its_host_twin():
    host = np.zeros((3, 4), np.float32, order="F")
    assert typeof(cuda.to_device(host)) == typeof(host)
    assert typeof(cuda.to_device(host)[::2]) == typeof(host[::2])
