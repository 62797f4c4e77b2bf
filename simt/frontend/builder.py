"""Emits IR: registers, constants, typed operations and basic blocks."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, NamedTuple, NoReturn

import numpy as np

from simt import numerics
from simt.errors import CompileError
from simt.frontend.symbols import COORDINATES
from simt.frontend.values import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT32,
    INT64,
    Array,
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
from simt.ir import instructions as ir
from simt.ir.operation import Operation
from simt.ir.program import Allocation, Block
from simt.limits import MAX_KERNEL_SIZE
from simt.source import Span

_DIVISIONS = {"operator.truediv", "operator.floordiv", "operator.mod", "builtins.divmod"}
_NOT_FOR_ENUMS = {f"builtins.{name}" for name in ("int", "float", "bool", "min", "max")}


class Mark(NamedTuple):
    """A point to which the builder can go back."""

    block: Block
    length: int
    blocks: int
    widenings: int


class Captured(NamedTuple):
    """A device array that the kernel names as a global. Each launch passes it as one more argument."""

    name: str
    array: Any
    parameter: Array


class Builder:
    def __init__(self, span: Span, debug: bool, type_of_argument: Callable[[Any], Type]) -> None:
        self.span = span  # Of what is being lowered.
        self.debug = debug
        self.type_of_argument = type_of_argument
        self.captured: dict[int, Captured] = {}
        self.blocks = [Block()]
        self.block: Block | None = self.blocks[0]  # None where no path leads.
        self.types: list[np.dtype] = []
        self.constants: dict[ir.Register, Any] = {}
        self.specials: dict[str, ir.Register] = {}
        self.allocations: dict[Hashable, Allocation] = {}
        self.loop_types: dict[Hashable, Any] = {}  # For each specialisation of a function, as its loops settled them.
        self.widenings: list[Span] = []
        self.keep_alive: list[object] = []  # Objects whose `id` is in a key of `allocations`.
        self._constant_registers: dict[tuple[np.dtype, bytes], ir.Register] = {}
        self._work = 0

    def fail(self, message: str) -> NoReturn:
        raise CompileError(message, self.span)

    def spend(self) -> None:
        """Counts a unit of work, so that calls or tuples that multiply are refused and not waited for."""
        self._work += 1
        if self._work > MAX_KERNEL_SIZE:
            self.fail(
                f"With calls inlined and tuples unpacked, this passes simt's limit of {MAX_KERNEL_SIZE:,} operations."
            )

    # ---- registers

    def register(self, dtype: np.dtype) -> Scalar:
        self.types.append(dtype)
        return Scalar(len(self.types) - 1, dtype)

    def constant(self, value: Any, dtype: np.dtype = INT64, literal: bool = False, decisive: bool = False) -> Scalar:
        value = dtype.type(value)
        key = (dtype, value.tobytes())
        if key not in self._constant_registers:
            register = self._constant_registers[key] = self.register(dtype).register
            self.constants[register] = value
        return Scalar(self._constant_registers[key], dtype, value, literal, decisive, literal)

    def special(self, name: str, dtype: np.dtype = INT32) -> Scalar:
        if name not in self.specials:
            self.specials[name] = self.register(dtype).register
        return Scalar(self.specials[name], dtype)

    # ---- instructions

    def emit(self, kind: type[ir.Instruction], results: tuple[np.dtype, ...], *args: Scalar, **fields: Any) -> Any:
        """Appends an instruction and returns its results. One that waits ends the block, and another begins."""
        assert self.block
        self.spend()
        outputs = [self.register(dtype) for dtype in results]
        instruction = kind(self.span, _registers(outputs), _registers(args), **fields)
        if isinstance(instruction, ir.Terminator):
            instruction.targets = [Block()]
            self.close(instruction)
            self.open(instruction.targets[0])
        else:
            self.block.body.append(instruction)
        return outputs

    def move(self, targets: list[Scalar], sources: list[Scalar]) -> None:
        assert self.block
        pairs = [(a.register, b.register) for a, b in zip(targets, sources, strict=True) if a.register != b.register]
        if pairs:
            self.block.body.append(ir.Move(self.span, *zip(*pairs, strict=True)))

    def compute(self, operation: Operation, *args: Scalar) -> Scalar:
        """Casts the arguments to what the operation takes, and works it out now if they are constants."""
        args = tuple(self.cast(arg, dtype) for arg, dtype in zip(args, operation.params, strict=True))
        if all(arg.constant is not None for arg in args) and not (
            operation.name in _DIVISIONS and not args[1].constant
        ):
            with np.errstate(all="ignore"):
                return self.constant(operation.function(*(arg.constant for arg in args)), operation.result)
        return self.emit(ir.Compute, (operation.result,), *args, operation=operation)[0]

    def cast(self, value: Scalar, dtype: np.dtype) -> Scalar:
        if value.type == dtype:
            return value
        operation = numerics.cast(value.type, dtype) or self.fail(f"{value.type} cannot be converted to {dtype}.")
        return self.compute(operation, value)

    def convert(self, value: Value, dtype: np.dtype, role: str) -> Scalar:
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
        args = [self.scalar(value, f"An operand of {spelling}") for value in values]
        if name in _NOT_FOR_ENUMS or any(arg.type.kind in "fc" for arg in args):
            for value in values:
                self._refuse_enum(value)
        literals = tuple(int(arg.constant) if arg.literal and arg.type.kind in "iu" else None for arg in args)
        operations = numerics.resolve(name, tuple(arg.type for arg in args), literals)
        if operations is None:
            self.fail(f"{spelling} cannot take {' and '.join(str(arg.type) for arg in args) or 'no arguments'}.")
        # A complex division checks its divisor even without `debug=True`.
        if name in _DIVISIONS and (self.debug or operations[0].result.kind == "c") and args[1].type.kind != "b":
            self.stop_if(self.op("eq", args[1], self.constant(0)), ZeroDivisionError, "division by zero")
        widens = operations[0].result == FLOAT64 and any(arg.type == FLOAT32 for arg in args)
        if widens and any(arg.began_as_literal for arg in args):
            self.widenings.append(self.span)
        results = [self.compute(operation, *args) for operation in operations]
        return results[0] if len(results) == 1 else make_tuple(*results)

    def op(self, name: str, *args: Scalar) -> Scalar:
        """Arithmetic of the front end's own, with identities such as `x * 1` left out."""
        neutral = {"add": 0, "mul": 1}.get(name)
        if neutral is not None and args[0].type == args[1].type == INT64:
            for one, other in (args, args[::-1]):
                if one.constant is not None and one.constant == neutral:
                    return other
        return self.apply(f"operator.{name}", *args)

    def select(self, condition: Scalar, if_true: Scalar, if_false: Scalar) -> Scalar:
        return self.emit(ir.Select, (if_true.type,), condition, if_true, if_false)[0]

    def truth(self, value: Value) -> Scalar:
        if (items := tuple_items(value)) is not None:
            return self.constant(bool(items), BOOL)
        if is_form(value, Form.OPTIONAL):
            self.fail("numba.cuda cannot take the truth of a value that may be None. Test it with `is None`.")
        if isinstance(value, Scalar) and value.type == BOOL:
            return value
        self.scalar(value, "A condition")
        return self.apply("builtins.bool", value, spelling="A condition")

    # ---- blocks

    def open(self, block: Block) -> Block:
        self.blocks.append(block)
        self.block = block
        return block

    def close(self, end: ir.Terminator) -> None:
        assert self.block
        self.block.end = end
        self.block = None

    def jump(self, target: Block, counted: bool = False) -> None:
        self.close(ir.Jump(self.span, targets=[target], counted=counted))

    def branch(self, condition: Scalar) -> tuple[Block, Block]:
        targets = Block(), Block()
        self.close(ir.Branch(self.span, (), (condition.register,), targets=list(targets)))
        return targets

    def stop(self, error: type[BaseException], *args: Any) -> None:
        """An exception ends the thread. Only under `debug=True` does the host hear of it."""
        self.close(ir.Exit(self.span, error=(error, args) if self.debug else None))

    def stop_if(self, condition: Scalar, error: type[BaseException], *args: Any) -> None:
        if condition.constant is None or condition.constant:
            stops, goes_on = self.branch(condition)
            self.open(stops)
            self.stop(error, *args)
            self.open(goes_on)

    def mark(self) -> Mark:
        assert self.block
        return Mark(self.block, len(self.block.body), len(self.blocks), len(self.widenings))

    def roll_back(self, mark: Mark) -> None:
        self.block = mark.block
        del mark.block.body[mark.length :], self.blocks[mark.blocks :], self.widenings[mark.widenings :]


def _registers(values: Sequence[Scalar]) -> tuple[ir.Register, ...]:
    return tuple(value.register for value in values)
