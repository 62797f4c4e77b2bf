"""PTX's arithmetic on integers, and its operations on bits."""

from collections.abc import Callable
from functools import partial
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from simt.cpp.intrinsics.emitting import unpacked
from simt.cpp.intrinsics.ptx import floats
from simt.cpp.intrinsics.ptx.statements import INTEGER_KINDS, Statement, instruction
from simt.cpp.llvm import types
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Pointer, Site, Variable
from simt.ir.arithmetic import integers
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT32, UINT64
from simt.ir.arithmetic.lanewise import select
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.values import LaneFunction, LaneValues

_NUMBERS = [kind for kind in INTEGER_KINDS if kind[0] != "b"]
_CARRIES: WeakKeyDictionary[Memory, Pointer] = WeakKeyDictionary()


def _or_of_floats(function: Callable[..., None]) -> Callable[..., None]:
    """For an instruction that has the same name for both."""
    return lambda *args: function(*args) if args[-1].words[-1] in INTEGER_KINDS else floats.arithmetic(args[-1])


def _carry(s: Statement) -> Pointer:
    """It lasts from one asm statement to the next, through branches and loops, so it is kept as a variable."""
    if s.call.memory not in _CARRIES:
        _CARRIES[s.call.memory] = Pointer(Variable("the carry flag", types.BYTE, Site(), "", s.b.span, is_shown=False))
    return _CARRIES[s.call.memory]


def _sum(s: Statement, op: Op, left: Operand, right: Operand) -> None:
    b, dtype = s.b, left.type
    if dtype == INT32 and s.take("sat"):
        exact = b.binary(op, b.convert(left, INT64), b.convert(right, INT64))
        return s.write(s.apply(INT32, lambda x: x.clip(-(2**31), 2**31 - 1), exact))
    carry = s.call.load(_carry(s), types.BYTE.dtype) if s.words[0].endswith("c") else b.constant(0, dtype)
    total = b.binary(op, b.binary(op, left, right), b.convert(carry, dtype))
    if s.take("cc"):
        ends = (total, left) if op is Op.ADD else (left, total)
        s.call.store(_carry(s), s.apply(types.BYTE.dtype, _wrapped, *ends, carry))
    s.write(total)


def _wrapped(low: LaneValues, high: LaneValues, carry: LaneValues) -> LaneValues:
    return (integers.bits(low) < integers.bits(high)) | (low == high) & (carry != 0)


@instruction("add addc", Op.ADD)
@instruction("sub subc", Op.SUBTRACT)
@_or_of_floats
def _add(op: Op, s: Statement) -> None:
    dtype = s.dtype(_NUMBERS)
    _sum(s, op, *s.inputs(dtype, dtype))


def _product(s: Statement) -> Operand:
    b, dtype, part = s.b, s.dtype(_NUMBERS), s.need(*["lo"] if s.words[0].endswith("24") else ["lo", "hi", "wide"])
    left, right = s.inputs(dtype, dtype)
    if s.words[0].endswith("24"):
        left, right = (b.by(Op.SHIFT_RIGHT, b.by(Op.SHIFT_LEFT, each, 8), 8) for each in (left, right))
    if part == "hi":
        return s.apply(
            dtype, integers.multiply_high if dtype.kind == "i" else integers.unsigned_multiply_high, left, right
        )
    result = np.dtype(f"{dtype.kind}{min(8, 2 * dtype.itemsize)}") if part == "wide" else dtype
    return b.binary(Op.MULTIPLY, b.convert(left, result), b.convert(right, result))


@instruction("mul mul24")
@_or_of_floats
def _multiply(s: Statement) -> None:
    s.write(_product(s))


@instruction("mad madc mad24")
@_or_of_floats
def _multiply_add(s: Statement) -> None:
    product = _product(s)
    _sum(s, Op.ADD, product, s.read(3, product.type))


@instruction("div", Op.DIVIDE)
@instruction("rem", Op.REMAINDER)
@instruction("min", Op.MINIMUM)
@instruction("max", Op.MAXIMUM)
@_or_of_floats
def _binary(op: Op, s: Statement) -> None:
    dtype = s.dtype(_NUMBERS)
    s.write(s.b.binary(op, *s.inputs(dtype, dtype)))


@instruction("abs", Op.ABSOLUTE)
@instruction("neg", Op.NEGATE)
@_or_of_floats
def _unary(op: Op, s: Statement) -> None:
    s.write(s.b.unary(op, s.read(1, s.dtype(_NUMBERS))))


@instruction("dp4a", 1)
@instruction("dp2a", 2)
def _dot(size: int, s: Statement) -> None:
    b, kinds, skipped = s.b, [s.dtype(("u32", "s32")).kind for _ in "ab"], 2 * (size > 1 and s.need("lo", "hi") == "hi")
    left, right, total = s.inputs(UINT32, UINT32, INT32)
    parts = unpacked(s.call, left, np.dtype(f"{kinds[0]}{size}")), unpacked(s.call, right, np.dtype(f"{kinds[1]}1"))
    for x, y in zip(parts[0], parts[1][skipped:], strict=False):
        total = b.binary(Op.ADD, total, b.binary(Op.MULTIPLY, b.convert(x, INT32), b.convert(y, INT32)))
    s.write(total)


# ---- bits


@instruction("and", Op.AND)
@instruction("or", Op.OR)
@instruction("xor", Op.XOR)
def _logic(op: Op, s: Statement) -> None:
    dtype = s.dtype([*INTEGER_KINDS, "pred"])
    s.write(s.b.binary(op, *s.inputs(dtype, dtype)))


@instruction("not")
def _not(s: Statement) -> None:
    s.write(s.b.unary(Op.NOT, s.read(1, s.dtype([*INTEGER_KINDS, "pred"]))))


@instruction("shl", Op.SHIFT_LEFT)
@instruction("shr", Op.SHIFT_RIGHT)
def _shift(op: Op, s: Statement) -> None:
    b, (value, count) = s.b, s.inputs(s.dtype(INTEGER_KINDS), UINT32)
    s.write(b.binary(op, value, b.convert(b.by(Op.MINIMUM, count, 64), value.type)))


def _field(value: LaneValues, count: LaneValues) -> LaneValues:
    """A place or a length in a value's bits. The card reads only a byte of it, unless the value has 64."""
    return np.minimum(count & 0xFF if value.itemsize < 8 else count, 64).astype(value.dtype)


def _extract(value: LaneValues, start: LaneValues, length: LaneValues) -> LaneValues:
    width, start, length = 8 * value.itemsize, _field(value, start), _field(value, length)
    above = width - np.minimum(start + length, width)
    return (value << above >> above >> start) * (length != 0)


def _insert(new: LaneValues, old: LaneValues, start: LaneValues, length: LaneValues) -> LaneValues:
    start = _field(old, start)
    mask = (old.dtype.type(1) << _field(old, length)) - 1 << start
    return old & ~mask | new << start & mask


def _find(counts_from_top: bool, value: LaneValues) -> LaneValues:
    bits = value ^ value >> 8 * value.itemsize - 1 if value.dtype.kind == "i" else value
    zeros = integers.count_leading_zeros(bits).astype(INT64)
    return select(bits == 0, -1, zeros if counts_from_top else 8 * value.itemsize - 1 - zeros)


def _permute(low: LaneValues, high: LaneValues, selector: LaneValues) -> LaneValues:
    both, result = high.astype(UINT64) << 32 | low, selector & 0
    for place in range(4):
        byte = both >> 8 * (selector >> 4 * place & 7) & 0xFF
        result = result | select(selector >> 4 * place & 8, (byte >> 7) * 0xFF, byte) << 8 * place
    return result


def _look_up(a: LaneValues, b: LaneValues, c: LaneValues, table: LaneValues) -> LaneValues:
    result = table & 0
    for row in range(8):
        matches = (a if row & 4 else ~a) & (b if row & 2 else ~b) & (c if row & 1 else ~c)
        result = result | matches * (table >> row & 1)
    return result


@instruction("bfe", _extract, "xxww")
@instruction("bfi", _insert, "xxxww")
@instruction("brev", integers.reverse_bits, "xx")
@instruction("popc", integers.count_ones, "wx")
@instruction("clz", integers.count_leading_zeros, "wx")
@instruction("cnot", lambda x: x == 0, "xx")
@instruction("bfind", partial(_find, False), "wx")
@instruction("bfind.shiftamt", partial(_find, True), "wx")
@instruction("prmt", _permute, "xxxx")
@instruction("lop3", _look_up, "xxxxx")
@instruction("sad", lambda a, b, c: np.maximum(a, b) - np.minimum(a, b) + c, "xxxx")
def _routine(function: LaneFunction, letters: str, s: Statement) -> None:
    """For the result and each operand: x is the instruction's type, and w a word."""
    dtype = s.dtype(INTEGER_KINDS)
    result, *params = (dtype if letter == "x" else UINT32 for letter in letters)
    s.write(s.apply(result, function, *s.inputs(*params)))


def _within_word(s: Statement, *places: int) -> list[Operand]:
    op, bound = (Op.AND, 31) if s.need("wrap", "clamp") == "wrap" else (Op.MINIMUM, 32)
    s.need("b32")
    return [s.b.convert(s.b.by(op, s.read(place, UINT32), bound), UINT64) for place in places]


@instruction("shf.l", lambda both, count: both << count >> 32)
@instruction("shf.r", lambda both, count: both >> count)
def _funnel(shift: Any, s: Statement) -> None:
    args = *s.inputs(UINT32, UINT32), *_within_word(s, 3)
    s.write(s.apply(UINT32, lambda low, high, count: shift(high.astype(UINT64) << 32 | low, count), *args))


@instruction("bmsk")
def _mask(s: Statement) -> None:
    s.write(s.apply(UINT32, lambda start, length: (1 << length) - 1 << start, *_within_word(s, 1, 2)))


@instruction("selp")
def _select(s: Statement) -> None:
    dtype = s.dtype()
    if_true, if_false, condition = s.inputs(dtype, dtype, BOOL)
    s.write(s.b.choose(condition, if_true, if_false))
