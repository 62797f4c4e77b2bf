"""Memory as C uses it: a buffer and an offset with no axes, and addresses kept in memory."""

import numpy as np
import pytest

import simt
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32, INT64, UINT64
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.runtime.device import DEVICE
from tests.ir.handmade import Hand, on_device


def findings(b, threads, *args, blocks=1):
    return [(str(each.kind), each.summary) for each in b.kernel()[blocks, threads].run(args).findings]


@pytest.mark.parametrize("varies", [False, True])
@pytest.mark.parametrize("offset", [-1, 8, 9, 2**62])
def test_an_offset_outside_the_allocation_is_a_fault_and_writes_nothing(offset, varies):
    b, out = Hand(), np.zeros(8, np.int32)
    position = b.binary(Op.ADD, b.thread(), b.constant(offset)) if varies else b.constant(offset)
    b.store(b.parameter(array="out"), position, b.constant(1, INT32))
    summary = f"index {offset:,} is outside p, which has 8 elements"
    assert findings(b, 1, out) == [("out-of-bounds", summary)]
    assert not out.any()


@pytest.mark.parametrize(("extent", "index", "wraps"), [(8, -1, False), (9, 8, False), (9, -1, True)])
def test_an_index_wraps_only_if_asked_and_never_leaves_the_allocation(extent, index, wraps):
    b = Hand()
    axis = map(b.constant, (0, index, extent, 1))
    b.emit(ir.Load, (INT32,), b.parameter(array="a"), *axis, array="a", axes=1, dtype=INT32, unit=4, wraps=wraps)
    assert [kind for kind, _ in findings(b, 1, np.zeros(8, np.int32))] == ["out-of-bounds"]


def test_a_block_cannot_reach_its_neighbours_shared_memory():
    b = Hand()
    tile = b.allocate("tile", "tile", Space.SHARED, 7, np.dtype(np.uint8), (7,))
    b.store(tile, b.thread(), b.constant(1, INT32), alignment=4)
    assert findings(b, 2, blocks=3) == [("out-of-bounds", "index 1 is outside p, which has 1 element")]


@pytest.mark.parametrize(("start", "kinds", "stored"), [(4, [], [0, 7, 7, 0]), (2, ["misaligned"], [0] * 4)])
def test_offsets_in_bytes_must_be_aligned(start, kinds, stored):
    b, out = Hand(), np.zeros(4, np.int32)
    offset = b.binary(Op.ADD, b.binary(Op.MULTIPLY, b.thread(), b.constant(4)), b.constant(start))
    b.store(b.parameter(array="out"), offset, b.constant(7, INT32), unit=1, alignment=4)
    assert [kind for kind, _ in findings(b, 2, out)] == kinds
    assert out.tolist() == stored


def test_a_race_through_a_choice_of_pointers():
    b = Hand()
    table, other, _ = (b.parameter(array=name) for name in ("table", "other", "target"))
    always = b.binary(Op.GREATER_EQUAL, b.thread(), b.constant(0))
    chosen = b.select(always, b.load(table, b.constant(0), INT64), other)
    b.store(chosen, b.constant(0), b.special("threadIdx.x"))
    found = findings(b, 2, np.array([2], np.int64), np.zeros(1, np.int32), np.zeros(1, np.int32))
    assert found == [("race", "two threads use target[0], and nothing decides which goes first")]


def through_table(update=False):
    """Thread t stores t + 1, or adds it, where table[t] points."""
    b = Hand()
    pointer = b.emit(ir.Resolve, (INT64, INT64), b.load(b.parameter(array="table"), b.thread(), UINT64))
    value = b.binary(Op.ADD, b.special("threadIdx.x"), b.constant(1, INT32))
    if update:
        value = b.binary(Op.ADD, value, b.load(*pointer, unit=1, alignment=4))
    b.store(*pointer, value, unit=1, alignment=4)
    return b


def test_addresses_lead_to_allocations_that_are_no_arguments():
    one, other = (on_device(np.zeros(2, np.int32)) for _ in range(2))
    table = np.array([DEVICE.address_of(other.buffer) + 4, DEVICE.address_of(one.buffer)], np.uint64)
    assert findings(through_table(), 2, table) == []
    assert (one.window().tolist(), other.window().tolist()) == ([2, 0], [0, 1])
    table[0] = table[1]
    assert [kind for kind, _ in findings(through_table(), 2, table)] == ["race"]


def test_experiments_leave_such_memory_alone():
    cell = on_device(np.zeros(1, np.int32))
    launch, table = through_table(update=True).kernel()[1, 1], np.array([DEVICE.address_of(cell.buffer)], np.uint64)
    simt.witness(launch, table, tries=3)
    assert cell.window()[0] == 0
    simt.trace(launch, table, schedule=simt.WarpByWarp())  # It runs a second time, for the costs.
    assert cell.window()[0] == 1


@pytest.mark.parametrize("which", ["null pointer", "host pointer", "was freed", "index 2 is", "index -1 is"])
def test_a_bad_address_is_named(which):
    live, freed = (on_device(np.zeros(2, np.int32)) for _ in range(2))
    start, gone, host = DEVICE.address_of(live.buffer), DEVICE.address_of(freed.buffer), np.zeros(1)
    DEVICE.free(freed.buffer)
    addresses = {"null pointer": 0, "host pointer": host.ctypes.data, "was freed": gone}
    addresses |= {"index 2 is": start + 8, "index -1 is": start - 4}
    ((kind, summary),) = findings(through_table(), 1, np.array([addresses[which]], np.uint64))
    assert kind == "out-of-bounds" and which in summary


def test_a_pointer_to_shared_memory_survives_being_an_integer():
    b, out = Hand(), np.zeros(1, np.int32)
    tile = b.allocate("tile", "tile", Space.SHARED, 8, INT32, (2,))
    b.store(tile, b.constant(1), b.constant(5, INT32))
    (address,) = b.emit(ir.AddressOf, (UINT64,), tile, b.constant(0))
    pointer = b.emit(ir.Resolve, (INT64, INT64), b.binary(Op.ADD, address, b.constant(4, UINT64)))
    b.store(b.parameter(array="out"), b.constant(0), b.load(*pointer, unit=1, alignment=4))
    assert findings(b, 1, out) == [] and out[0] == 5
