"""Counts the trips of loops in which a barrier can be skipped, so that threads which meet there can compare them."""

from dataclasses import replace

from simt.ir.arithmetic.dtypes import INT64
from simt.ir.instructions import Barrier, Move, NextTrip
from simt.ir.program import BasicBlock, Program


def count_trips(program: Program) -> Program:
    """Each such barrier gets the count of each such loop round it as one more argument."""
    code = program.code
    lasts = {target: number for number, block in enumerate(code) for target in block.end.targets if target <= number}
    skippable = {first: barriers for first, last in lasts.items() if (barriers := _skippable(code, first, last))}
    if not skippable:
        return program
    code = [BasicBlock(list(block.body), replace(block.end)) for block in code]
    zero, types = len(program.types), [*program.types, INT64]
    for first, barriers in skippable.items():
        trip = len(types)
        types.append(INT64)
        for number, block in enumerate(code):
            if first in block.end.targets:
                span = block.end.span
                block.body.append(Move(span, (trip,), (zero,)) if number < first else NextTrip(span, (trip,), (trip,)))
        for number in barriers:
            code[number].end.args += (trip,)
    return replace(program, code=code, types=types, constants=program.constants | {zero: INT64.type(0)})


def _skippable(code: list[BasicBlock], first: int, last: int) -> list[int]:
    """The basic blocks that end in a barrier which some trips pass and others do not."""
    inside = range(first + 1, last + 1)
    barriers = [number for number in (first, *inside) if isinstance(code[number].end, Barrier)]
    outside = (*code[:first], *code[last + 1 :])
    if not barriers or any(target in inside for block in outside for target in block.end.targets):
        return []  # Returns from recursion enter in the middle, and are no trips.

    def repeats(start: int, avoiding: int | None) -> bool:
        seen, pending = {avoiding, start}, [start] * (start != avoiding)
        while pending:
            for target in code[pending.pop()].end.targets:
                if target == first:
                    return True
                if target in inside and target not in seen:
                    seen.add(target)
                    pending.append(target)
        return False

    return [number for number in barriers if repeats(number, None) and repeats(first, number)]
