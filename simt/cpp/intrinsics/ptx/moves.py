"""PTX that moves values between registers and addresses between spaces, and PTX that only gives hints."""

import numpy as np

from simt.cpp.errors import DeviceTrap
from simt.cpp.intrinsics.emitting import packed, unpacked
from simt.cpp.intrinsics.ptx.statements import Statement, instruction
from simt.cpp.intrinsics.teams import ranks_away
from simt.cpp.lowering.values import Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, UINT32
from simt.ir.opcodes import Op
from simt.ir.program import Space

_ADDRESSES = ("u32", "u64")


@instruction("reg pragma prefetch prefetchu nanosleep griddepcontrol setmaxnreg pmevent applypriority")
@instruction("fence.proxy fence.mbarrier_init")
def _nothing(s: Statement) -> None:
    s.take_all(s.words)


@instruction("createpolicy")
def _policy(s: Statement) -> None:
    _nothing(s)
    s.write(s.b.constant(0))


@instruction("exit", None)
@instruction("trap brkpt", (DeviceTrap, ("The kernel trapped.",)))
def _end(error: tuple[type[BaseException], tuple[str]] | None, s: Statement) -> None:
    s.b.close(ir.Exit(s.b.span, error=error))


@instruction("mov")
def _move(s: Statement) -> None:
    dtype, counts = s.dtype(), [len(s.vector(place)) for place in (0, 1)]
    if counts == [1, 1]:
        value = s.registers.scalar(s.vector(1)[0], dtype)
        return s.write(value if isinstance(value, Pointer) else s.read_vector(1, dtype)[0])
    if sorted(counts) not in ([1, 2], [1, 4]) or dtype.itemsize < max(counts):
        s.refuse()
    part = np.dtype(f"u{dtype.itemsize // max(counts)}")
    s.write_vector(
        unpacked(s.call, s.read(1, dtype), part) if counts[0] > 1 else [packed(s.call, s.read_vector(1, part))]
    )


@instruction("cvta")
def _convert_address(s: Statement) -> None:
    leaves_generic, is_shared, dtype = s.take("to"), s.take_space(), s.dtype(_ADDRESSES)
    if is_shared and leaves_generic:
        s.write(s.b.convert(s.shared_address(1, is_shared=False), dtype))
    else:
        s.write(s.pointer(1, is_shared))


@instruction("isspacep")
def _is_in_space(s: Statement) -> None:
    spaces = {"global": Space.GLOBAL, "shared": Space.SHARED, "local": Space.LOCAL, "const": Space.CONSTANT}
    buffer = s.call.memory.pointers.buffer(s.pointer(1, is_shared=False))
    s.write(*s.b.emit(ir.InSpace, (BOOL,), buffer, space=spaces[s.need(*spaces)]))


@instruction("mapa")
def _map_address(s: Statement) -> None:
    b, is_shared, dtype = s.b, s.take_space(), s.dtype(_ADDRESSES)
    address = s.shared_address(1, is_shared)
    away = b.by(Op.SHIFT_LEFT, ranks_away(s.call, address, s.read(2, UINT32)), ir.RANK_BIT)
    s.write(
        b.binary(Op.ADD, b.convert(address, dtype), b.convert(away, dtype))
        if is_shared
        else s.call.moved(s.pointer(1, False), away)
    )
