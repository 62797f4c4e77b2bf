"""Asynchronous copies, barriers that are split or named, and the shared memory of a cluster."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from simt.cpp.intrinsics.emitting import apply, at_once, demand, element_type, lane, packed, uncounted, unpacked, where
from simt.cpp.intrinsics.table import intrinsic
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.values import Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT8, UINT32, UINT64
from simt.ir.arithmetic.integers import count_ones
from simt.ir.builder import Operand
from simt.ir.instructions import RANK_BIT, Arrival, Gate, Rule, named_rank
from simt.ir.opcodes import Op, routine
from simt.ir.program import Space
from simt.ir.warps import FULL_MASK
from simt.limits import WARP_SIZE

_NAMED_BARRIERS = 16
_MOST_ARRIVALS = (1 << 20) - 1

# ---- copies


def copy_async(call: Call, target: Pointer, source: Pointer, size: int, taken: Operand) -> None:
    """Reads `taken` bytes, and fills the rest of the target's `size` with zeros."""
    b, taken, dtype = call.b, call.b.convert(taken, INT64), element_type(call, target)
    dtype = dtype if dtype.itemsize <= size else np.dtype(f"u{size}")
    pieces = [at_once(number, size // dtype.itemsize, dtype.itemsize) for number in range(size // dtype.itemsize)]

    def whole() -> Sequence[Operand]:
        starts = (source.plus(at) for at in range(0, size, dtype.itemsize))
        return [call.load(at, dtype, asynchronous=True, **fields) for at, fields in zip(starts, pieces, strict=True)]

    def in_part() -> Sequence[Operand]:
        words = [b.register(UINT32) for _ in range(size // 4)]
        b.move(words, [b.constant(0, UINT32)] * len(words))
        with b.counting(taken) as index:
            byte = b.convert(call.load(call.moved(source, index), UINT8, asynchronous=True), UINT32)
            placed = b.binary(Op.SHIFT_LEFT, byte, b.convert(b.by(Op.MULTIPLY, b.by(Op.AND, index, 3), 8), UINT32))
            is_its = (b.by(Op.EQUAL, b.by(Op.SHIFT_RIGHT, index, 2), number) for number in range(len(words)))
            b.move(words, [b.choose(next(is_its), b.binary(Op.OR, word, placed), word) for word in words])
        if dtype.itemsize == 8:
            return [b.bits_as(packed(call, words[first : first + 2]), dtype) for first in range(0, len(words), 2)]
        return [part for word in words for part in unpacked(call, word, dtype)]

    with uncounted(call):
        demand(call, Rule.COPY_SIZE, b.by(Op.LESS_EQUAL, b.convert(taken, UINT64), size), taken)
        values = where(call, b.by(Op.EQUAL, taken, size), whole, in_part)
        for number, (value, fields) in enumerate(zip(values, pieces, strict=True)):
            call.store(target.plus(number * dtype.itemsize), value, asynchronous=True, carries=True, **fields)


def demand_space(call: Call, pointer: Pointer, space: Space, unless: Operand) -> None:
    with uncounted(call):
        (is_in,) = call.b.emit(ir.InSpace, (BOOL,), call.memory.pointers.buffer(pointer), space=space)
        demand(call, Rule.COPY_SPACES, call.b.binary(Op.OR, is_in, unless), call.b.constant(0))


@intrinsic("__simt_copy_async")
def _copy_anywhere(call: Call) -> None:
    copy_async(call, call.argument(0, Pointer), call.argument(1, Pointer), call.constant(2), call.number(2, INT64))


@intrinsic("__simt_copy_to_shared")
def _copy_to_shared(call: Call) -> None:
    b, target, source, taken = call.b, call.argument(0, Pointer), call.argument(1, Pointer), call.number(3, INT64)
    if (size := call.constant(2)) not in (4, 8, 16):
        return demand(call, Rule.COPY_SIZE, b.constant(False, BOOL), taken)
    demand_space(call, target, Space.SHARED, b.constant(False, BOOL))
    demand_space(call, source, Space.GLOBAL, b.by(Op.EQUAL, taken, 0))
    copy_async(call, target, source, size, taken)


@intrinsic("__simt_copies_commit")
@intrinsic("__simt_copies_wait")
def _copy_group(call: Call) -> None:
    call.b.emit(ir.CopyGroup, (), *(call.number(place, INT64) for place in range(len(call.args))))


@intrinsic("__simt_offset")
def _offset(call: Call) -> Any:
    return call.memory.pointers.position(call.argument(0, Pointer), 1)


# ---- barriers in shared memory. One holds the count that it expects, so using it is an access like any other.


def start_barrier(call: Call, barrier: Pointer, count: Operand) -> None:
    b, count = call.b, call.b.convert(count, UINT64)
    with uncounted(call):
        demand(call, Rule.BARRIER_COUNT, b.by(Op.LESS, b.by(Op.SUBTRACT, count, 1), _MOST_ARRIVALS), count)
        call.store(barrier, count)
        args = call.memory.window.address(barrier), b.constant(0), b.constant(0)
        b.emit(ir.Arrive, (INT64,), *args, gate=Gate.OBJECT, how=Arrival.RESET)


@intrinsic("__simt_barrier_end")
def end_barrier(call: Call, barrier: Pointer | None = None) -> None:
    (nothing,) = call.b.emit(ir.Unset, (UINT64,), variable="the barrier after its inval")
    call.store(barrier or call.argument(0, Pointer), nothing)


def arrive_at(call: Call, barrier: Pointer, count: Operand, how: Arrival) -> Operand:
    with uncounted(call):
        args = call.memory.window.address(barrier), call.b.convert(count, INT64), call.load(barrier, INT64, width=0)
        return call.b.emit(ir.Arrive, (INT64,), *args, gate=Gate.OBJECT, how=how)[0]


def wait_at(call: Call, barrier: Pointer, phase: Operand, may_give_up: bool) -> Operand:
    with uncounted(call):
        call.load(barrier, INT64, width=0)
        args = call.memory.window.address(barrier), call.b.convert(phase, INT64)
        results = call.b.emit(ir.Await, (BOOL,) * may_give_up, *args, gate=Gate.OBJECT)
    return results[0] if results else call.b.constant(True, BOOL)


@intrinsic("__simt_barrier_start")
def _start(call: Call) -> None:
    start_barrier(call, call.argument(0, Pointer), call.number(1, INT64))


@intrinsic("__simt_barrier_arrive", Arrival.PLAIN)
@intrinsic("__simt_barrier_drop", Arrival.DROP)
@intrinsic("__simt_barrier_track", Arrival.COPIES)
def _arrive(how: Arrival, call: Call) -> Any:
    return arrive_at(call, call.argument(0, Pointer), call.number(1, INT64), how)


@intrinsic("__simt_barrier_wait", False)
@intrinsic("__simt_barrier_test", True)
def _wait(may_give_up: bool, call: Call) -> Any:
    return wait_at(call, call.argument(0, Pointer), call.number(1, INT64), may_give_up)


# ---- named barriers, and the cluster's


def meet_by_name(call: Call, name: Operand, threads: Operand | None, waits: bool) -> None:
    b, name = call.b, call.b.convert(name, INT64)
    with uncounted(call):
        demand(call, Rule.NAMED_BARRIER, b.by(Op.LESS, name, _NAMED_BARRIERS), name)
        if threads:
            threads = b.convert(threads, INT64)
            demand(call, Rule.BARRIER_COUNT, apply(call, "warps", BOOL, _is_whole_warps, threads), threads)
        _meet(call, name, threads, waits)


def _meet(call: Call, name: Operand, threads: Operand | None, waits: bool) -> None:
    """A GPU counts 32 for each warp that arrives, however many of its lanes are left. The first stands in for those."""
    b, gate, count = call.b, Gate.NAMED if threads else Gate.BLOCK, call.b.constant(0)
    if threads:
        everyone = b.constant(FULL_MASK), b.constant(True, BOOL)
        (alive,) = b.emit(ir.Collective, (INT32,), *everyone, call=ir.WarpCall.BALLOT)
        count = apply(call, "arrivals", INT64, _arrivals, b.convert(alive, UINT32), lane(call))
    (phase,) = b.emit(ir.Arrive, (INT64,), name, count, threads or b.constant(0), gate=gate)
    if waits:
        b.emit(ir.Await, (), name, phase, gate=gate)


def _is_whole_warps(threads: Any) -> Any:
    return (threads > 0) & (threads % WARP_SIZE == 0)


def _arrivals(alive: Any, lane: Any) -> Any:
    return 1 + (alive & (1 << lane) - 1 == 0) * (WARP_SIZE - count_ones(alive))


@intrinsic("__simt_tile_barrier")
def _meet_in_tile(call: Call) -> None:
    """Each tile of each size has a named barrier of its own, past those that a program can name."""
    with uncounted(call):
        threads = call.number(0, INT64)
        _meet(call, call.b.binary(Op.ADD, threads, call.number(1, INT64)), threads, waits=True)


@intrinsic("__simt_cluster_arrive")
def arrive_in_cluster(call: Call) -> None:
    call.b.emit(ir.Arrive, (INT64,), *[call.b.constant(0)] * 3, gate=Gate.CLUSTER)


@intrinsic("__simt_cluster_wait")
def wait_for_cluster(call: Call) -> None:
    call.b.emit(ir.Await, (), *[call.b.constant(0)] * 2, gate=Gate.CLUSTER)


# ---- addresses


_RANKS_AWAY = routine("ranks away", (INT64, INT64), INT64, lambda offset, rank: rank + 1 - named_rank(offset))


def ranks_away(call: Call, offset: Operand, rank: Operand) -> Operand:
    b = call.b
    return b.emit(ir.MapRank, (INT64,), b.convert(offset, INT64), b.convert(rank, INT64), operation=_RANKS_AWAY)[0]


@intrinsic("__simt_map_rank")
def _map_rank(call: Call) -> Any:
    pointers, pointer = call.memory.pointers, call.memory.pointers.in_memory(call.argument(0, Pointer))
    away = ranks_away(call, pointers.position(pointer, 1), call.number(1, UINT32))
    return pointers.moved(pointer, away, 1 << RANK_BIT)


@intrinsic("__simt_named_rank")
def _named_rank(call: Call) -> Any:
    return apply(call, "named rank", UINT32, named_rank, _offset(call))


@intrinsic("__simt_to_shared")
def _to_shared(call: Call) -> Any:
    return call.memory.window.address(call.argument(0, Pointer))


@intrinsic("__simt_from_shared")
def _from_shared(call: Call) -> Any:
    return call.memory.window.pointer(call.number(0, INT64))
