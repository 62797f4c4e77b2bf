"""Rewrites that let lanes part less often. They work on basic blocks that point at each other directly."""

from collections import Counter, defaultdict
from dataclasses import replace
from functools import cache
from itertools import pairwise, takewhile

from simt.ir.arithmetic.dtypes import BOOL
from simt.ir.dataflow import depending_on, inputs_by_register, is_straight, live_by_block, renamed
from simt.ir.instructions import (
    Atomic,
    Branch,
    Compute,
    Instruction,
    Jump,
    Load,
    Move,
    Register,
    Select,
    Store,
)
from simt.ir.program import BasicBlock, Program
from simt.ir.values import FALSE, TRUE

_LONGEST_SELECTED_BRANCH = 12


def loop_tops(blocks: list[BasicBlock]) -> set[BasicBlock]:
    numbers = {block: number for number, block in enumerate(blocks)}
    return {target for block in blocks for target in block.end.targets if numbers[target] <= numbers[block]}


def select_short_branches(blocks: list[BasicBlock], program: Program, merges_loads: bool) -> bool:
    """Runs both sides of a short branch for all lanes, which costs less than parting and rejoining them."""
    entries = Counter(target for block in blocks for target in block.end.targets)
    forks = [block for block in blocks if _may_be_selected(block, entries)]
    if not forks:
        return False
    everything = [each for block in blocks for each in block]
    doubtful, changed = _maybe_undefined(everything), False
    writes, readers = Counter(result for each in everything for result in each.results), _readers(blocks)
    updated = {each.args[0] for each in everything if isinstance(each, Store | Atomic)}
    for block in forks:
        branch, sides = block.end, block.end.targets
        sides = [_without_repeats(side, block, updated) for side in sides] if merges_loads else sides
        if not all(_is_short(side, program) for side in sides):
            continue
        copied = [
            _passed_on(side, original, writes, readers) for side, original in zip(sides, branch.targets, strict=True)
        ]
        # One side may have no value to offer. With nothing to choose, branching on an undefined value is still a fault.
        if copied[0] != copied[1] or not copied[0]:
            continue
        chosen = [_hoist(side, block, program, doubtful, is_taken=side is sides[0]) for side in sides]
        offered, selected = {branch.args[0], *chosen[0].values(), *chosen[1].values()}, {}
        for result in sorted(copied[0]):
            if writes[result] > len(sides) or result in offered:  # If not, the selection can be its one source.
                selected[result] = program.new_register(program.types[result])
            options = (side[result] for side in chosen)
            block.body.append(Select(branch.span, (selected.get(result, result),), (branch.args[0], *options)))
        if selected:
            block.body.append(Move(branch.span, tuple(selected), tuple(selected.values())))
        block.end = Jump(branch.span, targets=list(sides[0].end.targets))
        changed = True
    return changed


def _may_be_selected(block: BasicBlock, entries: Counter[BasicBlock]) -> bool:
    if not isinstance(block.end, Branch) or (sides := block.end.targets)[0].end.targets != sides[1].end.targets:
        return False
    return all(entries[side] == 1 and len(side.body) <= _LONGEST_SELECTED_BRANCH for side in sides)


def join_tests(blocks: list[BasicBlock], program: Program) -> bool:
    """Makes one branch of `a && b` or `a || b`, with or without a `!`, if `b` is light. Lanes then part only once."""
    entries, joined = Counter(target for block in blocks for target in block.end.targets), set()
    for first, second in pairwise(blocks):
        outer, inner = first.end, second.end
        if first in joined or entries[second] != 1 or not (isinstance(outer, Branch) and isinstance(inner, Branch)):
            continue
        is_and = outer.targets[0] is second
        if second not in outer.targets or (shared := outer.targets[is_and]) not in inner.targets:
            continue
        if len(second.body) <= _LONGEST_SELECTED_BRANCH and all(_is_light(each, program) for each in second.body):
            (a,), (b,) = outer.args, inner.args
            # Where `a` decides, the answer is a constant. An undefined `a` is then blamed on its own line alone.
            decided = program.new_constant(TRUE if shared is inner.targets[0] else FALSE)
            both = program.new_register(BOOL)
            _hoist(second, first, program, {each.args[0] for each in second.body}, is_taken=is_and)
            first.body.append(Select(outer.span, (both,), (a, b, decided) if is_and else (a, decided, b)))
            first.end = replace(inner, args=(both,), targets=list(inner.targets))
            joined.add(second)
    return bool(joined)


def skip_decided_tests(blocks: list[BasicBlock], program: Program) -> None:
    """In `if a and b`, lanes for which `a` decides go straight to where the `if` would send them."""
    uses, tops = Counter(arg for block in blocks for each in block for arg in each.args), loop_tops(blocks)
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


def branch_on_originals(blocks: list[BasicBlock]) -> None:
    """Once the other lanes go straight past it, the last test of `a and b` needs no copy of `b`."""
    uses = Counter(arg for block in blocks for each in block for arg in each.args)
    for block in blocks:
        end, last = block.end, block.body[-1] if block.body else None
        if isinstance(end, Branch) and type(last) is Move and last.results == end.args and uses[end.args[0]] == 1:
            block.end = replace(end, args=block.body.pop().args)


def _readers(blocks: list[BasicBlock]) -> dict[Register, set[BasicBlock]]:
    readers = defaultdict(set)
    for block in blocks:
        for arg in (arg for each in block for arg in each.args):
            readers[arg].add(block)
    return readers


def _passed_on(
    side: BasicBlock, original: BasicBlock, writes: Counter[Register], readers: dict[Register, set[BasicBlock]]
) -> set[Register]:
    """The registers to which a side copies, but for those that are its own affair."""
    copied = {result for each in side.body if isinstance(each, Move) for result in each.results}
    return {each for each in copied if writes[each] > 1 or readers[each] - {original}}


def copy_before_parting(blocks: list[BasicBlock]) -> None:
    """A side that only copies, such as a missing `else`, does so before the branch if the other side cannot tell."""
    entries, tops = Counter(target for block in blocks for target in block.end.targets), loop_tops(blocks)
    live = cache(lambda: live_by_block(blocks))  # Most programs have no such side.
    for block in blocks:
        if block in tops or not isinstance(block.end, Branch):
            continue
        for side, other in (block.end.targets[::-1], block.end.targets):
            copied = {result for each in side.body for result in each.results}
            only_copies = entries[side] == 1 and all(type(each) is Move for each in side.body)
            goes_on = isinstance(side.end, Jump) and tops.isdisjoint([side, *side.end.targets])
            if (
                only_copies
                and goes_on
                and other not in side.end.targets
                and copied.isdisjoint([*live()[other], *block.end.args])
            ):
                block.body, side.body = block.body + side.body, []
                break


def _maybe_undefined(instructions: list[Instruction]) -> set[Register]:
    sources = (each for each in instructions if not isinstance(each, Compute | Move | Select))
    return depending_on(inputs_by_register(instructions), (result for each in sources for result in each.results))


def _without_repeats(side: BasicBlock, before: BasicBlock, updated: set[Register]) -> BasicBlock:
    """A copy that reuses what the basic block before it has just loaded or computed.

    Loads of the `updated` buffers stay, since each may race, and a report has to name its line.
    """
    loaded = {each.args[0] for each in side.body if isinstance(each, Load)}
    if not loaded or not loaded.isdisjoint(updated):
        return side
    recent = takewhile(lambda each: isinstance(each, Compute | Select | Load), reversed(before.body))
    done, body = {key: each for each in recent if (key := _meaning(each))}, []
    same: dict[Register, Register] = {}
    for original in side.body:
        each = renamed(original, same)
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


def _is_short(side: BasicBlock, program: Program) -> bool:
    return isinstance(side.end, Jump) and all(isinstance(each, Move) or _is_light(each, program) for each in side.body)


def _is_light(each: Instruction, program: Program) -> bool:
    """Whether it is harmless in lanes that do not need it, and takes far less time than parting from them."""
    if not isinstance(each, Compute):
        return isinstance(each, Select)
    return each.operation.is_light and is_straight(each, program.constants)


def _hoist(
    side: BasicBlock, into: BasicBlock, program: Program, doubtful: set[Register], is_taken: bool
) -> dict[Register, Register]:
    """Moves the side's arithmetic up, and returns the copies that it would have made."""
    copies: dict[Register, Register] = {}
    guarded: dict[Register, Register] = {}
    for each in side.body:
        args = tuple(copies.get(arg, arg) for arg in each.args)
        if isinstance(each, Move):
            copies.update(zip(each.results, args, strict=True))
            continue
        if isinstance(each, Select) and each.args[0] in doubtful:
            if args[0] not in guarded:  # An undefined condition is no fault in lanes that would not have come to it.
                never, guarded[args[0]] = program.new_constant(FALSE), program.new_register(BOOL)
                options = (args[0], never) if is_taken else (never, args[0])
                into.body.append(Select(into.end.span, (guarded[args[0]],), (into.end.args[0], *options)))
                doubtful.add(guarded[args[0]])
            args = (guarded[args[0]], *args[1:])
        into.body.append(replace(each, args=args))
    return copies
