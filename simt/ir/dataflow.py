"""Which registers are live where, and what each is computed from."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any, TypeVar

from simt.ir.instructions import (
    Barrier,
    Bind,
    Compute,
    Instruction,
    Load,
    Locate,
    Move,
    Register,
    Returned,
    Select,
    Terminator,
)
from simt.ir.program import BasicBlock

Each = TypeVar("Each", bound=Instruction)


def is_straight(instruction: Instruction, constants: Mapping[Register, Any]) -> bool:
    """Whether it only computes. A division that may be by zero has to say so."""
    if isinstance(instruction, Compute):
        return not instruction.operation.divides_integers or bool(constants.get(instruction.args[1]))
    return type(instruction) in (Move, Select)


def renamed(each: Each, same: Mapping[Register, Register]) -> Each:
    """The instruction, reading other registers in place of these."""
    return each if same.keys().isdisjoint(each.args) else replace(each, args=tuple(map(same.get, each.args, each.args)))


def live_registers(blocks: list[BasicBlock]) -> list[frozenset[Register]]:
    """For each block, the registers that may be read, from its start on, before they are written."""
    return _live(blocks, [block.end.targets for block in blocks])


def live_by_block(blocks: list[BasicBlock]) -> dict[BasicBlock, frozenset[Register]]:
    """The same, of blocks that point at each other directly."""
    numbers = {block: number for number, block in enumerate(blocks)}
    targets = [[numbers[target] for target in block.end.targets] for block in blocks]
    return dict(zip(blocks, _live(blocks, targets), strict=True))


def _live(blocks: list[BasicBlock], targets: list[list[int]]) -> list[frozenset[Register]]:
    reads: list[set[Register]] = []
    writes: list[set[Register]] = []
    for block in blocks:
        read: set[Register] = set()
        written: set[Register] = set()
        for instruction in (block.end, *reversed(block.body)):
            read.difference_update(instruction.results)
            read.update(instruction.args)
            written.update(instruction.results)
        reads.append(read)
        writes.append(written)
    changed = True
    while changed:
        changed = False
        for number in reversed(range(len(blocks))):
            before = len(reads[number])
            for target in targets[number]:
                reads[number] |= reads[target] - writes[number]
            changed |= len(reads[number]) != before
    return [frozenset(read) for read in reads]


def live_after_calls(
    blocks: list[BasicBlock], calls: list[tuple[BasicBlock, BasicBlock]]
) -> dict[BasicBlock, frozenset[Register]]:
    """The live registers of code that is still being built, in which a function calls itself by jumps.

    A call is a block on the way to the function's entry, and the block that it comes back to. As the caller sees it,
    the one leads straight to the other, and nothing else does. The way to the entry counts too: an argument that is
    passed on unchanged is read only there.
    """
    numbers = {block: number for number, block in enumerate(blocks)}
    resumes, seen = {resume for _, resume in calls}, []
    for block in blocks:
        targets = [each for each in (block.end.targets if block.end else []) if each not in resumes]
        targets += [resume for before, resume in calls if before is block]
        end = block.end or Terminator(calls[0][0].end.span)
        seen.append(BasicBlock(block.body, replace(end, targets=[numbers[each] for each in targets])))
    return dict(zip(blocks, live_registers(seen), strict=True))


def inputs_by_register(instructions: Iterable[Instruction]) -> dict[Register, list[Register]]:
    """What each register is computed from."""
    inputs: dict[Register, list[Register]] = defaultdict(list)
    for instruction in instructions:
        if isinstance(instruction, Move):
            for result, arg in zip(instruction.results, instruction.args, strict=True):
                inputs[result].append(arg)
        else:
            for result in instruction.results:
                inputs[result] += instruction.args[:1] if isinstance(instruction, Barrier) else instruction.args
    return inputs


def reaching(inputs: dict[Register, list[Register]], wanted: Iterable[Register]) -> set[Register]:
    """The wanted registers and all that they depend on."""
    found = set(wanted)
    pending = list(found)
    while pending:
        for register in inputs.get(pending.pop(), ()):
            if register not in found:
                found.add(register)
                pending.append(register)
    return found


def needed_registers(instructions: list[Instruction]) -> set[Register]:
    """Those that a compiler keeps, which drops loads too if nothing uses them."""
    droppable = (Bind, Compute, Load, Locate, Move, Returned, Select)
    wanted = (arg for each in instructions if not isinstance(each, droppable) for arg in each.args)
    return reaching(inputs_by_register(instructions), wanted)


def depending_on(inputs: Mapping[Register, list[Register]], sources: Iterable[Register]) -> set[Register]:
    """These registers, and all that are made from them."""
    outputs: dict[Register, list[Register]] = {}
    for result, args in inputs.items():
        for arg in args:
            outputs.setdefault(arg, []).append(result)
    return reaching(outputs, sources)
