"""An observer of the Device outlives a launch, and hears of all that the host asks for."""

from mmap import PAGESIZE

import numpy as np
import pytest

import simt
from simt import cuda
from simt.checks.host import HostObserver
from simt.checks.streams.ledger import Cells, Ledger, Work
from simt.machine.events import Observer
from simt.runtime.device import DEVICE
from simt.runtime.mirrors import Mirror


class Log(HostObserver, Observer):
    def __init__(self):
        self.lines = []

    def allocated(self, buffer):
        self.lines.append(("allocate", buffer.size))

    def launching(self, call, buffers):
        self.lines.append(("launch", call.stream))
        return self

    def access(self, access):
        self.lines.append(("access", access.threads.tolist()))

    def copied(self, call, target, source):
        self.lines.append(("up" if target else "down", call.stream))

    def synchronized(self, stream):
        self.lines.append(("wait", stream))


def test_launches_and_copies_are_heard_in_order_and_experiments_are_not(monkeypatch):
    @cuda.jit
    def clear(a):
        a[cuda.threadIdx.x] = 0

    log, stream = Log(), cuda.stream()
    monkeypatch.setattr(DEVICE, "observers", [log])
    a = cuda.to_device(np.ones(2), stream)
    clear[1, 2, stream](a)
    simt.witness(clear[1, 2], a, tries=2)
    a.copy_to_host()
    on = stream
    assert log.lines == [("allocate", 16), ("up", on), ("launch", on), ("access", [0, 1]), ("down", on), ("wait", on)]


def test_a_launch_soon_stops_paying_for_freed_memory_that_the_host_can_still_name():
    device = type(DEVICE)()
    kept, freed = device.allocate(8), device.allocate(8)
    addresses = [*map(device.address_of, (kept, freed))]
    device.free(freed)
    looks = [device.addressed() for _ in range(100)]
    assert looks[30] == [kept, freed] and looks[-1] == [kept]
    assert [device.find(address).buffer for address in addresses] == [kept, freed]


@pytest.mark.parametrize("count", [1, 2, 30, 50_000])
def test_a_ledger_flags_just_the_pages_that_are_used(count):
    ledger, address = Ledger(40 * PAGESIZE), 3 * PAGESIZE + 16
    ledger.pages_after(0, address)
    for ticket in range(1, 20):
        positions = np.random.default_rng(ticket).integers(0, 10 * PAGESIZE, count)
        cells = Cells(positions[(positions * 4 + 16) // PAGESIZE != ticket * (count > 2)], 4, 4)
        if cells.positions.size:
            ledger.note(Work(ticket, None), 0, *cells)
        flagged = np.flatnonzero(ledger.pages_after(ticket - 1, address))
        assert set(flagged) == set((cells.positions * 4 + 16) // PAGESIZE)


@pytest.mark.parametrize("again", [range(4), np.arange(4)])
@pytest.mark.parametrize("tickets", [3, 5001])
def test_a_ledger_names_the_latest_of_the_works_that_take_turns_on_a_cell(again, tickets):
    ledger = Ledger(64)
    for ticket in range(1, tickets + 1):
        ledger.note(Work(ticket, None), 0, again if ticket % 2 else np.arange(3, 6), 4, 4)
    assert ledger.reaches(20, 64) and not ledger.reaches(24, 64)
    assert [ledger.first_after(0, Cells.between(at, 64))[0].ticket for at in (12, 16)] == [tickets, tickets - 1]


@pytest.mark.parametrize("is_alone, host_writes", [(True, False), (False, False), (False, True)])
def test_a_mirror_shows_the_devices_bytes_and_keeps_the_hosts(is_alone, host_writes):
    mirror = Mirror(host := np.zeros(4, np.uint8))
    host[0] = 1
    mirror.lend(slice(0, 4))
    mirror.bytes[1], host[2] = mirror.bytes[0] + 1, host_writes
    mirror.show(slice(0, 4), None, is_alone)
    assert host.tolist() == [1, 2, host_writes, 0]
    mirror.in_use = None
