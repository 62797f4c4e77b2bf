"""Gives the versions of a variable one register, so that lanes which leave it alone copy nothing where paths join."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from simt.ir.dataflow import live_by_block, live_registers
from simt.ir.instructions import Atomic, Indexed, Instruction, Move, Register, Update
from simt.ir.loops import find_loops
from simt.ir.program import BasicBlock


def coalesce(blocks: list[BasicBlock]) -> None:
    everything = [each for block in blocks for each in block]
    writes = Counter(result for each in everything for result in each.results)
    moves = (pair for each in everything if type(each) is Move for pair in zip(each.results, each.args, strict=True))
    pairs = [(result, arg) for result, arg in moves if writes[result] > 1 and writes[arg] > 1]
    if not pairs or any(_is_traced(each, writes) for each in everything):
        return
    clashes = _clashes(blocks, {register for pair in pairs for register in pair})
    family = {register: frozenset([register]) for pair in pairs for register in pair}
    for deciding, others in _roles_in_loops(blocks):  # Or a mere total would seem to decide whether a loop ends.
        for register in family.keys() & (deciding | others):
            clashes[register] |= others if register in deciding else deciding
    for one, other in pairs:
        if all(clashes[member].isdisjoint(family[other]) for member in family[one]):
            family.update(dict.fromkeys(joined := family[one] | family[other], joined))
    names = {register: min(members) for register, members in family.items() if register != min(members)}
    for block in blocks:
        block.body = [
            each for each in (_renamed(each, names) for each in block.body) if each.results or type(each) is not Move
        ]
        block.end = _renamed(block.end, names)


def _roles_in_loops(blocks: list[BasicBlock]) -> Iterator[tuple[set[Register], set[Register]]]:
    """Of the registers that each open-ended loop writes, those that decide it and those that do not."""
    numbers = {block: number for number, block in enumerate(blocks)}
    code = [
        BasicBlock(each.body, replace(each.end, targets=[numbers[to] for to in each.end.targets])) for each in blocks
    ]
    for loop in find_loops(code, live_registers(code)).values():
        if not loop.counted:
            lap = code[loop.first : loop.last + 1]
            written = {result for block in lap for each in block for result in each.results}
            yield written & loop.deciding, written - loop.deciding


def _is_traced(each: Instruction, writes: Counter[Register]) -> bool:
    """What these mean for a race depends on where their operands come from, and a shared register would blur that."""
    verifies = isinstance(each, Atomic) and each.update is Update.CAS and each.operands[0] in writes
    return verifies or (isinstance(each, Indexed) and each.volatile)


def _clashes(blocks: list[BasicBlock], registers: set[Register]) -> dict[Register, set[Register]]:
    """For each of the registers, the others that are needed while it holds a different value."""
    clashes: dict[Register, set[Register]] = defaultdict(set)
    live_at = live_by_block(blocks)
    for block in blocks:
        live = registers.intersection(register for target in block.end.targets for register in live_at[target])
        for each in reversed([*block]):
            copied = dict(zip(each.results, each.args, strict=True)) if type(each) is Move else {}
            for result in registers.intersection(each.results):
                for other in live.union(each.results) - {result}:
                    if other != copied.get(result) or other in each.results:
                        clashes[result].add(other)
                        clashes[other].add(result)
            live = live.difference(each.results) | registers.intersection(each.args)
    return clashes


def _renamed(each: Any, names: dict[Register, Register]) -> Any:
    if names.keys().isdisjoint(each.args + each.results):
        return each
    results, args = (tuple(names.get(register, register) for register in side) for side in (each.results, each.args))
    if type(each) is Move:
        kept = [place for place, result in enumerate(results) if result != args[place]]
        results, args = tuple(results[place] for place in kept), tuple(args[place] for place in kept)
    return replace(each, results=results, args=args)
