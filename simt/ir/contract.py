"""Rewrites sums of products as fused multiply-adds, where `fusing` says that the compiler does.

Every form of a program starts from the result, so traced and plain runs give the same bits. A product stays where it
was, for the variable that shows it, and is dropped with other dead code if nothing does.
"""

from collections import defaultdict
from dataclasses import replace
from functools import cache, reduce
from operator import and_, or_
from typing import NamedTuple

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT64, UINT16
from simt.ir.arithmetic.fma import FMA_BY_TYPE
from simt.ir.arithmetic.rounding import to_bfloat16
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.fusing import fusions
from simt.ir.graph import graph_of
from simt.ir.nodes import SUMS, Fusion, Node, Trips, role
from simt.ir.opcodes import BFLOAT16, Op, Operation, operation, routine
from simt.ir.program import BasicBlock, Program, Space
from simt.ir.values import LaneValues, uniform
from simt.source import Span


def contracted(program: Program) -> Program:
    if program.fuses and _may_add_a_product(program):
        program = _Rewriter(program).rewritten()
    code = [
        BasicBlock([each for each in old.body if not isinstance(each, ir.Returned)], old.end) for old in program.code
    ]
    return replace(program, code=code)


def _may_add_a_product(program: Program) -> bool:
    """What is stored in a local array is taken to come back from all of it."""
    roles = {each: op for each in program.instructions() if (op := role(each))}
    products = [each.results[0] for each, op in roles.items() if op in (Op.MULTIPLY, Op.DIVIDE)]
    terms = [arg for each, op in roles.items() if op in SUMS for arg in each.args]
    if not (products and terms):
        return False
    passing = (each for each in program.instructions() if not isinstance(each, ir.Compute) or _keeps_type(each))
    inputs = inputs_by_register(passing)
    local = {each.register for each in program.allocations if each.space is Space.LOCAL}
    for each in program.instructions():
        if isinstance(each, ir.Store) and each.args[0] in local:
            inputs[each.args[0]] += each.operands
    return not reaching(inputs, terms).isdisjoint(products)


def _keeps_type(each: ir.Compute) -> bool:
    """Only such arithmetic can turn out to leave a value as it is, or to change just its sign."""
    return each.operation.result in each.operation.params


def _in_type(op: Op, dtype: np.dtype) -> Operation:
    return BFLOAT16[op] if dtype == UINT16 else operation(op, dtype)


class _Way(NamedTuple):
    """`a * b + c`, or with no `b` a plain sum."""

    a: ir.Register
    b: ir.Register | None
    c: ir.Register
    minus_a: bool = False
    divides: bool = False
    minus_c: bool = False

    def adjustments(self, dtype: np.dtype) -> tuple[Operation | None, ...]:
        """What is done to each operand first."""
        negate, invert = _in_type(Op.NEGATE, dtype), routine("reciprocal", (dtype,), dtype, np.reciprocal)
        return negate if self.minus_a else None, invert if self.divides else None, negate if self.minus_c else None


def is_contraction(how: Operation) -> bool:
    """Unlike a fused multiply-add that the user asked for."""
    return how.op is Op.FMA and bool(how.name)


@cache
def _fma_with(dtype: np.dtype, minus_a: bool, divides: bool, minus_c: bool) -> Operation:
    """Signs cost a GPU nothing, so they are part of the one instruction."""
    plain, negate = _in_type(Op.FMA, dtype), _in_type(Op.NEGATE, dtype).function
    fma = FMA_BY_TYPE.get(dtype, plain.function)

    def function(a: LaneValues, b: LaneValues, c: LaneValues) -> LaneValues:
        return fma(negate(a) if minus_a else a, 1 / b if divides else b, negate(c) if minus_c else c)

    name = f"fma({'-' * minus_a}a {'*/'[divides]} b {'+-'[minus_c]} c)"
    return replace(plain, function=function if minus_a or divides or minus_c else fma, name=name)


class _Rewriter:
    """In a loop that the compiler unrolls, trips may be fused differently. Hidden counters then tell them apart."""

    def __init__(self, program: Program) -> None:
        self.program = replace(program, types=list(program.types), constants=dict(program.constants))
        graph = graph_of(program)
        self.fusions = fusions(graph)
        self.runs: dict[ir.Instruction | None, list[Node]] = defaultdict(list)
        self.latest: dict[Node, bool] = {}  # For a fused sum, whether its product's instruction has not run since.
        for node in graph.runs:
            self.runs[node.instruction].append(node)
            if fusion := self.fusions.get(node):
                self.latest[node] = self.runs[fusion.product.instruction][-1] is fusion.product
        self.moved = {result for each in program.instructions() if isinstance(each, ir.Move) for result in each.results}
        self.before: dict[ir.Instruction, list[ir.Instruction]] = defaultdict(list)
        self.kept: dict[object, tuple[ir.Register, ...]] = {}
        self.counters: dict[int, ir.Register] = {}
        self.at_entry: list[ir.Instruction] = []

    def rewritten(self) -> Program:
        sums = dict.fromkeys(node.instruction for node in self.fusions)
        replaced: dict[ir.Instruction, list[ir.Instruction]] = {
            each: self._sum(each) for each in sums if isinstance(each, ir.Compute)
        }
        code = []
        for number, block in enumerate(self.program.code):
            body = [new for old in block.body for new in (*self.before.get(old, ()), *replaced.get(old, [old]))]
            code.append(BasicBlock(body + self._count_trip(number, block.end), block.end))
        code[0].body[:0] = self.at_entry
        return replace(self.program, code=code)

    def _register(self, dtype: np.dtype) -> ir.Register:
        self.program.types.append(dtype)
        return len(self.program.types) - 1

    def _constant(self, value: int, dtype: np.dtype = INT64) -> ir.Register:
        register = self._register(dtype)
        self.program.constants[register] = dtype.type(value)
        return register

    def _sum(self, each: ir.Compute) -> list[ir.Instruction]:
        unfused = _Way(each.args[0], None, each.args[1], minus_c=role(each) is Op.SUBTRACT)
        ways: dict[_Way, list[Trips]] = defaultdict(list)
        for node in self.runs[each]:
            ways[self._way(each, node, self.fusions[node]) if node in self.fusions else unfused].append(node.trips)
        if len(ways) > 1:
            return self._by_trip(each, ways)
        [(a, b, c, *signs)] = ways
        assert b is not None
        return [replace(each, operation=_fma_with(each.operation.result, *signs), args=(a, b, c))]

    def _way(self, each: ir.Compute, node: Node, fusion: Fusion) -> _Way:
        product, subtracts = fusion.product.instruction, role(each) is Op.SUBTRACT
        assert isinstance(product, ir.Compute)
        minus_a, minus_c = fusion.negated != (subtracts and fusion.side == 1), subtracts and fusion.side == 0
        factors = product.args
        if not self.latest[node]:
            factors = self._keep(product, fusion.product.trips)
        elif not self._still_holds_factors(product, each, fusion.side):
            factors = self._keep(product, ())
        return _Way(
            factors[0], factors[1], each.args[1 - fusion.side], minus_a, product.operation.op is Op.DIVIDE, minus_c
        )

    def _still_holds_factors(self, product: ir.Compute, each: ir.Compute, side: int) -> bool:
        if product.results[0] != each.args[side]:
            return False
        if self.moved.isdisjoint(product.args):
            return True
        body = next(block.body for block in self.program.code if product in block.body)
        between = body[body.index(product) : body.index(each)] if each in body else None
        return between is not None and all(set(other.results).isdisjoint(product.args) for other in between)

    def _keep(self, product: ir.Compute, trips: Trips) -> tuple[ir.Register, ...]:
        """Copies of the factors, made on these trips. With none named, made each time."""
        if (product, trips) not in self.kept:
            span, dtype, code = product.span, product.operation.result, self.before[product]
            copies = self.kept[product, trips] = self._register(dtype), self._register(dtype)
            sources = product.args
            if trips:
                self.at_entry.append(ir.Move(span, copies, (self._constant(0, dtype),) * 2))
                now, sources = self._is_among([trips], span, code), (self._register(dtype), self._register(dtype))
                for source, new, old in zip(sources, product.args, copies, strict=True):
                    code.append(ir.Select(span, (source,), (now, new, old), free=True))
            code.append(ir.Move(span, copies, sources))
        return self.kept[product, trips]

    def _by_trip(self, each: ir.Compute, ways: dict[_Way, list[Trips]]) -> list[ir.Instruction]:
        """Selects the operands for the trip, then fuses once. An unfused sum is `a * 1 + c`."""
        span, dtype = each.span, each.operation.result
        one = int(to_bfloat16(uniform(1))) if dtype == UINT16 else 1
        code: list[ir.Instruction] = []
        chosen: list[ir.Register] = []
        for way, trips in ways.items():
            operands = [way.a, self._constant(one, dtype) if way.b is None else way.b, way.c]
            for place, step in enumerate(way.adjustments(dtype)):
                if step:
                    args, operands[place] = (operands[place],), self._register(dtype)
                    code.append(ir.Compute(span, (operands[place],), args, operation=step, free=True))
            if chosen:
                now = self._is_among(trips, span, code)
                for place, (new, old) in enumerate(zip(operands, chosen, strict=True)):
                    operands[place] = self._register(dtype)
                    code.append(ir.Select(span, (operands[place],), (now, new, old), free=True))
            chosen = operands
        return [*code, replace(each, operation=_fma_with(dtype, False, False, False), args=tuple(chosen))]

    def _is_among(self, wanted: list[Trips], span: Span, code: list[ir.Instruction]) -> ir.Register:
        """Appends a test of the loops' counters."""
        loops = [loop for loop, _ in max(wanted, key=len)]
        for loop in loops:
            if loop not in self.counters:
                self.counters[loop] = self._register(INT64)

        def test(*counts: LaneValues) -> LaneValues:
            by_loop = dict(zip(loops, counts, strict=True))
            return reduce(or_, (reduce(and_, (by_loop[loop] == trip for loop, trip in trips)) for trips in wanted))

        result, how = self._register(BOOL), routine("trip", (INT64,) * len(loops), BOOL, test)
        code.append(ir.Compute(span, (result,), tuple(map(self.counters.__getitem__, loops)), operation=how, free=True))
        return result

    def _count_trip(self, number: int, end: ir.Terminator) -> list[ir.Instruction]:
        if not isinstance(end, ir.Jump) or (counter := self.counters.get(end.targets[0])) is None:
            return []
        if number < end.targets[0]:
            return [ir.Move(end.span, (counter,), (self._constant(0),))]
        more, add = self._register(INT64), operation(Op.ADD, INT64)
        step = ir.Compute(end.span, (more,), (counter, self._constant(1)), operation=add, free=True)
        return [step, ir.Move(end.span, (counter,), (more,))]
