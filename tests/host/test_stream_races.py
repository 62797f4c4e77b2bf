"""Races between streams and with the host, as a numba.cuda program meets them."""

import asyncio
import gc
import mmap
import threading
import weakref

import numpy as np
import pytest

import simt
from simt import KernelFault, cuda
from simt.checks.host import Call
from simt.errors import StepLimitError
from simt.runtime.arrays import DeviceArray
from simt.runtime.device import DEFAULT_STREAM, DEVICE
from simt.source import Source, Span


@cuda.jit
def add(out, a, b):
    i = cuda.grid(1)
    if i < out.size:
        out[i] = a[i] + b[i]


@cuda.jit(debug=True, opt=False)
def debugged(a):
    a[0] = 0


@pytest.fixture(autouse=True)
def nothing_pending(monkeypatch):
    monkeypatch.setattr(DEVICE._streams, "has_non_blocking", False)
    yield
    cuda.synchronize()


def ones(count=3, size=64):
    return [cuda.to_device(np.ones(size)) for _ in range(count)]


def race(action):
    with pytest.raises(KernelFault) as caught:
        action()
    (finding,) = caught.value.findings
    assert finding.kind == "race"
    return finding


def test_a_report_names_both_lines_and_the_fix():
    a, b, c = ones()
    add[2, 32, cuda.stream()](b, a, a)
    finding = race(lambda: add[1, 8, cuda.stream()](c, b[5:], a))
    first, second = finding.sites
    assert second.span.line == first.span.line + 1 and "(b, a, a)" in first.span.text
    assert "writes out[5]" in first.label and "reads a[0]" in second.label and "done.wait(second)" in finding.fix


def by_event(first, second):
    done = cuda.event()
    done.record(first)
    done.wait(second)


def by_polling(first, second):
    done = cuda.event()
    done.record(first)
    assert done.query()


async def awaiting(stream):
    await stream.async_done()


ORDERS = {
    "an event": by_event,
    "a query": by_polling,
    "a future": lambda first, _: asyncio.run(awaiting(first)),
    "the stream": lambda first, _: first.synchronize(),
    "the device": lambda *_: cuda.synchronize(),
    "a launch on the default stream": lambda *_: add[1, 1](*ones()),
    "a blocking copy": lambda *_: ones(1),
    "a copy to ordinary memory": lambda first, _: cuda.to_device(np.ones(1), first).copy_to_host(),
    "a host array as an argument": lambda first, _: add[1, 1, first](*np.ones((3, 1))),
    "a launch with debug": lambda _, second: debugged[1, 1, second](cuda.device_array(1)),
    "the array interface": lambda first, _: cuda.as_cuda_array(cuda.device_array(1, stream=first)),
}
NO_ORDERS = {
    "the other stream": lambda _, second: second.synchronize(),
    "an event the wrong way round": lambda first, second: by_event(second, first),
    "an event that is never recorded": lambda _, second: cuda.event().wait(second),
    "an allocation": lambda *_: cuda.device_array(4),
    "an upload": lambda first, _: cuda.to_device(np.ones(1), first),
    "an argument that only goes in": lambda first, _: add[1, 1, first](*map(cuda.In, np.ones((3, 1)))),
    "a Fortran array on the other stream": lambda _, second: clear_corner[1, 1, second](np.ones((2, 2), order="F")),
}


@cuda.jit
def clear_corner(a):
    a[0, 0] = 0


@pytest.mark.parametrize("name", [*ORDERS, *NO_ORDERS])
def test_what_orders_two_streams(name):
    first, second, (a, b, c) = cuda.stream(), cuda.stream(), ones()
    add[2, 32, first](b, a, a)
    (ORDERS | NO_ORDERS)[name](first, second)
    if name in ORDERS:
        add[2, 32, second](c, b, a)
        assert (c.copy_to_host() == 3).all()
    else:
        race(lambda: add[2, 32, second](c, b, a))


def test_a_pipeline_over_parts_of_one_array_is_clean():
    size, chunk = 1 << 16, 1 << 14
    source, result, device = cuda.pinned_array(size), cuda.pinned_array(size), cuda.device_array(size)
    for start in range(0, size, chunk):
        stream, part = cuda.stream(), slice(start, start + chunk)
        source[part] = np.arange(size)[part]
        device[part].copy_to_device(source[part], stream)
        add[chunk // 256, 256, stream](device[part], device[part], device[part])
        device[part].copy_to_host(result[part], stream)
    race(lambda: add[64, 256, cuda.stream()](cuda.device_array(chunk), device[1:], device[1:]))
    cuda.synchronize()
    assert (result == 2 * np.arange(size)).all()


def test_a_race_is_found_after_thousands_of_other_calls():
    first, (a,) = cuda.stream(), ones(1, 4)
    for cell in [0] + [1] * 4200:
        a.setitem(cell, 2, first)
    assert a.getitem(2, cuda.stream()) == 1
    race(lambda: a.getitem(0, cuda.stream()))


def test_each_host_thread_has_its_own_per_thread_stream():
    a, b, c = ones()
    worker = threading.Thread(target=add[2, 32, cuda.per_thread_default_stream()], args=(b, a, a))
    worker.start()
    worker.join()
    race(lambda: add[2, 32, cuda.per_thread_default_stream()](c, b, a))


def test_the_default_stream_is_not_watched():
    a, b, c = ones()
    add[2, 32](c, a, b)
    assert DEVICE._streams.launching(Call(None, "", DEFAULT_STREAM), [c.buffer]) is None
    assert not DEVICE.is_busy(c.buffer)


@pytest.mark.parametrize("use", [lambda x: x[0], np.sum, repr, lambda x: x * 2, lambda x: x.fill(1), list])
@pytest.mark.parametrize("allocate", [cuda.pinned_array, cuda.mapped_array, cuda.managed_array])
def test_the_host_uses_a_result_too_early(allocate, use):
    stream, host, (a,) = cuda.stream(), allocate(4), ones(1, 4)
    add[1, 4, stream](host, a, a)
    finding = race(lambda: use(host))
    assert "stream.synchronize()" in finding.fix and {site.span.source.filename for site in finding.sites} == {__file__}
    assert not np.asarray(host).any()
    stream.synchronize()
    assert host.tolist() == [2] * 4


def test_a_pinned_argument_is_back_at_once_on_the_default_stream():
    host = cuda.pinned_array(4)
    add[1, 4](host, *ones(2, 4))
    assert host.tolist() == [2] * 4


def test_an_array_that_is_pinned_for_a_while_shows_only_what_was_waited_for():
    first, second, host, (a,) = cuda.stream(), cuda.stream(), np.zeros(4), ones(1, 4)
    with cuda.pinned(host):
        a[:2].copy_to_host(host[:2], first)
        a[2:].copy_to_host(host[2:], second)
        assert host.tolist() == [0, 0, 0, 0]
        second.synchronize()
        assert host.tolist() == [0, 0, 1, 1]
    assert host.tolist() == [1, 1, 1, 1]


def test_a_staging_buffer_is_refilled_too_early():
    stream, host, (a,) = cuda.stream(), np.zeros(4), ones(1, 4)
    with cuda.pinned(host):
        a.copy_to_device(host, stream)
        host[:] = 5
        assert "before this line" in race(stream.synchronize).sites[1].label
    a.copy_to_device(host, stream)  # From ordinary memory the values are taken at once.
    host[:] = 6
    assert a.copy_to_host().tolist() == [5] * 4


def test_a_wait_finds_early_writes_to_the_cells_in_use_and_keeps_the_others():
    managed, (a,) = cuda.managed_array(64), ones(1)
    unseen = np.asarray(managed)
    add[1, 4](managed, a, a)
    unseen[40] = 7
    cuda.synchronize()
    assert managed.tolist() == [2] * 4 + [0] * 36 + [7] + [0] * 23
    add[1, 64](a, managed, managed)
    assert a[40] == 14
    add[1, 4](a, managed, managed)
    unseen[3] = 5
    assert "before this line" in race(cuda.synchronize).sites[1].label


def test_scattered_changes_to_a_large_array_reach_the_device():
    managed, places = cuda.managed_array(100_001), [1, 32_768, 32_769, 100_000]
    managed[places] = 1
    assert np.flatnonzero(managed[1:].copy_to_host()).tolist() == [place - 1 for place in places]


def test_a_launch_that_is_cut_short_shows_what_it_wrote():
    @cuda.jit
    def endless(a):
        a[cuda.grid(1) * 3] = 1
        while a[1] == 0:
            pass

    managed = cuda.managed_array(16)
    with pytest.raises(StepLimitError):
        endless[1, 4].run((managed,), step_limit=100)
    cuda.synchronize()
    assert np.flatnonzero(managed).tolist() == [0, 3, 6, 9]


def test_another_library_shares_the_devices_side_of_managed_memory():
    managed = cuda.managed_array(8)
    managed[:] = 1
    managed.on_device().window()[:] += 2
    add[1, 2](managed, managed, managed)
    cuda.synchronize()
    assert managed.tolist() == [6] * 2 + [3] * 6


def test_experiments_see_what_the_host_wrote_and_leave_nothing_pending():
    managed = cuda.managed_array(4)
    managed[:] = 3
    snapshot = add[1, 4].snapshot((managed,) * 3)
    add[1, 4].run(snapshot)
    assert not simt.witness(add[1, 4], managed, managed, managed, tries=2)
    assert snapshot[0].copy_to_host().tolist() == [6] * 4 and managed.tolist() == [3] * 4


def test_shared_memory_lives_as_long_as_any_view_of_it():
    view = np.asarray(managed := cuda.managed_array(4))[1:]
    buffer = weakref.ref(managed.on_device().buffer)
    add[1, 4](managed, managed, managed)
    del managed
    gc.collect()
    assert buffer() is not None
    del view
    gc.collect()
    assert buffer() is None


@pytest.mark.parametrize("settled", [False, True])
def test_pending_work_is_known_by_the_page(settled):
    page, stream = mmap.PAGESIZE, DEVICE.create_stream()
    buffer = DEVICE.adopt(np.zeros(4 * page, np.uint8), address=100 * page - 16)
    DEVICE.copy(DeviceArray.of_bytes(buffer, 15, 2), np.zeros(1, np.uint8), stream)
    if settled:
        DEVICE.host_access(DeviceArray.of_bytes(buffer, 17, 1), writes=True)
    assert [flags.nonzero()[0].tolist() for flags in DEVICE.pending_pages(buffer)] == [[0, 1]] * 2
    DEVICE.copy(np.zeros(2, np.uint8), DeviceArray(buffer, 2 * page, (2,), (page,), np.dtype(np.uint8)), stream)
    assert [flags.nonzero()[0].tolist() for flags in DEVICE.pending_pages(buffer)] == [[0, 1, 2, 3], [0, 1]]
    assert DEVICE.pending_pages(buffer, stream) is None


def test_a_cpp_host_gets_its_own_lines_and_spelling():
    line = Span(Source("main.cu", "main", 7, ("cudaMemsetAsync(p, 0, 4, s);",)), 7, 0, 28)
    buffer, stream = DEVICE.adopt(np.zeros(8, np.uint8)), DEVICE.create_stream(blocking=False)
    with DEVICE.called_from(lambda: line):
        DEVICE.copy(DeviceArray.of_bytes(buffer, 2, 4), np.zeros(1, np.uint8), stream)
        finding = race(lambda: DEVICE.free(buffer, DEFAULT_STREAM))
    assert finding.lines == [7] and "cudaStreamWaitEvent" in finding.fix and "non-blocking" in finding.why


@pytest.mark.parametrize("streams_before, row", [(0, 0), (1, 99)])
def test_reads_many_times_over_are_all_noted_once_there_are_two_streams(streams_before, row, monkeypatch):
    @cuda.jit
    def column_sums(out, a):
        for i in range(a.shape[0]):
            out[cuda.grid(1)] += a[i, cuda.grid(1) % 7]

    monkeypatch.setattr(DEVICE._streams, "streams_made", streams_before)
    out, a = cuda.to_device(np.zeros(8192)), cuda.to_device(np.ones((100, 8)))
    column_sums[32, 256, cuda.stream()](out, a)
    a.setitem((row, 7), 2, cuda.stream())
    race(lambda: a.setitem((row, 6), 2, cuda.stream()))


def test_a_pinned_array_that_is_only_an_output_is_written_in_its_stream():
    @cuda.jit
    def fill(out):
        out[cuda.threadIdx.x] = 7

    pinned = cuda.pinned_array(4, np.int32)
    fill[1, 4, cuda.stream()](cuda.Out(pinned))
    with pytest.raises(simt.KernelFault, match="race"):
        cuda.to_device(pinned, stream=cuda.stream())
    cuda.synchronize()
