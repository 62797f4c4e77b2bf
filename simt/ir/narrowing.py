"""float64 work that the compiler does in float32, because the result is the same.

One operation on widened float32 values, rounded straight back, is such work: `a[i] * 0.5` stored as float32. So is a
comparison of them. A constant counts as widened if float32 holds it exactly, which it does not for 0.1.
"""

from collections import Counter
from dataclasses import replace

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import FLOAT32, FLOAT64
from simt.ir.dataflow import needed_registers
from simt.ir.opcodes import Op, operation
from simt.ir.program import BasicBlock, Program
from simt.source import Span

_SIGNS = (Op.NEGATE, Op.ABSOLUTE)
_ARITHMETIC = (Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.DIVIDE)
_COMPARISONS = (Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL)


def narrowed(program: Program) -> Program:
    """The float64 instructions stay, uncounted, for the variables that show their results."""
    if FLOAT32 not in program.types or FLOAT64 not in program.types:
        return replace(program, widenings=[])
    return _Narrower(program).rewritten()


class _Narrower:
    def __init__(self, program: Program) -> None:
        self.program = replace(program, types=list(program.types), constants=dict(program.constants))
        everything = [each for each in program.instructions() if not isinstance(each, ir.Bind | ir.Returned)]
        self.needed = needed_registers(everything)
        self.moved = {result for each in everything if isinstance(each, ir.Move) for result in each.results}
        self.sources = {each.results[0]: each for each in everything if isinstance(each, ir.Compute)}
        live = (each for each in everything if not isinstance(each, ir.Compute) or each.results[0] in self.needed)
        self.uses = Counter(arg for each in live for arg in each.args)
        self.changed: dict[ir.Instruction, list[ir.Instruction]] = {}

    def rewritten(self) -> Program:
        for each in self.sources.values():
            how = each.operation
            if how.params[:1] != (FLOAT64,):
                continue
            if how.op in _COMPARISONS and all(map(self._is_widened, each.args)):
                self.changed[each] = [self._in_float32(each, tuple(map(self._narrow, each.args)), each.results)]
            elif how.op is Op.CONVERT and how.result == FLOAT32 and self._can_narrow(each.args[0]):
                self.changed[each] = [ir.Move(each.span, each.results, (self._narrow(each.args[0]),))]
        code = [
            BasicBlock([new for old in block.body for new in self.changed.get(old, [old])], block.end)
            for block in self.program.code
        ]
        return replace(self.program, code=code, widenings=self._real_widenings())

    def _real_widenings(self) -> list[Span]:
        """The first on each line, of those that are left."""
        left = (each for each in self.sources.values() if each not in self.changed and each.results[0] in self.needed)
        wide = {each.span for each in left if each.operation.result == FLOAT64 and each.operation.op is not Op.CONVERT}
        firsts: dict[object, Span] = {}
        for span in filter(wide.__contains__, self.program.widenings):
            firsts.setdefault((span.source, span.line), span)
        return list(firsts.values())

    def _is_widened(self, register: ir.Register) -> bool:
        if (value := self.program.constants.get(register)) is not None:
            with np.errstate(all="ignore"):
                return bool(np.float64(np.float32(value)) == value)
        source = self.sources.get(register) if register not in self.moved else None
        return bool(source and source.operation.op is Op.CONVERT and source.operation.params == (FLOAT32,))

    def _can_narrow(self, register: ir.Register) -> bool:
        source = self.sources.get(register)
        if source is None or self.uses[register] != 1 or register in self.moved:
            return False
        if source.operation.op in _SIGNS:
            return self._is_widened(source.args[0]) or self._can_narrow(source.args[0])
        return source.operation.op in _ARITHMETIC and all(map(self._is_widened, source.args))

    def _narrow(self, register: ir.Register) -> ir.Register:
        """A float32 register with the same value, set where this one is."""
        source, narrow = self.sources.get(register), len(self.program.types)
        if source and source.operation.op is Op.CONVERT and source.args[0] not in self.moved:
            return source.args[0]
        self.program.types.append(FLOAT32)
        if source is None:
            self.program.constants[narrow] = np.float32(self.program.constants[register])
        elif source.operation.op is Op.CONVERT:
            self.changed.setdefault(source, [source]).append(ir.Move(source.span, (narrow,), source.args))
        else:
            twin = self._in_float32(source, tuple(map(self._narrow, source.args)), (narrow,))
            self.changed[source] = [replace(source, free=True), twin]
        return narrow

    def _in_float32(self, each: ir.Compute, args: tuple[int, ...], results: tuple[int, ...]) -> ir.Compute:
        return replace(each, operation=operation(each.operation.op, FLOAT32), args=args, results=results)
