"""Emits IR: registers, constants, instructions and basic blocks. It knows no language's typing."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import Any, Generic, NoReturn, TypeVar

import numpy as np

from simt import limits
from simt.errors import CompileError
from simt.ir import instructions as ir
from simt.ir import opcodes
from simt.ir.arithmetic.dtypes import INT32, INT64
from simt.ir.opcodes import Op, Operation
from simt.ir.program import Allocation, BasicBlock, Program, Space, numbered
from simt.source import Span

_REGISTER = attrgetter("register")
_MOST_BYTES = {Space.SHARED: limits.MAX_STATIC_SHARED_BYTES, Space.LOCAL: limits.MAX_LOCAL_BYTES}


@dataclass(unsafe_hash=True, slots=True)
class Operand:
    """It is never changed. A frozen class would take several times as long to make."""

    register: ir.Register
    type: np.dtype
    constant: Any = None  # Its value, if that is known now.


V = TypeVar("V", bound=Operand)
_PLAIN: Any = Operand


class Builder(Generic[V]):
    """A front end that knows more about its operands names its own subclass of Operand."""

    def __init__(self, span: Span, operand: type[V] = _PLAIN) -> None:
        self.span = span  # Of what is being lowered.
        self.code = [BasicBlock()]
        self.current: BasicBlock | None = self.code[0]  # None where no path leads.
        self.types: list[np.dtype] = []
        self.constants: dict[ir.Register, Any] = {}
        self.specials: dict[str, ir.Register] = {}
        self.parameters: list[ir.Register] = []
        self.array_parameters: dict[ir.Register, str] = {}
        self.allocations: dict[Hashable, Allocation] = {}
        self.widenings: list[Span] = []
        self._kernel_span = span
        self._operand = operand
        self._constant_registers: dict[tuple[np.dtype, bytes], ir.Register] = {}
        self._work = 0

    def fail(self, message: str) -> NoReturn:
        raise CompileError(message, self.span)

    def spend(self) -> None:
        """Counts a unit of work, so that calls or values that multiply are refused and not waited for."""
        self._work += 1
        if self._work > limits.MAX_KERNEL_SIZE:
            limit = f"simt's limit of {limits.MAX_KERNEL_SIZE:,} operations"
            self.fail(f"With calls inlined and tuples or structs unpacked, this passes {limit}.")

    # ---- registers

    def register(self, dtype: np.dtype) -> V:
        self.types.append(dtype)
        return self._operand(len(self.types) - 1, dtype)

    def constant(self, value: Any, dtype: np.dtype = INT64) -> V:
        value = dtype.type(value)
        key = (dtype, value.tobytes())
        if key not in self._constant_registers:
            register = self._constant_registers[key] = self.register(dtype).register
            self.constants[register] = value
        return self._operand(self._constant_registers[key], dtype, value)

    def special(self, name: str, dtype: np.dtype = INT32) -> V:
        if name not in self.specials:
            self.specials[name] = self.register(dtype).register
        return self._operand(self.specials[name], dtype)

    def parameter(self, dtype: np.dtype = INT64, array: str | None = None) -> V:
        """The launch's next scalar. If it is a buffer's number, `array` is the user's name for what lies there."""
        value = self.register(dtype)
        self.parameters.append(value.register)
        if array is not None:
            self.array_parameters[value.register] = array
        return value

    def allocate(
        self,
        key: Hashable,
        name: str,
        space: Space,
        size: int | None,
        dtype: np.dtype,
        shape: tuple[int, ...],
        contents: np.ndarray | None = None,
    ) -> V:
        """The number of a buffer that the kernel declares. One key gives one buffer, however often it is asked for."""
        if key not in self.allocations:
            register = self.register(INT64).register
            self.allocations[key] = Allocation(name, space, size, dtype, shape, register, self.span, contents)
        return self._operand(self.allocations[key].register, INT64)

    # ---- instructions

    def emit(self, kind: type[ir.Instruction], results: tuple[np.dtype, ...], *args: V, **fields: Any) -> list[V]:
        """Appends an instruction and returns its results. One that waits ends the basic block, and another begins."""
        assert self.current
        self.spend()
        outputs = [*map(self.register, results)]
        instruction = kind(self.span, tuple(map(_REGISTER, outputs)), tuple(map(_REGISTER, args)), **fields)
        if isinstance(instruction, ir.Terminator):
            instruction.targets = [BasicBlock()]
            self.close(instruction)
            self.open(instruction.targets[0])
        else:
            self.current.body.append(instruction)
        return outputs

    def move(self, targets: Sequence[V], sources: Sequence[V]) -> None:
        assert self.current
        pairs = [(a.register, b.register) for a, b in zip(targets, sources, strict=True) if a.register != b.register]
        if pairs:
            self.current.body.append(ir.Move(self.span, *zip(*pairs, strict=True)))

    def compute(self, operation: Operation, *args: V) -> V:
        """Works it out now if the arguments are constants, unless that would hide a division by zero."""
        known = [arg.constant for arg in args if arg.constant is not None]
        if len(known) == len(args) and not (operation.divides_integers and not known[1]):
            with np.errstate(all="ignore"):
                return self.constant(operation.function(*known), operation.result)
        return self.emit(ir.Compute, (operation.result,), *args, operation=operation)[0]

    def binary(self, op: Op, left: V, right: V) -> V:
        return self.compute(opcodes.operation(op, left.type), left, right)

    def convert(self, value: V, dtype: np.dtype) -> V:
        return value if value.type == dtype else self.compute(opcodes.conversion(value.type, dtype), value)

    def select(self, condition: V, if_true: V, if_false: V) -> V:
        return self.emit(ir.Select, (if_true.type,), condition, if_true, if_false)[0]

    # ---- basic blocks

    def open(self, block: BasicBlock) -> BasicBlock:
        self.code.append(block)
        self.current = block
        return block

    def close(self, end: ir.Terminator) -> None:
        assert self.current
        self.current.end = end
        self.current = None

    def jump(self, target: BasicBlock, counted: bool = False) -> None:
        self.close(ir.Jump(self.span, targets=[target], counted=counted))

    def branch(self, condition: V) -> tuple[BasicBlock, BasicBlock]:
        targets = BasicBlock(), BasicBlock()
        self.close(ir.Branch(self.span, (), (condition.register,), targets=list(targets)))
        return targets

    def finish(self, name: str) -> Program:
        """A basic block that was left open ends the thread."""
        for block in self.code:
            block.end = block.end or ir.Exit(self._kernel_span)
        return Program(
            name=name,
            span=self._kernel_span,
            code=numbered(self.code),
            types=self.types,
            constants=self.constants,
            specials=self.specials,
            parameters=self.parameters,
            array_parameters=self.array_parameters,
            allocations=self._used_allocations(),
            widenings=self.widenings,
        )

    def _used_allocations(self) -> list[Allocation]:
        used = {arg for block in self.code for instruction in block for arg in instruction.args}
        allocations = [each for each in self.allocations.values() if each.register in used]
        totals = dict.fromkeys(Space, 0)
        for each in allocations:
            each.name = each.name or f"the {each.space} array of line {each.span.line}"
            total = totals[each.space] = totals[each.space] + (each.size or 0)
            if total > (limit := _MOST_BYTES.get(each.space, total)):
                message = f"This brings the kernel's {each.space} memory to {total:,} bytes; a GPU allows {limit:,}."
                raise CompileError(message, each.span)
        return allocations
