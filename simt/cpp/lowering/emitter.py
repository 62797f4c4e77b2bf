"""A builder that computes nothing twice, and undoes the conversions that unoptimised C++ is full of."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from simt.cpp.lowering.values import Cells
from simt.ir import instructions as ir
from simt.ir import opcodes
from simt.ir.arithmetic.dtypes import BOOL, INT64
from simt.ir.builder import Builder, Operand
from simt.ir.opcodes import Op, Operation
from simt.ir.program import BasicBlock
from simt.source import Span

_NEUTRAL = {Op.ADD: 0, Op.SUBTRACT: 0, Op.MULTIPLY: 1, Op.OR: 0, Op.XOR: 0, Op.SHIFT_LEFT: 0, Op.SHIFT_RIGHT: 0}
_CHANGE_NOTHING = (ir.Compute, ir.Select, ir.Load, ir.Bind, ir.Unset, ir.Freeze, ir.AddressOf, ir.Resolve)
_COMMUTING = {Op.ADD, Op.MULTIPLY, Op.AND, Op.OR, Op.XOR}


class Edge(NamedTuple):
    """A basic block that lacks its last instruction, and what is known at its end."""

    block: BasicBlock
    is_placed: bool
    cells: Cells
    dominators: int
    span: Span


class Mark(NamedTuple):
    edge: Edge
    length: int
    blocks: int
    remembered: int
    widenings: int


class Emitter(Builder[Operand]):
    """Each stretch of code without a branch has a bit. `dominators` has those that every path to here went through."""

    def __init__(self, span: Span) -> None:
        super().__init__(span)
        self.cells: Cells = {}
        self.dominators = self._stretch = self._newest_stretch = 1
        self.made: dict[ir.Register, tuple[Operation, tuple[Operand, ...]]] = {}
        self.changes = 0  # Rises wherever memory may change, or another thread's change may come into view.
        self._known: dict[Hashable, tuple[int, Any]] = {}
        self._remembered: list[Hashable] = []

    def emit(
        self, kind: type[ir.Instruction], results: tuple[np.dtype, ...], *args: Operand, **fields: Any
    ) -> list[Operand]:
        self.changes += kind not in _CHANGE_NOTHING
        return super().emit(kind, results, *args, **fields)

    # ---- values

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        """The result of a pure instruction, which is emitted only if not every path to here has it already."""
        if (result := self.recall(key, self.dominators)) is None:
            self.remember(key, result := make())
        return result

    def recall(self, key: Hashable, dominators: int) -> Any:
        stretch, result = self._known.get(key, (0, None))
        return result if stretch & dominators else None

    def remember(self, key: Hashable, result: Any) -> None:
        self._known[key] = self._stretch, result
        self._remembered.append(key)

    def compute(self, operation: Operation, *args: Operand) -> Operand:
        op = operation.op
        if op in _COMMUTING and operation.result.kind != "f" and args[0].constant is not None:
            args = args[::-1]
        if op in _NEUTRAL and operation.result.kind != "f" and args[1].constant == _NEUTRAL[op]:
            return args[0]
        source = self.widened_from(args[0]) if op is Op.CONVERT and operation.result.kind != "f" else None
        if source and (source.type == BOOL or operation.result.itemsize <= source.type.itemsize):
            return self.convert(source, operation.result)
        if op is Op.BITCAST and (source := self.source(args[0], Op.BITCAST)):
            return self.bits_as(source, operation.result)
        registers = [arg.register for arg in args]
        key = (operation, *(sorted(registers) if op in _COMMUTING else registers))
        result = self.once(key, lambda: Builder.compute(self, operation, *args))
        if result.constant is None:
            self.made[result.register] = operation, args
        return result

    def unary(self, op: Op, value: Operand) -> Operand:
        return self.compute(opcodes.operation(op, value.type), value)

    def by(self, op: Op, value: Operand, constant: int) -> Operand:
        return self.binary(op, value, self.integer(constant, value.type))

    def integer(self, value: int, dtype: np.dtype = INT64) -> Operand:
        """The low bits of any whole number."""
        if dtype == BOOL:
            return self.constant(value & 1, dtype)
        half = (dtype.kind == "i") << (8 * dtype.itemsize - 1)
        return self.constant((value + half) % 256**dtype.itemsize - half, dtype)

    def source(self, value: Operand, op: Op) -> Operand | None:
        """The first operand, if this opcode made the value."""
        operation, args = self.made.get(value.register, (None, ()))
        return args[0] if operation and operation.op is op else None

    def widened_from(self, value: Operand) -> Operand | None:
        """The integer or bit that this one was converted from, if no bits were lost."""
        source = self.source(value, Op.CONVERT)
        fits = source and source.type.kind != "f" and source.type.itemsize <= value.type.itemsize
        return source if fits and value.type.kind in "iu" else None

    def truth_in(self, value: Operand) -> Operand | None:
        """The bit, if the value is known to be only 0 or 1."""
        if value.constant is not None:
            return self.constant(value.constant, BOOL) if value.constant in (0, 1) else None
        source = self.widened_from(value) or value
        return source if source.type == BOOL else None

    def bits_as(self, value: Operand, dtype: np.dtype) -> Operand:
        """The same bits as another type of the same width."""
        if value.type == dtype or "f" not in (value.type.kind, dtype.kind):
            return self.convert(value, dtype)
        return self.compute(opcodes.bitcast(value.type, dtype), value)

    def choose(self, condition: Operand, if_true: Operand, if_false: Operand) -> Operand:
        if condition.constant is not None:
            return if_true if condition.constant else if_false
        return self.select(condition, if_true, self.bits_as(if_false, if_true.type))

    @contextmanager
    def at(self, span: Span) -> Iterator[None]:
        before, self.span = self.span, span
        yield
        self.span = before

    # ---- paths

    def start_stretch(self, dominators: int) -> None:
        self._stretch = self._newest_stretch = self._newest_stretch << 1
        self.dominators = dominators | self._stretch

    def leave(self) -> Edge:
        """Sets the running basic block aside."""
        assert self.current
        edge = Edge(self.current, True, self.cells, self.dominators, self.span)
        self.current = None
        return edge

    def fork(self, condition: Operand) -> tuple[Edge, Edge]:
        """The basic block of each side gets its place in the code when that side is taken up."""
        first, second = (Edge(each, False, self.cells, self.dominators, self.span) for each in self.branch(condition))
        return first, second

    def take_up(self, edge: Edge) -> None:
        """Goes on at the end of an edge, wherever that lies in the code."""
        if not edge.is_placed:
            self.code.append(edge.block)
        self.current, self.cells, self.span = edge.block, dict(edge.cells), edge.span
        self.start_stretch(edge.dominators)

    def go_on(self, block: BasicBlock | None = None) -> None:
        """In a new basic block, at the end of the code. One that is given is the top of a loop."""
        self.changes += block is not None
        self.jump(block := block or BasicBlock())
        self.open(block)

    def mark(self) -> Mark:
        assert self.current
        edge = Edge(self.current, True, dict(self.cells), self.dominators, self.span)
        return Mark(edge, len(self.current.body), len(self.code), len(self._remembered), len(self.widenings))

    def roll_back(self, mark: Mark) -> None:
        for key in self._remembered[mark.remembered :]:
            self._known.pop(key, None)
        del mark.edge.block.body[mark.length :], self.code[mark.blocks :]
        del self._remembered[mark.remembered :], self.widenings[mark.widenings :]
        self.take_up(mark.edge)

    @contextmanager
    def counting(self, count: Operand) -> Iterator[Operand]:
        """Repeats what is emitted inside, which must leave the variables in registers alone."""
        index, top = self.register(INT64), BasicBlock()
        self.move([index], [self.constant(0)])
        self.go_on(top)
        body, done = self.fork(self.binary(Op.LESS, index, count))
        self.take_up(body)
        yield index
        self.move([index], [self.by(Op.ADD, index, 1)])
        self.jump(top, counted=True)
        self.take_up(done)
