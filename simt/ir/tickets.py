"""Finds the counter of a kernel in which the last block to finish does the rest, if any block would do that alike."""

from collections import Counter
from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.loops import controlled_by
from simt.ir.program import BasicBlock, Space
from simt.ir.steering import deciding


class Ticket(NamedTuple):
    draw: ir.Atomic
    after: set[ir.Instruction]


@lru_cache(maxsize=256)
def ticket_of(analysis: Analysis) -> Ticket | None:
    """If one atomic, in no loop, is all that threads acquire by, and no block's number steers what comes after it.

    That takes for granted that a block then reads only what it has stored since, of its shared and local memory.
    """
    blocks, code = analysis.program.code, [*analysis.program.instructions()]
    draws = [each for each in code if isinstance(each, ir.Atomic) and each.observes]
    is_unusual = analysis.has_gates or analysis.has_copies or any(isinstance(each, ir.Manage) for each in code)
    if not draws or not draws[0].device_wide or is_unusual or analysis.guesses:
        return None
    draw, *others = draws
    pc, place = next(pc for pc, block in enumerate(blocks) if draw in block.body), code.index(draw)
    if any(loop.polls or loop.first <= pc <= loop.last for loop in analysis.loops.values()):
        return None
    if others and _may_acquire_after(analysis, others[0]):
        return None
    cleared = [*_last_constants(analysis, blocks[pc].body[: blocks[pc].body.index(draw)])]
    before, after = [each for each in code[:place] if each not in cleared], cleared + code[place + 1 :]
    roots = [*draw.args, *_who_goes_on(blocks, pc), *(arg for each in after for arg in deciding(each))]
    unlike = {*_by_block(analysis, before), *_by_order(analysis, before, after)}
    is_alike = reaching(_inputs(code, after), roots).isdisjoint(unlike)
    return Ticket(draw, {*after}) if is_alike else None


def _may_acquire_after(analysis: Analysis, atomic: ir.Instruction) -> bool:
    """If not, the atomic's result is only data, as a load's would be."""
    blocks = analysis.program.code
    pc = next(pc for pc, block in enumerate(blocks) if atomic in block.body)
    first = min((loop.first for loop in analysis.loops.values() if loop.first <= pc <= loop.last), default=None)
    code = [each for block in blocks[pc if first is None else first :] for each in block]
    later = code[code.index(atomic) :] if first is None else code
    return any(isinstance(each, ir.Fence) or (isinstance(each, ir.Load) and each.volatile) for each in later)


def _last_constants(analysis: Analysis, body: list[ir.Instruction]) -> Iterator[ir.Instruction]:
    """The stores of constants to shared memory that nothing follows there. They could as well come after the draw."""
    shared = {array.register for array in analysis.program.allocations if array.space is Space.SHARED}
    for each in reversed(body):
        if type(each) is ir.Store and each.args[0] in shared and analysis.fixed.issuperset(each.args):
            yield each
        elif each in analysis.targets and not analysis.targets[each] <= analysis.program.array_parameters.keys():
            return


def _who_goes_on(blocks: list[BasicBlock], pc: int) -> Iterator[ir.Register]:
    """The conditions that may send threads past this basic block, or to an exit before it."""
    for number, block in enumerate(blocks[:pc]):
        if isinstance(block.end, ir.Branch):
            guarded = controlled_by(blocks, number, pc)
            if guarded is None or any(isinstance(each, ir.Exit) for each in guarded):
                yield block.end.args[0]


def _inputs(code: list[ir.Instruction], after: list[ir.Instruction]) -> dict[Any, list[Any]]:
    """After the draw, any load may find any stored value, and collectives meet wherever they stand."""
    inputs: dict[Any, list[Any]] = inputs_by_register(code)
    for each in after:
        if isinstance(each, ir.Load | ir.Store | ir.Atomic | ir.Collective):
            channel = each.call if isinstance(each, ir.Collective) else "memory"
            inputs[channel] += each.args
            for result in each.results:
                inputs[result].append(channel)
    return inputs


def _by_block(analysis: Analysis, before: list[ir.Instruction]) -> Iterator[ir.Register]:
    """The registers by which a block may come to know its number. One that is set in two places tells its way."""
    program, writes = analysis.program, Counter(result for each in before for result in each.results)
    yield from (register for name, register in program.specials.items() if name.startswith("blockIdx"))
    for each in before:
        is_global_load = isinstance(each, ir.Load) and analysis.targets[each] <= program.array_parameters.keys()
        is_plain = is_global_load or isinstance(each, ir.Compute | ir.Move | ir.Select | ir.Locate)
        yield from (result for result in each.results if writes[result] > 1 or not is_plain)


def _by_order(analysis: Analysis, before: list[ir.Instruction], after: list[ir.Instruction]) -> list[ir.Register]:
    """What is loaded from global memory after the draw, unless the atomics before it leave the same in any order."""
    own = {each.register for each in analysis.program.allocations}
    on_global = {each for each, arrays in analysis.targets.items() if not arrays <= own}
    kinds = {(each.update, each.dtype) for each in before if isinstance(each, ir.Atomic) and each in on_global}
    if len(kinds) <= 1 and all(update in ir.COMMUTING and dtype.kind in "iu" for update, dtype in kinds):
        return []
    return [result for each in after if each in on_global for result in each.results]
