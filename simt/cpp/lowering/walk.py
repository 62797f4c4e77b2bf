"""Lowers a function's blocks in their order, and its branches and loops between them."""

from collections import defaultdict
from typing import NamedTuple

from simt.cpp.llvm.flow import Loop
from simt.cpp.llvm.syntax import Instruction
from simt.cpp.lowering import arithmetic
from simt.cpp.lowering.emitter import Edge, Mark
from simt.cpp.lowering.frames import Frame
from simt.cpp.lowering.joins import join
from simt.cpp.lowering.loops import OpenLoop, Test
from simt.cpp.lowering.values import Value
from simt.ir import instructions as ir
from simt.ir.builder import Operand
from simt.ir.opcodes import Op

_RETURN = "the return"
_TRUE_SIDES = ("if.then", "cond.true", "land.lhs.true", "land.rhs")  # clang's labels.


class _Running(NamedTuple):
    """A loop, and what it takes to start it again."""

    loop: Loop
    lowered: OpenLoop
    mark: Mark
    edges: dict[str, list[Edge]]


class Walk:
    def __init__(self, frame: Frame) -> None:
        self._frame, self._b, self._flow = frame, frame.b, frame.function.flow
        self._edges: dict[str, list[Edge]] = defaultdict(list)  # By the label that they lead to.
        self._loops: list[_Running] = []
        self._result: Value = None

    def run(self) -> Value:
        """Ends where the function returns. If it never does, no basic block is left open."""
        b, flow, lowering = self._b, self._flow, self._frame.lowering
        place, outer_loops = 0, lowering.open_loops
        while place < len(flow.order):
            if edges := self._edges.pop(flow.order[place], None):
                join(self._frame.m, edges)
            if b.current:
                if place in flow.loops:
                    self._enter(flow.loops[place])
                lowering.open_loops = outer_loops + len(self._loops)
                self._block(flow.blocks[flow.order[place]])
            place = self._after(place)
        lowering.open_loops = outer_loops
        if _RETURN in self._edges:
            join(self._frame.m, self._edges[_RETURN])
        return self._result

    def _enter(self, loop: Loop) -> None:
        frame, mark = self._frame, self._b.mark()
        forms = frame.site.forms.setdefault(loop, {})
        edges = {label: list(each) for label, each in self._edges.items()}
        self._loops.append(_Running(loop, OpenLoop(frame.m, forms, frame.variables(loop.assigned)), mark, edges))

    def _after(self, place: int) -> int:
        """Closes the loops that end here. Returns the place of the next block."""
        frame = self._frame
        while self._loops and self._loops[-1].loop.last == place:
            loop, lowered, mark, edges = self._loops.pop()
            if repeating := self._edges.pop(self._flow.order[loop.first], None):
                join(frame.m, repeating)
                # Without debug information, there is no telling where a variable is declared.
                own = frame.variables(loop.own) if frame.function.debug else []
                ways_out = sum(map(len, self._edges.values())) - sum(map(len, edges.values()))
                ways_out += sum(isinstance(block.end, ir.Exit) for block in self._b.code[mark.blocks :])
                if not lowered.repeat(own, has_one_way_out=ways_out == 1):
                    self._b.roll_back(mark)
                    self._edges = defaultdict(list, edges)
                    return loop.first
        return place + 1

    def _block(self, body: list[Instruction]) -> None:
        b, frame = self._b, self._frame
        frame.lowering.spend(len(body))
        for instruction in body:
            b.span = frame.span_of(instruction) or b.span
            if instruction is body[-1]:
                self._end(instruction)
            else:
                frame.run(instruction)
            if not b.current:
                return

    def _end(self, instruction: Instruction) -> None:
        b, labels, operands = self._b, instruction.labels, self._frame.operands(instruction)
        if instruction.opcode == "ret":
            self._result = operands[0] if operands else None
            self._edges[_RETURN].append(b.leave())
        elif instruction.opcode == "unreachable":
            b.close(ir.Exit(b.span))
        elif instruction.opcode == "switch":
            self._switch(instruction, operands)
        elif instruction.opcode != "br":
            b.fail("simt cannot run a computed goto.")
        elif not operands and self._leaves_kernel(labels[0]):
            b.close(ir.Exit(b.span))
        elif not operands:
            self._edges[labels[0]].append(b.leave())
        elif labels[1].startswith(_TRUE_SIDES) and not labels[0].startswith(_TRUE_SIDES):
            # For `if (!x)` clang swaps the sides. A trace shows the condition, which should be the user's.
            self._branch(b.unary(Op.NOT, operands[0]), labels[1], labels[0])
        else:
            self._branch(operands[0], *labels)

    def _leaves_kernel(self, label: str) -> bool:
        """clang makes `return` a jump to the function's end, but the thread is to exit where the user wrote it."""
        return not self._frame.call and self._flow.blocks[label][0].opcode == "ret" and self._b.span.text == "return"

    def _branch(self, condition: Operand, if_true: str, if_false: str) -> None:
        b = self._b
        if condition.constant is not None:
            self._edges[if_true if condition.constant else if_false].append(b.leave())
            return
        if self._loops:
            loop, is_equal = self._loops[-1], b.source(condition, Op.EQUAL)  # As in `if (i == n) break;`.
            sides = self._flow.leads_to(if_true) if is_equal else if_true, if_false
            stays, stays_if_not = (self._flow.places[label] <= loop.loop.last for label in sides)
            if stays != stays_if_not:
                loop.lowered.tests.append(Test(condition, b.dominators, stays))
        for label, edge in zip((if_true, if_false), b.fork(condition), strict=True):
            self._edges[label].append(edge)

    def _switch(self, instruction: Instruction, operands: list[Operand]) -> None:
        b, type_ = self._b, self._frame.number(instruction.operands[0].type)
        cases: dict[str, list[Operand]] = defaultdict(list)
        for label, case in zip(instruction.labels[1:], operands[1:], strict=True):
            cases[label].append(case)
        for label, values in cases.items():
            first, *others = (arithmetic.compare_integers(b, "eq", type_, operands[0], value) for value in values)
            for other in others:
                first = b.binary(Op.OR, first, other)
            if first.constant:
                self._edges[label].append(b.leave())
                return
            if first.constant is None:
                taken, rest = b.fork(first)
                self._edges[label].append(taken)
                b.take_up(rest)
        self._edges[instruction.labels[0]].append(b.leave())
