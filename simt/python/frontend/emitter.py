"""The IR's builder with numba's typing on top: conversions, overloads, truth, and exceptions."""

from collections.abc import Callable, Hashable
from functools import partial, reduce
from typing import Any, NamedTuple

import numpy as np

from simt.ir import instructions as ir
from simt.ir.builder import Builder
from simt.ir.opcodes import Op, Operation
from simt.ir.program import BasicBlock
from simt.python import numerics
from simt.python.frontend.frozen import Frozen
from simt.python.frontend.symbols import COORDINATES
from simt.python.frontend.values import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT64,
    Array,
    Composite,
    Form,
    Scalar,
    Type,
    Value,
    describe,
    is_form,
    is_int_enum,
    make_tuple,
    present,
    tuple_items,
)
from simt.python.line_coverage import is_measuring
from simt.source import Span

_DIVISIONS = {"operator.truediv", "operator.floordiv", "operator.mod", "builtins.divmod"}
_LARGEST_SPELLED_POWER = 0x10000
_NOT_FOR_ENUMS = {f"builtins.{name}" for name in ("int", "float", "bool", "min", "max")}


class Mark(NamedTuple):
    """A point to which the builder can go back."""

    block: BasicBlock
    length: int
    blocks: int
    widenings: int


class Captured(NamedTuple):
    """A device array that the kernel names as a global. Each launch passes it as one more argument."""

    name: str
    array: Any
    parameter: Array


class Emitter(Builder[Scalar]):
    def __init__(self, span: Span, debug: bool, type_of_argument: Callable[[Any], Type], frozen: Frozen) -> None:
        super().__init__(span, Scalar)
        self.debug, self.frozen = debug, frozen
        self.constant_copies: dict[Hashable, int] = {}  # The bytes of each that numba would make.
        self.copies_constants = False  # Whether to make them too.
        self.marks_statements = is_measuring()
        self.type_of_argument = type_of_argument
        self.captured: dict[int, Captured] = {}
        self.loop_types: dict[Hashable, Any] = {}  # For each specialisation of a function, as its loops settled them.
        self.typos: dict[Span, str] = {}
        self.keep_alive: list[object] = []  # Objects whose `id` is in a key of `allocations`.

    def constant(self, value: Any, dtype: np.dtype = INT64, literal: bool = False, decisive: bool = False) -> Scalar:
        plain = super().constant(value, dtype)
        return Scalar(plain.register, dtype, plain.constant, literal, decisive, literal)

    def compute(self, operation: Operation, *args: Scalar) -> Scalar:
        """Casts the arguments to what the operation takes."""
        return super().compute(operation, *map(self.cast, args, operation.params))

    def cast(self, value: Scalar, dtype: np.dtype) -> Scalar:
        if value.type == dtype:
            return value
        operation = numerics.cast(value.type, dtype) or self.fail(f"{value.type} cannot be converted to {dtype}.")
        return self.compute(operation, value)

    def implicit(self, value: Value, dtype: np.dtype, role: str) -> Scalar:
        """An implicit conversion, as of a stored value or an intrinsic's argument."""
        scalar = self.scalar(value, role)
        if dtype.kind in "fc":
            self._refuse_enum(value)
        if not numerics.converts(scalar.type, dtype):
            self.fail(f"{role} must be {dtype}, and {scalar.type} does not convert to that.")
        return self.cast(scalar, dtype)

    def scalar(self, value: Value, role: str) -> Scalar:
        if isinstance(value, Scalar):
            return value
        value = value.items[0] if is_int_enum(value) else present(value)
        if not isinstance(value, Scalar):
            hint = " Add .x, .y or .z." if describe(value.type) in COORDINATES else ""
            self.fail(f"{role} must be a number, not {describe(value.type)}.{hint}")
        return value

    def _refuse_enum(self, value: Value) -> None:
        if is_int_enum(value):
            self.fail(f"numba.cuda cannot use {describe(value.type)} here. Use its .value.")

    def integer(self, value: Value, role: str) -> Scalar:
        scalar = self.scalar(value, role)
        if scalar.type.kind not in "iu":
            hint = " Use // to divide, or int() to convert." if scalar.type.kind == "f" else ""
            self.fail(f"{role} must be an integer, not {scalar.type}.{hint}")
        return scalar

    def apply(self, name: str, *values: Value, spelling: str | None = None) -> Any:
        """An operation from the table of scalar functions. Several results come as a tuple."""
        spelling = spelling or name.removeprefix("builtins.")
        args = [each if isinstance(each, Scalar) else self.scalar(each, f"An operand of {spelling}") for each in values]
        types = tuple([arg.type for arg in args])
        if Composite in map(type, values) and (name in _NOT_FOR_ENUMS or any(each.kind in "fc" for each in types)):
            for value in values:
                self._refuse_enum(value)
        literals = tuple([int(arg.constant) if arg.literal and arg.type.kind in "iu" else None for arg in args])
        operations = numerics.resolve(name, types, literals)
        if operations is None:
            self.fail(f"{spelling} cannot take {' and '.join(map(str, types)) or 'no arguments'}.")
        # A complex division checks its divisor even without `debug=True`.
        if name in _DIVISIONS and (self.debug or operations[0].result.kind == "c") and args[1].type.kind != "b":
            self.stop_if(self.op("eq", args[1], self.constant(0)), ZeroDivisionError, "division by zero")
        if name == "operator.pow" and (exponent := operations[0].params[1]).kind == "i" and args[1].type == exponent:
            lowest = self.constant(np.iinfo(exponent).min, exponent)  # numba cannot negate it.
            self.stop_if(self.op("eq", args[1], lowest), OverflowError)
        if operations[0].result == FLOAT64 and FLOAT32 in types and any(arg.began_as_literal for arg in args):
            self.widenings.append(self.span)
        if (
            name == "operator.pow"
            and operations[0].result == FLOAT32
            and 2 <= (literals[1] or 0) <= _LARGEST_SPELLED_POWER
        ):
            return self._multiplied_out(self.cast(args[0], FLOAT32), int(args[1].constant))
        results = [self.compute(operation, *args) for operation in operations]
        return results[0] if len(results) == 1 else make_tuple(*results)

    def _multiplied_out(self, base: Scalar, exponent: int) -> Scalar:
        """As numba does, by squaring. The last of the products may then be fused with a sum."""
        squares = [base]
        while len(squares) < exponent.bit_length():
            squares.append(self.binary(Op.MULTIPLY, squares[-1], squares[-1]))
        power = reduce(partial(self.binary, Op.MULTIPLY), (x for bit, x in enumerate(squares) if exponent >> bit & 1))
        self.emit(ir.Returned, (), power, base=base.register)
        return power

    def op(self, name: str, *args: Scalar) -> Scalar:
        """Arithmetic of the front end's own, with identities such as `x * 1` left out."""
        neutral = {"add": 0, "mul": 1}.get(name)
        if neutral is not None and args[0].type == args[1].type == INT64:
            for one, other in (args, args[::-1]):
                if one.constant is not None and one.constant == neutral:
                    return other
        return self.apply(f"operator.{name}", *args)

    def truth(self, value: Value) -> Scalar:
        if (items := tuple_items(value)) is not None:
            return self.constant(bool(items), BOOL)
        if is_form(value, Form.OPTIONAL):
            self.fail("numba.cuda cannot take the truth of a value that may be None. Test it with `is None`.")
        if isinstance(value, Scalar) and value.type == BOOL:
            return value
        self.scalar(value, "A condition")
        return self.apply("builtins.bool", value, spelling="A condition")

    def stop(self, error: type[BaseException], *args: Any) -> None:
        """An exception ends the thread. Only under `debug=True` does the host hear of it."""
        self.close(ir.Exit(self.span, error=(error, args)) if self.debug else ir.Exit(self.span, unheard=error))

    def stop_if(self, condition: Scalar, error: type[BaseException], *args: Any) -> None:
        if condition.constant is None or condition.constant:
            stops, goes_on = self.branch(condition)
            self.open(stops)
            self.stop(error, *args)
            self.open(goes_on)

    def mark(self) -> Mark:
        assert self.current
        return Mark(self.current, len(self.current.body), len(self.code), len(self.widenings))

    def roll_back(self, mark: Mark) -> None:
        self.current = mark.block
        del mark.block.body[mark.length :], self.code[mark.blocks :], self.widenings[mark.widenings :]
