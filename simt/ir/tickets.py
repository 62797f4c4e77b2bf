"""Finds the counter of a kernel in which the last block to finish does the rest, if any block would do that alike."""

from collections import Counter
from functools import lru_cache
from typing import Any, NamedTuple

from simt.ir.analysis import Analysis
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.instructions import Atomic, Instruction, Manage
from simt.ir.steering import deciding


class Ticket(NamedTuple):
    draw: Atomic
    after: set[Instruction]


@lru_cache(maxsize=256)
def ticket_of(analysis: Analysis) -> Ticket | None:
    """If one atomic, in no loop, is all that threads learn from, and no block's number steers what comes after it."""
    program, code = analysis.program, [*analysis.program.instructions()]
    draws = [each for each in code if isinstance(each, Atomic) and each.observes]
    is_unusual = analysis.has_gates or analysis.has_copies or any(isinstance(each, Manage) for each in code)
    if len(draws) != 1 or not draws[0].device_wide or is_unusual or any(loop.polls for loop in analysis.loops.values()):
        return None
    (draw,), looping = draws, (program.code[loop.first : loop.last + 1] for loop in analysis.loops.values())
    if any(draw in block.body for blocks in looping for block in blocks):
        return None
    before, after = code[: (place := code.index(draw))], code[place + 1 :]
    steering = reaching(
        _inputs(analysis, before, after), [*draw.args, *(arg for each in after for arg in deciding(each))]
    )
    # A value that is set in two places may tell which way its block went.
    writes = Counter(result for each in before for result in each.results)
    by_block = {register for name, register in program.specials.items() if name.startswith("blockIdx")}
    return None if any(each in by_block or writes[each] > 1 for each in steering) else Ticket(draw, {*after})


def _inputs(analysis: Analysis, before: list[Instruction], after: list[Instruction]) -> dict[Any, list[Any]]:
    """A block's own array holds what is stored there after the draw, or if nothing is, what was before."""
    inputs: dict[Any, list[Any]] = inputs_by_register([*before, *after])
    late = {*after}
    for array in (each.register for each in analysis.program.allocations):
        accesses = [each for each, arrays in analysis.targets.items() if array in arrays]
        stores = [each for each in accesses if each.writes]
        sent = [arg for each in late.intersection(stores) or stores for arg in each.args]
        for result in (result for each in accesses for result in each.results):
            inputs[result] += sent
    return inputs
