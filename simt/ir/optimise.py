"""Rewrites that change how quickly a program runs, or where it can be interrupted, but not what it does."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import pairwise

from simt.ir import branches, widths
from simt.ir.coalescing import coalesce
from simt.ir.dataflow import inputs_by_register, is_straight, reaching, renamed
from simt.ir.instructions import (
    AddressOf,
    Atomic,
    Bind,
    Compute,
    Fence,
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
from simt.ir.opcodes import Op, operation
from simt.ir.program import BasicBlock, Program, numbered
from simt.ir.trips import count_trips

_PURE = (Compute, Move, Select, Unset, Freeze, Locate, AddressOf, Resolve)


def for_observers(program: Program) -> Program:
    """Keeps every branch and every assignment that the user wrote."""
    return count_trips(_rewritten(program, _without_dead_code(_unlinked(program), keep_names=True)))


def for_speed(program: Program, merges_loads: bool = True) -> Program:
    """With `merges_loads`, a short branch may take a value from the load that its test made."""
    program = replace(program, types=list(program.types), constants=dict(program.constants))
    widths.skip_round_trips(blocks := _unlinked(program))
    widths.stay_narrow(blocks, program)
    blocks = _fused(_without_dead_code(blocks, keep_names=False))
    for block in blocks:
        block.body = [_by_bits(each, program) for each in block.body]
    _hoist_invariants(blocks, program)
    while branches.select_short_branches(blocks, program, merges_loads):
        blocks = _fused(blocks)
    branches.skip_decided_tests(blocks, program)
    widths.widen_once(blocks)
    coalesce(blocks)
    branches.skip_decided_tests(_without_empty_blocks(blocks), program)  # Nested tests now share one flag.
    blocks = _fused(_without_empty_blocks(blocks))
    branches.branch_on_originals(blocks)
    while branches.join_tests(blocks, program):
        blocks = _fused(blocks)
    branches.copy_before_parting(blocks)
    blocks = _fused(_without_empty_blocks(blocks))
    if any(isinstance(each, Fence) for block in blocks for each in block.body):
        blocks = _divided(blocks, _between_releases)
    return count_trips(_rewritten(program, blocks))


def preemptible(program: Program) -> Program:
    """Ends a block before each memory access, so that a schedule can switch lanes there."""

    def accesses(body: list[Instruction]) -> list[int]:
        return [place for place, each in enumerate(body) if place and isinstance(each, Load | Store | Atomic)]

    return _rewritten(program, _divided(_unlinked(program), accesses))


def _between_releases(body: list[Instruction]) -> list[int]:
    """After each signal that another follows, past a fence or on the same array, where it releases itself.

    A hostile order can hold lanes back only between blocks.
    """
    signals = [
        place for place, each in enumerate(body) if isinstance(each, Atomic) or (type(each) is Store and each.volatile)
    ]
    return [
        one + 1
        for one, other in pairwise(signals)
        if any(isinstance(each, Fence) for each in body[one:other])
        or any(body[each].args[0] == body[other].args[0] for each in signals if each < other)
    ]


def _divided(blocks: list[BasicBlock], cuts_in: Callable[[list[Instruction]], list[int]]) -> list[BasicBlock]:
    pieces = []
    for block in blocks:
        body, end = block.body, block.end
        edges = [0, *cuts_in(body), len(body)]
        block.body = body[: edges[1]]
        pieces.append(block)
        for start, stop in pairwise(edges[1:]):
            pieces.append(BasicBlock(body[start:stop]))
            pieces[-2].end = Jump(body[start].span, targets=[pieces[-1]])
        pieces[-1].end = end
    return pieces


def _rewritten(program: Program, blocks: list[BasicBlock]) -> Program:
    return replace(program, code=numbered(blocks))


def _unlinked(program: Program) -> list[BasicBlock]:
    """Copies of the blocks that point at each other directly, so that they can be added and removed."""
    blocks = [BasicBlock(list(block.body), replace(block.end)) for block in program.code]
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
    tops = branches.loop_tops(blocks)
    for block in reversed(blocks):
        for place, target in enumerate(block.end.targets):
            if not target.body and isinstance(target.end, Jump) and tops.isdisjoint([target, *target.end.targets]):
                block.end.targets[place] = target.end.targets[0]
    return blocks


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


def _by_bits(each: Instruction, program: Program) -> Instruction:
    """A division by a power of two that rounds down is a shift, and its remainder a mask."""
    if type(each) is not Compute or not each.operation.divides_integers:
        return each
    op, dtype, divisor = each.operation.op, each.operation.result, int(program.constants.get(each.args[1], 0))
    if divisor <= 0 or divisor.bit_count() != 1 or (dtype.kind == "i" and op in (Op.DIVIDE, Op.REMAINDER)):
        return each
    op, operand = (
        (Op.AND, divisor - 1) if op in (Op.MODULO, Op.REMAINDER) else (Op.SHIFT_RIGHT, divisor.bit_length() - 1)
    )
    return replace(each, operation=operation(op, dtype), args=(each.args[0], program.new_constant(dtype.type(operand))))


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
    for block in blocks:
        body, block.body = block.body, []
        done: dict[tuple[object, ...], Instruction] = {}
        for each in (renamed(original, same) for original in body):
            if not (isinstance(each, Compute) and is_straight(each, program.constants)):
                block.body.append(each)
                done = {} if isinstance(each, Move) else done
                continue
            kinds = {varies_with.get(arg, "anything") for arg in each.args} - {""}
            if each.operation.is_cheap and "anything" not in kinds and len(kinds) < 2:
                first = hoisted.setdefault((each.operation, each.args), each)
                varies_with[first.results[0]] = kinds.pop() if kinds else ""
                if first is not each:
                    same[each.results[0]] = first.results[0]
            elif (first := done.setdefault((each.operation, each.args), each)) is not each:
                same[each.results[0]] = first.results[0]
            else:
                block.body.append(each)
        block.end = renamed(block.end, same)
    blocks[0].body[:0] = hoisted.values()
