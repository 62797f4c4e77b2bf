"""Rewrites that change how quickly a program runs, or where it can be interrupted, but not what it does."""

from collections import Counter
from collections.abc import Callable
from copy import copy
from dataclasses import replace
from itertools import pairwise, takewhile
from typing import Any

from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.instructions import (
    AddressOf,
    Atomic,
    Bind,
    Branch,
    Compute,
    Freeze,
    Instruction,
    Jump,
    Load,
    Locate,
    Move,
    Register,
    Resolve,
    Select,
    Store,
    Unset,
)
from simt.ir.program import BasicBlock, Program, numbered
from simt.ir.trips import count_trips

_PURE = (Compute, Move, Select, Unset, Freeze, Locate, AddressOf, Resolve)
_LONGEST_SELECTED_BRANCH = 12


def for_observers(program: Program) -> Program:
    """Keeps every branch and every assignment that the user wrote."""
    return count_trips(_rewritten(program, _without_dead_code(_unlinked(program), keep_names=True)))


def for_speed(program: Program, merges_loads: bool = True) -> Program:
    """With `merges_loads`, a short branch may take a value from the load that its test made."""
    program = replace(program, types=list(program.types))
    blocks = _fused(_without_dead_code(_unlinked(program), keep_names=False))
    _hoist_invariants(blocks, program)
    while _join_tests(blocks, program) or _select_short_branches(blocks, program, merges_loads):
        blocks = _fused(blocks)
    _skip_decided_tests(blocks, program)
    return count_trips(_rewritten(program, _fused(_without_empty_blocks(blocks))))


def preemptible(program: Program) -> Program:
    """Ends a block before each memory access, so that a schedule can switch lanes there."""
    blocks = []
    for block in _unlinked(program):
        body, end, block.body = block.body, block.end, []
        blocks.append(block)
        for instruction in body:
            if isinstance(instruction, Load | Store | Atomic) and blocks[-1].body:
                blocks.append(BasicBlock())
                blocks[-2].end = Jump(instruction.span, targets=[blocks[-1]])
            blocks[-1].body.append(instruction)
        blocks[-1].end = end
    return _rewritten(program, blocks)


def _rewritten(program: Program, blocks: list[BasicBlock]) -> Program:
    return replace(program, code=numbered(blocks))


def _unlinked(program: Program) -> list[BasicBlock]:
    """Copies of the blocks that point at each other directly, so that they can be added and removed."""
    blocks = [BasicBlock(list(block.body), copy(block.end)) for block in program.code]
    for block in blocks:
        block.end.targets = [blocks[target] for target in block.end.targets]
    return blocks


def _without_dead_code(blocks: list[BasicBlock], keep_names: bool) -> list[BasicBlock]:
    everything = [instruction for block in blocks for instruction in block]
    inputs = inputs_by_register(everything)
    used = reaching(inputs, (arg for each in everything if not isinstance(each, (*_PURE, Bind)) for arg in each.args))
    named = (arg for each in everything if isinstance(each, Bind) for arg in each.args)
    kept = used | reaching(inputs, named) if keep_names else used

    def trimmed(each: Instruction) -> Instruction | None:
        if isinstance(each, Move):
            pairs = [pair for pair in zip(each.results, each.args, strict=True) if pair[0] in kept]
            return Move(each.span, *zip(*pairs, strict=True)) if pairs else None
        if isinstance(each, Atomic):
            return replace(
                each, results=each.results if each.results[0] in kept else (), observes=each.results[0] in used
            )
        if isinstance(each, Bind):
            return each if keep_names else None
        return each if not isinstance(each, _PURE) or not kept.isdisjoint(each.results) else None

    for block in blocks:
        block.body = [each for each in map(trimmed, block.body) if each]
    return blocks


def _without_empty_blocks(blocks: list[BasicBlock]) -> list[BasicBlock]:
    """Sends lanes past a block that only jumps on. Jumps to the top of a loop stay, as the machine watches them."""
    tops = _loop_tops(blocks)
    for block in reversed(blocks):
        for place, target in enumerate(block.end.targets):
            if not target.body and isinstance(target.end, Jump) and tops.isdisjoint([target, *target.end.targets]):
                block.end.targets[place] = target.end.targets[0]
    return blocks


def _loop_tops(blocks: list[BasicBlock]) -> set[BasicBlock]:
    numbers = {block: number for number, block in enumerate(blocks)}
    return {target for block in blocks for target in block.end.targets if numbers[target] <= numbers[block]}


def _fused(blocks: list[BasicBlock]) -> list[BasicBlock]:
    """Drops blocks that nothing reaches, and joins a block to the only one that jumps to it."""
    entries = Counter(target for block in blocks for target in block.end.targets)
    result = blocks[:1]
    for block in blocks[1:]:
        previous = result[-1]
        if not entries[block]:
            entries.subtract(block.end.targets)
        elif entries[block] == 1 and isinstance(previous.end, Jump) and previous.end.targets == [block]:
            previous.body += block.body
            previous.end = block.end
        else:
            result.append(block)
    return result


def _hoist_invariants(blocks: list[BasicBlock], program: Program) -> None:
    """Works out once, at the start, what cheap arithmetic makes of arguments and of either threadIdx or blockIdx.

    Other arithmetic stays where it is, but is done only once in each basic block.
    """
    varies_with = dict.fromkeys([*program.constants, *program.parameters], "") | {
        register: "block" if name.startswith("blockIdx") else "" if "Dim" in name else "thread"
        for name, register in program.specials.items()
    }
    hoisted: dict[tuple[object, ...], Instruction] = {}
    same: dict[Register, Register] = {}

    def renamed(each: Instruction) -> Any:
        return (
            each if same.keys().isdisjoint(each.args) else replace(each, args=tuple(same.get(a, a) for a in each.args))
        )

    for block in blocks:
        body, block.body = block.body, []
        done: dict[tuple[object, ...], Instruction] = {}
        for each in map(renamed, body):
            is_cheap = isinstance(each, Compute) and each.operation.is_cheap
            kinds = {varies_with.get(arg, "anything") for arg in each.args} - {""}
            if is_cheap and "anything" not in kinds and len(kinds) < 2:
                first = hoisted.setdefault((each.operation, each.args), each)
                varies_with[first.results[0]] = kinds.pop() if kinds else ""
                if first is not each:
                    same[each.results[0]] = first.results[0]
            elif is_cheap and (first := done.setdefault((each.operation, each.args), each)) is not each:
                same[each.results[0]] = first.results[0]
            else:
                block.body.append(each)
                done = {} if isinstance(each, Move) else done
        block.end = renamed(block.end)
    blocks[0].body[:0] = hoisted.values()


def _select_short_branches(blocks: list[BasicBlock], program: Program, merges_loads: bool) -> bool:
    """Runs both sides of a short branch for all lanes, which costs less than parting and rejoining them."""
    entries = Counter(target for block in blocks for target in block.end.targets)
    everything, changed = [each for block in blocks for each in block], False
    inputs = inputs_by_register(everything)
    doubtful = {
        result for each in everything if not isinstance(each, Compute | Move | Select) for result in each.results
    }

    def is_defined(register: Register) -> bool:
        return doubtful.isdisjoint(reaching(inputs, [register]))

    for block in blocks:
        branch, sides = block.end, block.end.targets
        if not isinstance(branch, Branch) or any(
            entries[side] > 1 or len(side.body) > _LONGEST_SELECTED_BRANCH for side in sides
        ):
            continue
        sides = [_without_repeats(side, block) for side in sides] if merges_loads else sides
        if sides[0].end.targets != sides[1].end.targets or not all(_is_short(side, is_defined) for side in sides):
            continue
        copied = [{result for each in side.body if isinstance(each, Move) for result in each.results} for side in sides]
        if copied[0] != copied[1]:  # The other side would have no value to offer.
            continue
        chosen = [_hoist(side, block) for side in sides]
        selected = {}
        for result in dict.fromkeys([*chosen[0], *chosen[1]]):
            selected[result] = len(program.types)
            program.types.append(program.types[result])
            options = (side.get(result, result) for side in chosen)
            block.body.append(Select(branch.span, (selected[result],), (branch.args[0], *options)))
        if not selected:  # Nothing to choose, but branching on an undefined value is still a fault.
            continue
        block.body.append(Move(branch.span, tuple(selected), tuple(selected.values())))
        block.end = Jump(branch.span, targets=list(sides[0].end.targets))
        changed = True
    return changed


def _join_tests(blocks: list[BasicBlock], program: Program) -> bool:
    """Makes one branch of `a && b` or `a || b`, if `b` is cheap, so that lanes part only once."""
    entries, joined = Counter(target for block in blocks for target in block.end.targets), set()
    for first, second in pairwise(blocks):
        outer, inner = first.end, second.end
        if first in joined or entries[second] != 1 or not (isinstance(outer, Branch) and isinstance(inner, Branch)):
            continue
        is_or = outer.targets[1] is second
        is_chain = second in outer.targets and outer.targets[not is_or] is inner.targets[not is_or]
        is_cheap = all(type(each) is Compute and each.operation.is_cheap for each in second.body)
        if is_chain and is_cheap and len(second.body) <= _LONGEST_SELECTED_BRANCH:
            (a,), (b,), both = outer.args, inner.args, len(program.types)
            program.types.append(program.types[a])
            first.body += [*second.body, Select(outer.span, (both,), (a, a, b) if is_or else (a, b, a))]
            first.end = replace(inner, args=(both,), targets=list(inner.targets))
            joined.add(second)
    return bool(joined)


def _skip_decided_tests(blocks: list[BasicBlock], program: Program) -> None:
    """In `if a and b`, lanes for which `a` decides go straight to where the `if` would send them."""
    uses, tops = Counter(arg for block in blocks for each in block for arg in each.args), _loop_tops(blocks)
    for block in blocks:
        for place, side in enumerate(block.end.targets if isinstance(block.end, Branch) else ()):
            if len(side.body) != 1 or type(move := side.body[0]) is not Move or not isinstance(side.end, Jump):
                continue
            test = side.end.targets[0]
            if (
                test.body
                or not isinstance(test.end, Branch)
                or move.results != test.end.args
                or uses[move.results[0]] > 1
            ):
                continue
            holds = place == 0 if move.args == block.end.args else program.constants.get(move.args[0])
            if holds is not None and test not in tops:
                block.end.targets[place] = test.end.targets[not holds]


def _without_repeats(side: BasicBlock, before: BasicBlock) -> BasicBlock:
    """A copy that reuses what the basic block before it has just loaded or computed."""
    if not any(isinstance(each, Load) for each in side.body):
        return side
    recent = takewhile(lambda each: isinstance(each, Compute | Select | Load), reversed(before.body))
    done, body = {key: each for each in recent if (key := _meaning(each))}, []
    same: dict[Register, Register] = {}
    for original in side.body:
        each = replace(original, args=tuple(same.get(arg, arg) for arg in original.args))
        if earlier := done.get(_meaning(each)):
            same[each.results[0]] = earlier.results[0]
        else:
            body.append(each)
            done = done if isinstance(each, Compute) else {}
    return BasicBlock(body, side.end)


def _meaning(each: Instruction) -> tuple[object, ...]:
    """Equal for instructions that give the same value while no register or cell changes. Empty if that is not known."""
    if isinstance(each, Load) and not (each.volatile or each.asynchronous or each.global_only):
        return each.dtype, each.unit, each.alignment, each.wraps, each.computed, each.args
    return (each.operation, each.args) if type(each) is Compute else ()


def _is_short(side: BasicBlock, is_defined: Callable[[Register], bool]) -> bool:
    def is_cheap(each: Instruction) -> bool:
        if isinstance(each, Select):  # It would report an undefined condition in lanes that never came to it.
            return is_defined(each.args[0])
        return isinstance(each, Move) or (isinstance(each, Compute) and each.operation.is_cheap)

    return isinstance(side.end, Jump) and all(map(is_cheap, side.body))


def _hoist(side: BasicBlock, into: BasicBlock) -> dict[Register, Register]:
    """Moves the side's arithmetic up, and returns the copies that it would have made."""
    copies: dict[Register, Register] = {}
    for each in side.body:
        args = tuple(copies.get(arg, arg) for arg in each.args)
        if isinstance(each, Move):
            copies.update(zip(each.results, args, strict=True))
        else:
            into.body.append(replace(each, args=args))
    return copies
