"""The functions without a body that belong to the language, and libdevice's. `simt.cpp.intrinsics` has the rest."""

import re
from collections.abc import Callable
from typing import Any

from simt.cpp import heap, intrinsics
from simt.cpp.errors import DeviceAssertion, DeviceTrap
from simt.cpp.lowering import copies
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.printing import vprintf
from simt.cpp.lowering.values import Pointer, Value
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT64, UINT8
from simt.ir.builder import Operand
from simt.ir.library import FUNCTIONS
from simt.ir.opcodes import Op


def find(name: str) -> Callable[[Call], Value] | None:
    own = _BUILTINS.get(re.sub(r"(\.inline)?(\.[ifp]\d+)*$", "", name))
    in_library = name.startswith("__nv_") and name.removeprefix("__nv_") in FUNCTIONS
    return own or intrinsics.find(name) or (_libdevice if in_library else None)


def _libdevice(c: Call) -> Value:
    """Results that the function does not return, it stores through its last arguments."""
    operations = FUNCTIONS[c.name.removeprefix("__nv_")]
    args = [c.number(index, dtype) for index, dtype in enumerate(operations[0].params)]
    results = [c.b.compute(operation, *args) for operation in operations]
    for index, value in enumerate(results[len(c.results) :], len(args)):
        c.store(c.argument(index, Pointer), value)
    return tuple(results[: len(c.results)])


def _copy(c: Call) -> None:
    ends = c.argument(0, Pointer), c.argument(1, Pointer)
    copies.copy(
        c.memory, *ends, c.number(2, INT64), c.alignments[:2], "memmove" in c.name, volatile=bool(c.constant(3))
    )


def _fill(c: Call) -> None:
    target = c.argument(0, Pointer)
    copies.fill(c.memory, target, c.number(1, UINT8), c.number(2, INT64), c.alignments[0], volatile=bool(c.constant(3)))


def _fails(error: type[BaseException], message: Callable[[Call], str]) -> Callable[[Call], None]:
    return lambda c: c.b.close(ir.Exit(c.b.span, error=(error, (message(c),))))


def _manage(c: Call, function: Callable[..., Any], request: Operand) -> Operand:
    return c.b.emit(ir.Manage, (INT64,), c.memory.pointers.heap(), request, function=function)[0]


def _malloc(c: Call) -> Pointer:
    b, pointers, start = c.b, c.memory.pointers, _manage(c, heap.allocate, c.number(0, INT64))
    buffer = b.choose(b.by(Op.EQUAL, start, 0), pointers.nowhere, pointers.heap())
    return Pointer(buffer, terms=((b.by(Op.SHIFT_RIGHT, start, 4), 16),), name="the memory from malloc")


def _free(c: Call) -> None:
    b, pointers = c.b, c.memory.pointers
    pointer = pointers.in_memory(c.argument(0, Pointer))
    elsewhere = b.convert(pointers.compare("ne", pointer, Pointer(pointers.nowhere)), INT64)
    start = b.choose(
        b.binary(Op.EQUAL, pointers.buffer(pointer), pointers.heap()), pointers.position(pointer, 1), elsewhere
    )
    wrong, right = b.fork(b.convert(_manage(c, heap.release, start), BOOL))
    b.take_up(wrong)
    _fails(DeviceTrap, lambda c: "This memory was freed before, or no malloc or new in a kernel gave it.")(c)
    b.take_up(right)


_BUILTINS: dict[str, Callable[[Call], Value]] = {
    "llvm.memcpy": _copy,
    "llvm.memmove": _copy,
    "llvm.memset": _fill,
    "vprintf": vprintf,
    "malloc": _malloc,
    "free": _free,
    "__assertfail": _fails(DeviceAssertion, lambda c: f"Assertion `{c.text(0)}` failed."),
    "__cxa_pure_virtual": _fails(DeviceTrap, lambda c: "A pure virtual function was called."),
    **dict.fromkeys(("llvm.trap", "llvm.debugtrap"), _fails(DeviceTrap, lambda c: "The kernel trapped.")),
    **dict.fromkeys(("llvm.expect", "llvm.ptr.annotation", "llvm.launder.invariant.group"), lambda c: c.args[:1]),
    **dict.fromkeys(("llvm.assume", "llvm.lifetime.start", "llvm.lifetime.end", "llvm.prefetch"), lambda c: None),
    "llvm.is.constant": lambda c: c.b.constant(False, BOOL),
}
