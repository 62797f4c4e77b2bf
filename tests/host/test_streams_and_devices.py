"""Streams, events and device queries."""

import asyncio
import subprocess
import sys
import weakref
from contextlib import nullcontext

import numpy as np
import pytest

from simt import cuda
from simt.errors import SimtError


def test_events_measure_milliseconds(monkeypatch):
    start, end = cuda.event(), cuda.event()
    with monkeypatch.context() as patch:
        patch.setattr("time.perf_counter", iter([1.0, 1.25]).__next__)
        start.record()
        end.record(cuda.stream())
    assert end.query() and cuda.event_elapsed_time(start, end) == 250


def test_an_event_behind_a_kernel_has_no_time_until_the_host_waits():
    start, end, cell = cuda.event(), cuda.event(), cuda.device_array(1)

    @cuda.jit
    def clear(a):
        a[0] = 0

    start.record()
    clear[1, 1](cell)
    end.record()
    with pytest.raises(cuda.driver.CudaAPIError, match="synchronize"):
        start.elapsed_time(end)
    cell.copy_to_host()
    assert start.elapsed_time(end) >= 0


@pytest.mark.parametrize(
    ("wait", "is_ready"),
    [("start", False), ("other", False), ("end", True), ("stream", True), ("follower", True), ("device", True)],
)
def test_only_a_wait_that_covers_the_kernel_gives_its_event_a_time(wait, is_ready):
    start, end, stream, other, follower = cuda.event(), cuda.event(), cuda.stream(), cuda.stream(), cuda.stream()

    @cuda.jit
    def idle():
        pass

    start.record(stream)
    idle[1, 1, stream]()
    end.record(stream)
    idle[1, 1, stream]()
    idle[1, 1, other]()
    end.wait(follower)
    {"start": start, "end": end, "stream": stream, "other": other, "follower": follower, "device": cuda}[
        wait
    ].synchronize()
    with nullcontext() if is_ready else pytest.raises(cuda.driver.CudaAPIError, match="synchronize"):
        start.elapsed_time(end)


def test_an_event_without_a_time_is_refused():
    start, untimed = cuda.event(), cuda.event(timing=False)
    with pytest.raises(cuda.driver.CudaAPIError, match="record"):
        start.elapsed_time(untimed)
    start.record()
    untimed.record()
    with pytest.raises(cuda.driver.CudaAPIError, match="timing=False"):
        start.elapsed_time(untimed)


def test_streams_call_back_and_can_be_awaited():
    stream, calls = cuda.stream(), []
    with stream.auto_synchronize():
        stream.add_callback(lambda *args: calls.append(args), "data")

    async def wait():
        return await stream.async_done()

    assert calls == [(stream, 0, "data")] and asyncio.run(wait()) is stream
    assert int(cuda.default_stream()) == 0 != int(stream) != int(cuda.stream())


def test_clearing_deallocations_leaves_dropped_arrays_freed_and_live_ones_whole():
    kept, dropped = cuda.to_device(np.arange(4)), weakref.ref(cuda.device_array(4))
    cuda.current_context().deallocations.clear()
    assert dropped() is None
    assert kept.copy_to_host().tolist() == [0, 1, 2, 3]


def test_there_is_one_device_and_it_says_that_it_is_simt(capsys):
    with cuda.gpus[0]:
        device = cuda.select_device(0)
    assert device is cuda.get_current_device() is cuda.current_context().device is cuda.gpus.current
    assert (device.compute_capability, device.MULTIPROCESSOR_COUNT, len(cuda.gpus)) == ((9, 0), 132, 1)
    assert cuda.is_available() and cuda.detect() and "simt" in capsys.readouterr().out
    with pytest.raises(SimtError, match="no device 1"):
        cuda.select_device(1)


def test_what_is_left_out_fails_by_name():
    with pytest.raises(SimtError, match=r"cuda\.compile_ptx is left out"):
        cuda.compile_ptx(print, ())
    with pytest.raises(SimtError, match=r"cuda\.BaseCUDAMemoryManager is left out"):

        class Manager(cuda.BaseCUDAMemoryManager):
            pass

    with pytest.raises(AttributeError, match="no attribute 'to_devise'"):
        cuda.to_devise([1])
    with pytest.raises(SimtError, match=r"cuda\.shared\.array works only inside a kernel"):
        cuda.shared.array(4, float)


def test_numba_is_not_imported():
    program = """
import sys
from simt import cuda
from simt.cuda.libdevice import sinf
cuda.jit, cuda.reduce, cuda.random.create_xoroshiro128p_states(2, 1)
kernel = cuda.jit(cuda.void(cuda.float32[:], cuda.random.xoroshiro128p_type[:]))(lambda a, states: None)
cuda.jit("void(int32[::1])")(lambda a: None).signatures
assert sinf == cuda.libdevice.sinf and "numba" not in sys.modules
"""
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
