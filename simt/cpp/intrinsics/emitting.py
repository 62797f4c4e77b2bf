"""What intrinsics that become many instructions have in common."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from simt.cpp.llvm.types import Number
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.joins import join
from simt.cpp.lowering.pointers import described
from simt.cpp.lowering.values import Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT64, UINT32
from simt.ir.arithmetic.lanewise import returning
from simt.ir.builder import Operand
from simt.ir.opcodes import Op, routine
from simt.ir.values import LaneFunction


def apply(call: Call, name: str, result: np.dtype, function: LaneFunction, *args: Operand) -> Operand:
    return call.b.compute(routine(name, tuple(arg.type for arg in args), result, returning(result, function)), *args)


def lane(call: Call) -> Operand:
    return call.b.convert(call.b.special("laneid"), INT64)


def demand(call: Call, rule: ir.Rule, holds: Operand, shown: Operand, wanted: int = 0) -> None:
    if not holds.constant:
        call.b.emit(ir.Demand, (), holds, call.b.convert(shown, INT64), rule=rule, wanted=wanted)


def demand_multiple(call: Call, rule: ir.Rule, value: Operand, power_of_two: int) -> None:
    demand(call, rule, call.b.by(Op.EQUAL, call.b.by(Op.AND, value, power_of_two - 1), 0), value, power_of_two)


@contextmanager
def uncounted(call: Call) -> Iterator[None]:
    """For work that a GPU does within one instruction. Only its accesses and products count in the costs."""
    b = call.b
    assert b.current
    block, start, blocks = b.current, len(b.current.body), len(b.code)
    yield
    for each in (*[*block][start:], *(each for later in b.code[blocks:] for each in later)):
        if each and not isinstance(each, ir.Indexed | ir.Matrix | ir.Arrive | ir.Await | ir.Barrier):
            each.free = True


def where(
    call: Call,
    condition: Operand,
    if_true: Callable[[], Sequence[Operand]],
    if_false: Callable[[], Sequence[Operand]],
) -> Sequence[Operand]:
    """Emits each side for its own lanes. Both give values of the same types, unless the first ends the thread."""
    b = call.b
    if condition.constant is not None:
        return if_true() if condition.constant else if_false()
    results: list[Operand] = []
    ends = []
    for edge, side in zip(b.fork(condition), (if_true, if_false), strict=True):
        b.take_up(edge)
        values = side()
        if b.current:
            results = results or [b.register(value.type) for value in values]
            b.move(results, values)
            ends.append(b.leave())
    join(call.memory, ends)
    return results


def at_once(number: int, count: int, size: int) -> dict[str, int]:
    """The fields of one of `count` accesses of `size` bytes that a GPU makes as one."""
    return {"width": 0} if number else {"alignment": count * size, "width": count * size}


def unpacked(call: Call, word: Operand, dtype: np.dtype) -> list[Operand]:
    """The values that lie side by side in a register, from its low end."""
    b, bits = call.b, call.b.bits_as(word, np.dtype(f"u{word.type.itemsize}"))
    parts = (b.by(Op.SHIFT_RIGHT, bits, 8 * at) for at in range(0, word.type.itemsize, dtype.itemsize))
    return [b.bits_as(b.convert(part, np.dtype(f"u{dtype.itemsize}")), dtype) for part in parts]


def packed(call: Call, parts: Sequence[Operand]) -> Operand:
    b, size = call.b, parts[0].type.itemsize
    word = b.constant(0, np.dtype(f"u{size * len(parts)}"))
    for place, part in enumerate(parts):
        bits = b.convert(b.bits_as(part, np.dtype(f"u{size}")), word.type)
        word = b.binary(Op.OR, word, b.by(Op.SHIFT_LEFT, bits, 8 * size * place))
    return word


def element_type(call: Call, pointer: Pointer) -> np.dtype:
    """For moving bits, where any type would do: the array's own if it is known, so that its cells can be shown."""
    arrays = {each.dtype for each in call.b.allocations.values() if each.name in pointer.name.split(" or ")}
    declared = next(filter(None, (described(pointer, size)[1] for size in (2, 4, 8))), None)
    dtype = declared.dtype if isinstance(declared, Number) else arrays.pop() if len(arrays) == 1 else UINT32
    return dtype if dtype.kind in "iuf" and dtype.itemsize > 1 else UINT32
