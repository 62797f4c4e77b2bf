"""Finds the loops that retry an atomic and then give up. No case can, since an answer may allow any number of tries."""

from collections.abc import Mapping

from simt.ir import instructions as ir
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.loops import Loop, controlled_by
from simt.ir.program import Program, Space

# The number and the space of the buffer that each load, store or atomic was seen to use.
Buffers = Mapping[ir.Instruction, tuple[int, Space]]


def giving_up(program: Program, waiting: list[Loop], buffers: Buffers) -> list[Loop]:
    """Those of the `waiting` loops that count their laps, with no patient loop round them or straight after them."""
    counting = [loop for loop in waiting if _counts_laps(program, loop, buffers)]
    patient = [loop for loop in waiting if loop not in counting]
    return [loop for loop in counting if not any(_takes_over(program, other, loop) for other in patient)]


def _takes_over(program: Program, patient: Loop, loop: Loop) -> bool:
    if patient.first <= loop.last:
        return patient.first < loop.first and patient.last >= loop.last
    between = [each for block in program.code[loop.last + 1 : patient.first] for each in block]
    has_gone_on = any(isinstance(each, ir.Fence | ir.Store) for each in between)
    return not has_gone_on and any(each.swaps for each in patient.polls)


def _counts_laps(program: Program, loop: Loop, buffers: Buffers) -> bool:
    """Whether a number that each lap works out from its own last value has a say in when the loop ends."""
    inside = [instruction for block in program.code[loop.first : loop.last + 1] for instruction in block]
    inputs = inputs_by_register(each for each in inside if not isinstance(each, ir.Load | ir.Atomic))
    tallies = _follow_memory(inputs, inside, buffers)
    arrays = [register for register in _tested_to_leave(program, loop, inputs) if register < 0]
    deciding = reaching(inputs, [*loop.state, *arrays])
    return (
        loop.counted
        or not tallies.isdisjoint(deciding)
        or any(
            result in deciding and result in reaching(inputs, each.args) and program.types[result].kind != "b"
            for each in inside
            if isinstance(each, ir.Compute) and len(each.args) > 1
            for result in each.results
        )
    )


def _tested_to_leave(program: Program, loop: Loop, inputs: dict[ir.Register, list[ir.Register]]) -> set[ir.Register]:
    """All that goes into the branches that leave the loop, or that set a flag for one that does."""
    branches = [
        (program.code[number].end.args[0], controlled_by(program.code, number, loop.last))
        for number in range(loop.first, loop.last + 1)
        if isinstance(program.code[number].end, ir.Branch)
    ]
    tested: set[ir.Register] = set()
    for _ in branches:
        wanted = [
            condition
            for condition, guarded in branches
            if guarded is None or any(tested.intersection(each.results) for each in guarded)
        ]
        tested = reaching(inputs, wanted)
    return tested


def _follow_memory(
    inputs: dict[ir.Register, list[ir.Register]], inside: list[ir.Instruction], buffers: Buffers
) -> set[ir.Register]:
    """Adds each local or shared array to `inputs` as a negative register. Returns those that an atomic counts in."""
    tallies = set()
    for each in inside:
        if not isinstance(each, ir.Indexed) or each not in buffers:
            continue
        number, space = buffers[each]
        is_swap = isinstance(each, ir.Atomic) and each.update in (ir.Update.CAS, ir.Update.EXCH)
        if space is Space.GLOBAL or is_swap:
            continue
        array = -1 - number
        inputs[array] += each.operands
        for result in each.results:
            inputs[result].append(array)
        if isinstance(each, ir.Atomic):
            tallies.add(array)
    return tallies
