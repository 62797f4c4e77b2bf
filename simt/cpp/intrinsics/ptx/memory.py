"""PTX's loads, stores, atomics, fences and asynchronous copies."""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from simt.cpp.intrinsics.emitting import at_once, packed, unpacked
from simt.cpp.intrinsics.ptx.statements import KINDS, Statement, instruction
from simt.cpp.intrinsics.teams import copy_async, demand_space
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, UINT32
from simt.ir.instructions import Update
from simt.ir.opcodes import Op
from simt.ir.program import Space

SCOPES = ("cta", "cluster", "gpu", "sys")
_UPDATES = ("add", "and", "or", "xor", "min", "max", "inc", "dec", "exch", "cas")


@contextmanager
def _ordered(s: Statement) -> Iterator[tuple[bool, bool]]:
    """An ordered access is an atomic one with a fence beside it. Gives whether it is, and if for the device."""
    order, is_wide = s.take("relaxed", "acquire", "release", "acq_rel"), s.take(*SCOPES) != "cta"
    s.take("weak")
    s.take_hints()
    if order in ("release", "acq_rel"):
        s.b.emit(ir.Fence, (), device_wide=is_wide)
    yield bool(order), is_wide
    if order in ("acquire", "acq_rel"):
        s.b.emit(ir.Fence, (), device_wide=is_wide)


def _count(s: Statement) -> int:
    return int(s.take("v2", "v4")[1:] or 1)


def _cells(s: Statement, place: int) -> tuple[np.dtype, list[tuple]]:
    dtype, count, pointer = s.dtype(), _count(s), s.pointer(place, s.take_space())
    fields = {"volatile": bool(s.take("volatile"))}
    return dtype, [(pointer.plus(n * dtype.itemsize), fields | at_once(n, count, dtype.itemsize)) for n in range(count)]


@instruction("ld ldu")
def _load(s: Statement) -> None:
    dtype, cells = _cells(s, 1)
    with _ordered(s) as (is_atomic, is_wide):
        s.write_vector(
            [
                s.call.atomic_load(cell, dtype, is_wide) if is_atomic else s.call.load(cell, dtype, **fields)
                for cell, fields in cells
            ]
        )


@instruction("st")
def _store(s: Statement) -> None:
    dtype, cells = _cells(s, 0)
    with _ordered(s) as (is_atomic, is_wide):
        for (cell, fields), value in zip(cells, s.read_vector(1, dtype, len(cells)), strict=True):
            if is_atomic:
                s.call.atomic(Update.EXCH, cell, value, device_wide=is_wide)
            else:
                s.call.store(cell, value, **fields)


@instruction("atom", 1)
@instruction("red", 0)
def _atomic(first: int, s: Statement) -> None:
    """A vector or a pair is updated element by element."""
    whole, update, count = s.need(*KINDS), Update(s.need(*_UPDATES)), _count(s)
    pointer, dtype, olds = s.pointer(first, s.take_space()), KINDS[whole.removesuffix("x2")], []
    if "f" in whole and update is not Update.ADD:
        s.refuse()
    s.take("noftz")
    update = Update.ADD_BFLOAT16 if "bf" in whole else update
    vectors = [s.read_vector(first + 1 + n, KINDS[whole], count) for n in range(1 + (update is Update.CAS))]
    with _ordered(s) as (_, is_wide):
        for words in zip(*vectors, strict=True):
            found = []
            for operands in zip(*(unpacked(s.call, word, dtype) for word in words), strict=True):
                found.append(s.call.atomic(update, pointer, *operands, device_wide=is_wide))
                pointer = pointer.plus(dtype.itemsize)
            olds.append(packed(s.call, found) if found[1:] else found[0])
    if first:
        s.write_vector(olds)


@instruction("membar fence")
def _fence(s: Statement) -> None:
    s.take("sc", "acq_rel", "acquire", "release")
    s.b.emit(ir.Fence, (), device_wide=s.need("gl", *SCOPES) != "cta")


@instruction("cp.async.ca cp.async.cg")
def _copy(s: Statement) -> None:
    """A fourth operand is the number of bytes to read, or a predicate that says to read none."""
    b, has_policy = s.b, "L2::cache_hint" in s.words
    s.need("shared", "shared::cta")
    s.need("global")
    s.take_hints()
    size = s.registers.constant(s.operand(2))
    if size not in ((4, 8, 16) if "ca" in s.words else (16,)):
        s.call.fail(f"{s.name} cannot copy {size} bytes.")
    taken = b.constant(size, UINT32)
    if len(s.operands) > 3 + has_policy:
        given = s.call.address(s.registers.scalar(s.operand(3), UINT32))
        taken = b.choose(given, b.constant(0, UINT32), taken) if given.type == BOOL else s.read(3, UINT32)
    source = s.pointer(1, is_shared=False)
    demand_space(s.call, source, Space.GLOBAL, b.by(Op.EQUAL, taken, 0))
    copy_async(s.call, s.pointer(0, is_shared=True), source, size, taken)


@instruction("cp.async.commit_group")
def _commit(s: Statement) -> None:
    s.b.emit(ir.CopyGroup, ())


@instruction("cp.async.wait_group")
def _wait(s: Statement) -> None:
    s.b.emit(ir.CopyGroup, (), s.b.constant(s.registers.constant(s.operand(0))))


@instruction("cp.async.wait_all")
def _wait_for_all(s: Statement) -> None:
    _commit(s)
    s.b.emit(ir.CopyGroup, (), s.b.constant(0))
