"""Rewrites that spare conversions between integers. numba widens every operand, and each time is a pass."""

from collections import Counter, defaultdict
from dataclasses import replace
from typing import TypeGuard

import numpy as np

from simt.ir.arithmetic.dtypes import INT64
from simt.ir.dataflow import renamed
from simt.ir.instructions import Compute, Instruction, Move, Register, Terminator
from simt.ir.opcodes import Op, conversion, operation
from simt.ir.program import BasicBlock, Program

_TESTS = {Op.EQUAL, Op.NOT_EQUAL, Op.LESS, Op.LESS_EQUAL, Op.GREATER, Op.GREATER_EQUAL}
_OF_LOW_BITS = {Op.ADD, Op.SUBTRACT, Op.MULTIPLY, Op.AND, Op.OR, Op.XOR}  # No high bit sways a lower one.
_DEEPEST = 8


def _widens(each: Instruction | None) -> TypeGuard[Compute]:
    if type(each) is not Compute or each.operation.op is not Op.CONVERT:
        return False
    (source,), target = each.operation.params, each.operation.result
    return source.kind in "iu" and target.kind in "iu" and np.can_cast(source, target)


def skip_round_trips(blocks: list[BasicBlock]) -> None:
    """A value that was narrowed only for its type's sake, as a range's item is, need not be widened again."""
    computed = [each for block in blocks for each in block.body if type(each) is Compute]
    if not (wide := {each.results[0]: each.args[0] for each in computed if each.operation.keeps_value}):
        return
    writes = Counter(result for block in blocks for each in block for result in each.results)
    same = {
        each.results[0]: wide[each.args[0]]
        for each in computed
        if _widens(each) and each.operation.result == INT64 and each.args[0] in wide
        if writes[each.results[0]] == writes[each.args[0]] == writes[wide[each.args[0]]] == 1
    }
    for block in blocks:
        block.body, block.end = [renamed(each, same) for each in block.body], renamed(block.end, same)


def stay_narrow(blocks: list[BasicBlock], program: Program) -> None:
    """Compares integers in their own type, and computes in it what is cut down to it anyway. Leaves dead code."""
    uses = Counter(arg for block in blocks for each in block for arg in each.args)
    for block in blocks:
        narrower = _Narrower(program, uses)
        for each in block.body:
            narrower.add(each)
        block.body = narrower.body


class _Narrower:
    def __init__(self, program: Program, uses: Counter[Register]) -> None:
        self._program, self._uses = program, uses
        self._made: dict[Register, Compute] = {}  # Since the last move, so from values that are still there.
        self._before_widening: dict[Register, Register] = {}
        self.body: list[Instruction] = []

    def add(self, each: Instruction) -> None:
        if isinstance(each, Move):
            self._made, self._before_widening = {}, {}
        elif type(each) is Compute:
            if self._before_widening and each.operation.op in _TESTS:
                each = self._test(each)
            elif self._before_widening and each.operation.op is Op.CONVERT:
                each = self._conversion(each)
            self._made[each.results[0]] = each
            if _widens(each):
                self._before_widening[each.results[0]] = each.args[0]
        self.body.append(each)

    def _test(self, each: Compute) -> Compute:
        types, constants = self._program.types, self._program.constants
        variables = [arg for arg in each.args if arg not in constants]
        if not variables or not all(arg in self._before_widening for arg in variables):
            return each
        dtype, *others = {types[self._before_widening[arg]] for arg in variables}
        if others or any(constants[arg].astype(dtype) != constants[arg] for arg in each.args if arg in constants):
            return each
        args = tuple(self._cut(arg, dtype) for arg in each.args)
        return replace(each, operation=operation(each.operation.op, dtype), args=args)

    def _conversion(self, each: Compute) -> Compute:
        (arg,), target = each.args, each.operation.result
        if target.kind in "biu" and arg in self._before_widening:
            arg = self._before_widening[arg]
        elif target.kind in "iu" and arg in self._made and self._is_made_of(arg, target, _DEEPEST):
            arg = self._cut(arg, target)
        else:
            return each
        return replace(each, operation=conversion(self._program.types[arg], target), args=(arg,))

    def _is_made_of(self, register: Register, dtype: np.dtype, depth: int) -> bool:
        """Whether it is wider only to be cut down: its operands are constants, and values of this type."""
        types = self._program.types
        if types[register].kind not in "iu" or types[register].itemsize <= dtype.itemsize:
            return False
        if register in self._before_widening:
            return types[self._before_widening[register]] == dtype
        if depth and (made := self._made.get(register)) and made.operation.op in _OF_LOW_BITS:
            return self._uses[register] == 1 and all(self._is_made_of(arg, dtype, depth - 1) for arg in made.args)
        return register in self._program.constants

    def _cut(self, register: Register, dtype: np.dtype) -> Register:
        program = self._program
        if register in self._before_widening:
            return self._before_widening[register]
        if register in program.constants:
            return program.new_constant(program.constants[register].astype(dtype))
        made, result = self._made[register], program.new_register(dtype)
        args = tuple(self._cut(arg, dtype) for arg in made.args)
        self.body.append(replace(made, results=(result,), args=args, operation=operation(made.operation.op, dtype)))
        return result


def widen_once(blocks: list[BasicBlock]) -> None:
    """A value that is only ever used widened, and in several places, is widened where it is made."""
    everything = [each for block in blocks for each in block]
    writes, users = Counter(result for each in everything for result in each.results), defaultdict(list)
    for each in everything:
        for arg in each.args:
            users[arg].append(each)
    early: dict[Instruction, Instruction] = {}
    same: dict[Register, Register] = {}
    for each in everything:
        if len(each.results) != 1 or len(uses := users[each.results[0]]) < 2 or not _widens(first := uses[0]):
            continue
        are_alike = all(type(use) is Compute and use.operation is first.operation for use in uses)
        have_one_source = all(writes[result] == 1 for one in (each, *uses) for result in one.results)
        if are_alike and have_one_source and not isinstance(each, Terminator) and same.keys().isdisjoint(each.results):
            early[each] = first
            same.update((use.results[0], first.results[0]) for use in uses)
    for block in blocks if same else ():
        staying = (each for each in block.body if same.keys().isdisjoint(each.results))
        block.body = [renamed(one, same) for each in staying for one in (each, early.get(each)) if one]
        block.end = renamed(block.end, same)
