"""LLVM's arithmetic. Its integers have no sign, so each keeps the one it came with until an opcode cares."""

import numpy as np

from simt.cpp.llvm.types import Number
from simt.cpp.lowering.emitter import Emitter
from simt.ir.arithmetic.dtypes import BOOL, FLOAT32, FLOAT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op

_SIGNLESS = {"add": Op.ADD, "sub": Op.SUBTRACT, "mul": Op.MULTIPLY, "shl": Op.SHIFT_LEFT}
_BITWISE = {"and": Op.AND, "or": Op.OR, "xor": Op.XOR}
_SIGNED = {"sdiv": Op.DIVIDE, "srem": Op.REMAINDER, "ashr": Op.SHIFT_RIGHT}
_UNSIGNED = {"udiv": Op.DIVIDE, "urem": Op.REMAINDER, "lshr": Op.SHIFT_RIGHT}
_FLOATING = {"fadd": Op.ADD, "fsub": Op.SUBTRACT, "fmul": Op.MULTIPLY, "fdiv": Op.DIVIDE, "frem": Op.REMAINDER}
# The same for numbers that are not negative, and several times as quick.
_FLOORING = {Op.DIVIDE: Op.FLOOR_DIVIDE, Op.REMAINDER: Op.MODULO}
TESTS = {
    "eq": Op.EQUAL,
    "ne": Op.NOT_EQUAL,
    "lt": Op.LESS,
    "le": Op.LESS_EQUAL,
    "gt": Op.GREATER,
    "ge": Op.GREATER_EQUAL,
}
_OPPOSITES = {"eq": "ne", "lt": "ge", "le": "gt", "gt": "le", "ge": "lt"}
_DEEPEST_PROOF = 4


def never_negative(b: Emitter, value: Operand, depth: int = _DEEPEST_PROOF) -> bool:
    """Whether its top bit is known to be clear."""
    if value.constant is not None:
        return 0 <= int(value.constant) < 1 << (8 * value.type.itemsize - 1)
    if value.type == BOOL or value.register in b.specials.values():
        return value.type.kind in "bi"
    operation, args = b.made.get(value.register, (None, ()))
    if not operation or not depth:
        return False
    if operation.op is Op.CONVERT and (source := b.widened_from(value)):
        grew = source.type.kind == "u" and source.type.itemsize < value.type.itemsize
        return grew or never_negative(b, source, depth - 1)
    if operation.op in (Op.AND, Op.MODULO):
        return any(never_negative(b, arg, depth - 1) for arg in args[operation.op is Op.MODULO :])
    return operation.op in (Op.FLOOR_DIVIDE, Op.SHIFT_RIGHT) and never_negative(b, args[0], depth - 1)


def signed(b: Emitter, value: Operand, type_: Number) -> Operand:
    value = b.convert(value, np.dtype(f"i{type_.size}"))
    spare = 8 * type_.size - type_.bits
    return b.by(Op.SHIFT_RIGHT, b.by(Op.SHIFT_LEFT, value, spare), spare)


def unsigned(b: Emitter, value: Operand) -> Operand:
    return b.convert(value, np.dtype(f"u{value.type.itemsize}"))


def wrapped(b: Emitter, value: Operand, type_: Number) -> Operand:
    """An integer that does not fill its register keeps the spare bits clear."""
    if type_.bits == 1:
        return b.truth_in(value) or b.convert(b.by(Op.AND, value, 1), BOOL)
    return b.by(Op.AND, value, (1 << type_.bits) - 1) if type_.is_odd else value


def _alike(b: Emitter, left: Operand, right: Operand) -> tuple[Operand, Operand]:
    """Converts the one for which that is likelier to be free, or to be done once before the launch."""
    keeps_left = right.constant is not None or (left.constant is None and left.register not in b.specials.values())
    dtype = left.type if keeps_left else right.type
    dtype = np.dtype(np.int8) if dtype == BOOL else dtype
    return b.convert(left, dtype), b.convert(right, dtype)


def _as_sign(b: Emitter, is_signed: bool, type_: Number, left: Operand, right: Operand) -> tuple[Operand, Operand]:
    if is_signed:
        return signed(b, left, type_), signed(b, right, type_)
    if never_negative(b, left) and never_negative(b, right):
        return _alike(b, left, right)
    return unsigned(b, left), unsigned(b, right)


def binary(b: Emitter, opcode: str, type_: Number, left: Operand, right: Operand) -> Operand:
    if opcode in _FLOATING:
        return b.binary(_FLOATING[opcode], left, right)
    if opcode in _BITWISE and (first := b.truth_in(left)) and (second := b.truth_in(right)):
        flips = opcode == "xor" and second.constant
        return b.convert(b.unary(Op.NOT, first) if flips else b.binary(_BITWISE[opcode], first, second), type_.dtype)
    if op := _SIGNLESS.get(opcode) or _BITWISE.get(opcode):
        return wrapped(b, b.binary(op, *_alike(b, left, right)), type_)
    op = _SIGNED.get(opcode) or _UNSIGNED[opcode]
    left, right = _as_sign(b, opcode in _SIGNED, type_, left, right)
    if op in _FLOORING and (left.type.kind == "u" or never_negative(b, left)) and (right.constant or 0) > 0:
        op = _FLOORING[op]
    return wrapped(b, b.binary(op, left, right), type_)


def widens_by_literal(b: Emitter, left: Operand, right: Operand) -> bool:
    """As in `x * 0.5`, where x is a float."""
    sources = [b.source(one, Op.CONVERT) for one, other in ((left, right), (right, left)) if other.constant is not None]
    return left.type == FLOAT64 and any(source and source.type == FLOAT32 for source in sources)


def compare_integers(b: Emitter, predicate: str, type_: Number, left: Operand, right: Operand) -> Operand:
    op = TESTS.get(predicate[-2:]) or b.fail(f"simt does not know the comparison {predicate}.")
    if predicate not in ("eq", "ne"):
        return b.binary(op, *_as_sign(b, predicate[0] == "s", type_, left, right))
    if (first := b.truth_in(left)) and (second := b.truth_in(right)):
        if second.constant is None:
            return b.binary(op, first, second)
        return first if second.constant == (op is Op.EQUAL) else b.unary(Op.NOT, first)
    return b.binary(op, *_alike(b, left, right))


def compare_floats(b: Emitter, predicate: str, left: Operand, right: Operand) -> Operand:
    """An ordered comparison is false if either is NaN, and an unordered one is true."""
    if predicate == "une" or (predicate[0] == "o" and predicate[1:] in _OPPOSITES):
        return b.binary(TESTS[predicate[1:]], left, right)
    if predicate == "one":
        return b.binary(Op.OR, b.binary(Op.LESS, left, right), b.binary(Op.GREATER, left, right))
    if predicate == "ord":
        return b.binary(Op.AND, b.binary(Op.EQUAL, left, left), b.binary(Op.EQUAL, right, right))
    if predicate == "uno" or (predicate[0] == "u" and predicate[1:] in _OPPOSITES):
        opposite = "ord" if predicate == "uno" else f"o{_OPPOSITES[predicate[1:]]}"
        return b.unary(Op.NOT, compare_floats(b, opposite, left, right))
    b.fail(f"simt does not know the comparison {predicate}.")


def cast(b: Emitter, opcode: str, source: Number, target: Number, value: Operand) -> Operand:
    if opcode == "bitcast":
        return b.bits_as(value, target.dtype) if source.bits == target.bits else b.fail("The widths differ.")
    if opcode in ("sext", "sitofp"):
        value = signed(b, value, source)
    elif opcode in ("zext", "uitofp") and not never_negative(b, value):
        value = unsigned(b, value)
    if target.dtype.kind == "f":
        return b.convert(value, target.dtype)
    if target.bits == 1 and value.type.kind != "f":
        return wrapped(b, value, target)
    sign = "u" if opcode == "fptoui" else "i"
    if value.type.kind == "f":  # The GPU saturates to 32 bits at the least, and narrower results wrap from there.
        value = b.convert(value, np.dtype(f"{sign}{max(4, target.size)}"))
    return wrapped(b, b.convert(value, np.dtype(f"{sign}{target.size}")), target)
