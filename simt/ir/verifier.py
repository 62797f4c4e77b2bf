"""The invariants that the optimiser and the machine rely on. The tests hold every program that they run to them."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT32, UINT64
from simt.ir.dataflow import live_registers
from simt.ir.printer import instruction_text, listing
from simt.ir.program import Program

_TARGETS = {ir.Jump: 1, ir.Branch: 2, ir.Exit: 0, ir.Barrier: 1, ir.Collective: 1}

Types = tuple[np.dtype, ...]


class InvalidProgram(Exception):
    """A front end's or a rewrite's mistake, never the user's."""


def verify(program: Program) -> None:
    """Raises InvalidProgram with the first rule that is broken. Each rule takes the ones before it for granted."""
    for rule in (_blocks_are_closed, _loops_are_entered_by_jumps, _registers_have_one_source, _types_fit):
        for complaint in rule(program):
            raise InvalidProgram(f"{complaint}\n\n{listing(program)}")


def _blocks_are_closed(program: Program) -> Iterator[str]:
    for number, block in enumerate(program.code):
        if not isinstance(block.end, ir.Terminator) or any(isinstance(each, ir.Terminator) for each in block.body):
            yield f"L{number} must have one terminator, at its end."
        elif len(block.end.targets) != _TARGETS.get(type(block.end), 1):
            yield f"L{number} has the wrong number of targets."
        elif not all(target in range(1, len(program.code)) for target in block.end.targets):
            yield f"L{number} leads to the entry, or out of the program."


def _loops_are_entered_by_jumps(program: Program) -> Iterator[str]:
    """The machine watches for endless and waiting loops only at jumps."""
    edges = [(number, target) for number, block in enumerate(program.code) for target in block.end.targets]
    tops = {target for number, target in edges if target <= number}
    for number, target in edges:
        if target in tops and not isinstance(program.code[number].end, ir.Jump):
            yield f"L{number} enters or repeats the loop at L{target}, which only a jump may do."


def _registers_have_one_source(program: Program) -> Iterator[str]:
    """A register is given at the launch, or written by one instruction, or else by moves."""
    given = [*program.constants, *program.specials.values(), *program.parameters]
    given += [allocation.register for allocation in program.allocations]
    everything = list(program.instructions())
    computed = [result for each in everything if not isinstance(each, ir.Move) for result in each.results]
    moved = {result for each in everything if isinstance(each, ir.Move) for result in each.results}
    for register, count in Counter([*given, *computed]).items():
        if count > 1 or (register in moved and register in given):
            yield f"%{register} has more than one source."
    for register in live_registers(program.code)[0] - {*given, *computed, *moved}:
        yield f"%{register} is read, and nothing writes it."


def _types_fit(program: Program) -> Iterator[str]:
    for each in program.instructions():
        args, results = (tuple(program.types[register] for register in part) for part in (each.args, each.results))
        if (args, results) != _wanted_types(each, args, results):
            yield f"The types do not fit in: {instruction_text(each, program)}"
    for register, value in program.constants.items():
        if value.dtype != program.types[register]:
            yield f"The constant %{register} is not of its register's type."


def _wanted_types(each: ir.Instruction, args: Types, results: Types) -> tuple[Types, Types]:
    """What the instruction takes and gives. Where it leaves a type open, the one that it has."""
    match each:
        case ir.Compute(operation=operation):
            return operation.params, (operation.result,)
        case ir.Move():
            return results, results
        case ir.Select():
            return (BOOL, *results, *results), results[:1]
        case ir.Indexed():
            return _wanted_by_access(each, results)
        case ir.AddressOf():
            return (INT64, INT64), (UINT64,)
        case ir.Resolve():
            return (UINT64,), (INT64, INT64)
        case ir.Discard():
            return (INT64, INT64), ()
        case ir.ActiveMask():
            return (), (UINT32,)
        case ir.Manage():
            return (INT64, INT64), (INT64,)
        case ir.Clock():
            return (), (INT64,)
        case ir.InSpace():
            return (INT64,), (BOOL,)
        case ir.Demand():
            return (BOOL, INT64), ()
        case ir.CopyGroup():
            return (INT64,)[: len(args)], ()
        case ir.Arrive():
            return (INT64,) * 3, (INT64,)
        case ir.Await():
            return (INT64,) * 2, (BOOL,)[: len(results)]
        case ir.Branch():
            return (BOOL,), ()
        case ir.Barrier(vote=vote):
            voted = (INT32,) * bool(vote)
            return voted + (INT64,) * len(each.trips), voted
        case ir.Collective():
            return (INT64, *args[1:]), results
    return args, results


def _wanted_by_access(each: ir.Indexed, results: Types) -> tuple[Types, Types]:
    address, element = (INT64,) * (2 + 3 * each.axes), (each.dtype,)
    if isinstance(each, ir.Atomic):
        return address + element * (2 if each.update is ir.Update.CAS else 1), element[: len(results)]
    if isinstance(each, ir.Store):
        return address + element, ()
    return address, (INT64,) if isinstance(each, ir.Locate) else element
