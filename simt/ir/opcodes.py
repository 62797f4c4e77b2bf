"""The IR's arithmetic: its opcodes, and what each one means for each kind of number."""

import operator
from dataclasses import dataclass
from enum import Enum, auto
from functools import cache, cached_property, partial
from typing import NamedTuple

import numpy as np

from simt.ir.arithmetic import conversions, floats, integers, rounding
from simt.ir.arithmetic.dtypes import BOOL, UINT16
from simt.ir.arithmetic.fma import fma
from simt.ir.arithmetic.lanewise import identity
from simt.ir.values import LaneFunction


class Op(Enum):
    """Integers wrap at their own width, and are signed or unsigned as their type says."""

    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()  # Of integers, it rounds towards zero.
    REMAINDER = auto()  # What DIVIDE leaves: it has the dividend's sign.
    FLOOR_DIVIDE = auto()
    MODULO = auto()  # What FLOOR_DIVIDE leaves: it has the divisor's sign.
    NEGATE = auto()
    ABSOLUTE = auto()
    MINIMUM = auto()
    MAXIMUM = auto()
    AND = auto()
    OR = auto()
    XOR = auto()
    NOT = auto()
    SHIFT_LEFT = auto()
    SHIFT_RIGHT = auto()
    EQUAL = auto()
    NOT_EQUAL = auto()
    LESS = auto()
    LESS_EQUAL = auto()
    GREATER = auto()
    GREATER_EQUAL = auto()
    FMA = auto()
    CONVERT = auto()  # The same number in another type.
    BITCAST = auto()  # The same bits as another type.
    LIBRARY = auto()  # A function of `simt.ir.library`.
    ROUTINE = auto()  # A front end's own function, of which the IR knows only that it is pure.

    __hash__ = object.__hash__  # Enum's own is slow.


@dataclass(frozen=True, eq=False)
class Operation:
    """`function` takes LaneValues of exactly the `params` types and returns LaneValues of exactly `result`.

    It never raises and never changes its arguments. It runs with NumPy's floating-point warnings off.
    """

    op: Op
    params: tuple[np.dtype, ...]
    result: np.dtype
    function: LaneFunction
    name: str = ""  # Of a library function or a routine.
    exact: bool = True  # False if a GPU's own way of computing it may round otherwise.
    keeps_value: bool = False  # A conversion to a narrower type, of integers that are known to fit.

    @cached_property
    def is_cheap(self) -> bool:
        """One machine instruction, or about that: worth running for lanes that do not need the result."""
        return self.op is Op.CONVERT or (self.op in _MEANINGS and _MEANINGS[self.op].is_cheap)

    @cached_property
    def is_light(self) -> bool:
        """Cheap, or else a few passes of NumPy's whatever the values are."""
        return self.is_cheap or self.op in (Op.DIVIDE, Op.FLOOR_DIVIDE, Op.MODULO) or self.function in _ONE_PASS

    @cached_property
    def divides_integers(self) -> bool:
        return self.op in (Op.DIVIDE, Op.REMAINDER, Op.FLOOR_DIVIDE, Op.MODULO) and self.params[1].kind in "iu"


_ONE_PASS = (identity, abs, operator.neg, operator.abs, np.abs, np.fabs, np.sqrt, np.floor, np.ceil, np.isnan, np.isinf)


class _Meaning(NamedTuple):
    arity: int
    functions: dict[str, LaneFunction]  # By NumPy's letters for kinds: bool, signed, unsigned, float and complex.
    is_cheap: bool = True
    is_test: bool = False


_MEANINGS = {
    Op.ADD: _Meaning(2, {"iufc": operator.add}),
    Op.SUBTRACT: _Meaning(2, {"iufc": operator.sub}),
    Op.MULTIPLY: _Meaning(2, {"iuf": operator.mul}),
    Op.DIVIDE: _Meaning(2, {"iu": integers.divide, "f": operator.truediv}, is_cheap=False),
    Op.REMAINDER: _Meaning(2, {"iu": integers.remainder, "f": np.fmod}, is_cheap=False),
    Op.FLOOR_DIVIDE: _Meaning(2, {"iu": integers.floordiv}, is_cheap=False),
    Op.MODULO: _Meaning(2, {"iu": integers.mod}, is_cheap=False),
    Op.NEGATE: _Meaning(1, {"iufc": operator.neg}),
    Op.ABSOLUTE: _Meaning(1, {"iuf": operator.abs}),
    Op.MINIMUM: _Meaning(2, {"biu": integers.minimum, "f": floats.fmin}),
    Op.MAXIMUM: _Meaning(2, {"biu": integers.maximum, "f": floats.fmax}),
    Op.AND: _Meaning(2, {"biu": operator.and_}),
    Op.OR: _Meaning(2, {"biu": operator.or_}),
    Op.XOR: _Meaning(2, {"biu": operator.xor}),
    Op.NOT: _Meaning(1, {"biu": operator.invert}),
    Op.SHIFT_LEFT: _Meaning(2, {"iu": integers.lshift}),
    Op.SHIFT_RIGHT: _Meaning(2, {"iu": integers.rshift}),
    Op.EQUAL: _Meaning(2, {"biufc": operator.eq}, is_test=True),
    Op.NOT_EQUAL: _Meaning(2, {"biufc": operator.ne}, is_test=True),
    Op.LESS: _Meaning(2, {"biuf": operator.lt}, is_test=True),
    Op.LESS_EQUAL: _Meaning(2, {"biuf": operator.le}, is_test=True),
    Op.GREATER: _Meaning(2, {"biuf": operator.gt}, is_test=True),
    Op.GREATER_EQUAL: _Meaning(2, {"biuf": operator.ge}, is_test=True),
    Op.FMA: _Meaning(3, {"f": fma}, is_cheap=False),
}


@cache
def operation(op: Op, dtype: np.dtype) -> Operation:
    """The opcode on operands that all have this type."""
    meaning = _MEANINGS[op]
    for kinds, function in meaning.functions.items():
        if dtype.kind in kinds:
            return Operation(op, (dtype,) * meaning.arity, BOOL if meaning.is_test else dtype, function)
    raise TypeError(f"{op.name} has no meaning for {dtype}.")


@cache
def conversion(source: np.dtype, target: np.dtype, keeps_value: bool = False) -> Operation:
    return Operation(Op.CONVERT, (source,), target, conversions.converter(source, target), keeps_value=keeps_value)


@cache
def bitcast(source: np.dtype, target: np.dtype) -> Operation:
    if source.itemsize != target.itemsize:
        raise TypeError(f"{source} and {target} differ in width.")
    return Operation(Op.BITCAST, (source,), target, operator.methodcaller("view", target))


def routine(
    name: str, params: tuple[np.dtype, ...], result: np.dtype, function: LaneFunction, exact: bool = True
) -> Operation:
    return Operation(Op.ROUTINE, params, result, function, name, exact)


# NumPy has no bfloat16, so a register holds its bits, and these stand for the opcodes.
_IN_BFLOAT16 = {Op.ADD: "add", Op.SUBTRACT: "sub", Op.MULTIPLY: "mul", Op.DIVIDE: "div", Op.FMA: "fma"}
BFLOAT16 = {
    op: routine(f"bfloat16 {name}", (UINT16,) * _MEANINGS[op].arity, UINT16, partial(rounding.in_bfloat16, name))
    for op, name in _IN_BFLOAT16.items()
} | {Op.NEGATE: routine("bfloat16 neg", (UINT16,), UINT16, lambda bits: bits ^ 0x8000)}
