"""Splits a loop into what a trip's number alone decides, and what needs the trips before it."""

from collections import Counter
from collections.abc import Iterable
from itertools import repeat
from typing import NamedTuple

from simt.ir.analysis import Analysis
from simt.ir.dataflow import is_straight
from simt.ir.instructions import Branch, Compute, Instruction, Load, Move, Register
from simt.ir.loops import Loop
from simt.ir.opcodes import Op
from simt.ir.values import LaneValues

_NARROWEST_COUNTER = 4  # Bytes.


class Split(NamedTuple):
    strides: dict[Register, Register]  # Each counter, and what a trip adds to it.
    test: list[Instruction]
    goes_on: Register  # What the test decides.
    early: list[Instruction]  # Arithmetic on the counters, and loads of arrays that it does not change.
    late: list[Instruction]  # The rest of a trip, except for advancing the counters.
    given: set[Register]  # What the test and the early part take from outside the loop, and the counters.
    passed: list[Register]  # What the late part takes from them.
    only_reads: bool  # If not, an early load's array may be one that the loop writes under another name.


def split(analysis: Analysis, loop: Loop) -> Split | None:
    """For a loop of one test and one basic block, if its counters alone decide the test."""
    test, body = analysis.program.code[loop.first], analysis.program.code[loop.last]
    if loop.last != loop.first + 1 or type(test.end) is not Branch or test.end.targets[0] != loop.last:
        return None
    if not body.body or type(carry := body.body[-1]) is not Move:
        return None
    writes = Counter(result for each in (*test.body, *body.body) for result in each.results)
    sums = {each.results[0]: each.args for each in body.body if _may_count(each)}
    carried = dict(zip(carry.results, carry.args, strict=True))
    strides = {
        counter: sums[following][1]
        for counter, following in carried.items()
        if following in sums and sums[following][0] == counter and writes[counter] == 1
        if not writes[sums[following][1]]
    }
    known, early = set(strides), []
    only_reads = all(_is_plain_load(each) or is_straight(each, analysis.program.constants) for each in body.body)
    for each in (*test.body, *body.body[:-1]):
        if _has_no_past(each, analysis, only_reads) and all(arg in known or not writes[arg] for arg in each.args):
            known.update(each.results)
            early.append(each)
    is_simple = early[: len(test.body)] == test.body and not any(isinstance(each, Load) for each in test.body)
    if not (strides and is_simple and test.end.args[0] in known):
        return None
    late = [each for each in body.body[:-1] if each not in early]
    if others := {register: value for register, value in carried.items() if register not in strides}:
        late.append(Move(carry.span, tuple(others), tuple(others.values())))
    given = {*strides, *(arg for each in early for arg in each.args if not writes[arg])}
    passed = sorted(known.intersection(arg for each in late for arg in each.args))
    return Split(strides, test.body, test.end.args[0], early[len(test.body) :], late, given, passed, only_reads)


def _may_count(each: Instruction) -> bool:
    """A narrow counter can wrap and so never end its loop, which only shows if the trips are taken one by one."""
    if not isinstance(each, Compute) or each.operation.op is not Op.ADD:
        return False
    return each.operation.result.kind in "iu" and each.operation.result.itemsize >= _NARROWEST_COUNTER


def _is_plain_load(each: Instruction) -> bool:
    """A volatile one may order the loads that follow it after another thread's stores."""
    return isinstance(each, Load) and not each.volatile


def _has_no_past(each: Instruction, analysis: Analysis, loop_only_reads: bool) -> bool:
    if isinstance(each, Load):
        return not each.volatile and (loop_only_reads or analysis.written.isdisjoint(analysis.targets[each]))
    return not isinstance(each, Move) and is_straight(each, analysis.program.constants)


def by_trip(values: LaneValues, trips: int, rank: int) -> Iterable[LaneValues]:
    """Each trip's part in its smallest shape, of values that may have an axis of trips before `rank` of lanes."""
    if values.ndim <= rank:
        return repeat(values, trips)
    while values.ndim > 1 and values.shape[1] == 1:
        values = values[:, 0]
    return values
