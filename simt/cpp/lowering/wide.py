"""`__int128`. A value is its low and its high half, and Python's own integers do the arithmetic."""

import operator
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from simt.cpp.llvm.types import WIDE, Number, Type, number
from simt.cpp.lowering import arithmetic
from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.values import Value
from simt.ir.arithmetic.dtypes import BOOL, UINT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op, Operation, routine

_HALF = number(UINT64)


def _quotient(a: int, b: int) -> int:
    return abs(a) // abs(b) * (-1 if (a < 0) != (b < 0) else 1) if b else -1


def _to_float(whole: int) -> float:
    """Rounded to odd, so that a second rounding, to float, comes out as a single one would."""
    spare = max(0, abs(whole).bit_length() - 53)
    return float((abs(whole) >> spare | bool(abs(whole) % (1 << spare))) << spare) * (-1 if whole < 0 else 1)


_ANY_SIGN: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, f"__{name}__") for name in ("add", "sub", "mul", "and", "or", "xor", "eq", "ne")},
    "shl": lambda a, b: a << min(b, 128),
}
_BY_SIGN: dict[str, Callable[..., Any]] = {
    **{name: getattr(operator, name) for name in ("lt", "le", "gt", "ge")},
    "itodouble": float,
    "itofloat": _to_float,
    "div": _quotient,
    "rem": lambda a, b: a - _quotient(a, b) * b,
    "shr": lambda a, b: a >> min(abs(b), 128),
}


@cache
def _operation(name: str, halves: int, result: np.dtype, shift: int) -> Operation:
    """LLVM's names begin with the sign: s or a for signed."""
    function, is_signed = (_ANY_SIGN[name], False) if name in _ANY_SIGN else (_BY_SIGN[name[1:]], name[0] in "sa")

    def one_lane(*parts: int) -> Any:
        wholes = (low | high << 64 for low, high in zip(parts[::2], parts[1::2], strict=True))
        value = function(*(whole - (whole >> 127 << 128) * is_signed for whole in wholes))
        return (value >> shift) % 2**64 if result == UINT64 else value

    each = np.frompyfunc(one_lane, halves, 1)
    return routine(
        f"128-bit {name}",
        (UINT64,) * halves,
        result,
        lambda *parts: np.asarray(each(*(np.asarray(part).astype(object) for part in parts)), result)[()],
    )


def _compute(b: Emitter, name: str, result: np.dtype, *values: Value, shift: int = 0) -> Operand:
    if name not in _ANY_SIGN and name[1:] not in _BY_SIGN:
        b.fail(f"simt has no `{name}` for __int128.")
    halves = [b.convert(half, UINT64) for value in values for half in value]
    return b.compute(_operation(name, len(halves), result, shift), *halves)


def binary(b: Emitter, opcode: str, left: Value, right: Value) -> Value:
    return tuple(_compute(b, opcode, UINT64, left, right, shift=shift) for shift in (0, 64))


def compare(b: Emitter, predicate: str, left: Value, right: Value) -> Operand:
    return _compute(b, predicate, BOOL, left, right)


def cast(b: Emitter, opcode: str, source: Type, target: Type, value: Value) -> Value:
    if opcode in ("zext", "sext") and isinstance(source, Number):
        low = arithmetic.cast(b, opcode, source, _HALF, value)
        return low, b.by(Op.SHIFT_RIGHT, arithmetic.signed(b, low, _HALF), 63) if opcode == "sext" else b.constant(0)
    if source is WIDE and isinstance(target, Number) and opcode == "trunc":
        return arithmetic.cast(b, opcode, _HALF, target, value[0])
    if source is WIDE and isinstance(target, Number) and opcode.endswith("itofp"):
        return _compute(b, f"{opcode[0]}ito{'double' if target.size == 8 else 'float'}", target.dtype, value)
    b.fail("simt cannot convert a float to __int128. Go through long long.")
