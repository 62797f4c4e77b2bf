"""Finds, before any launch, the accesses to shared memory that meet only their own kind between two barriers.

Such are the loads from a tile, and the atomics on a histogram. All of a block's threads pass the same barrier, so until
the next they run only what can be reached from there.
"""

from collections import defaultdict
from functools import lru_cache

from simt.ir.analysis import Analysis
from simt.ir.instructions import Barrier, Instruction, Load, Store
from simt.ir.program import BasicBlock, Space


@lru_cache(maxsize=256)
def undisturbed(analysis: Analysis) -> frozenset[Instruction]:
    """Leaves out those that may be part of a hand-off."""
    if analysis.has_gates or analysis.has_copies:
        return frozenset()
    # All dynamic shared arrays are the same bytes.
    shared: dict[int | None, object] = {
        each.register: None if each.size is None else each
        for each in analysis.program.allocations
        if each.space is Space.SHARED
    }
    arrays: dict[Instruction, list[object]] = {
        each: [shared[array] for array in found & shared.keys()] for each, found in analysis.targets.items()
    }
    clean: set[Instruction] = {
        each
        for each, found in analysis.targets.items()
        if found <= shared.keys() and (not analysis.has_fences or (type(each) is Load and not each.volatile))
    }
    code = analysis.program.code
    for start in {0, *(block.end.targets[0] for block in code if isinstance(block.end, Barrier))} if clean else ():
        accesses = [each for pc in _phase(code, start) for each in code[pc].body if each in arrays]
        kinds = defaultdict(set)
        for each in accesses:
            for array in arrays[each]:
                kinds[array].add(analysis.acts_as[each])
        disturbed = {array for array, its_own in kinds.items() if Store in its_own or len(its_own) > 1}
        clean -= {each for each in accesses if not disturbed.isdisjoint(arrays[each])}
    return frozenset(clean)


def _phase(code: list[BasicBlock], start: int) -> set[int]:
    found, pending = {start}, [start]
    while pending:
        if not isinstance(end := code[pending.pop()].end, Barrier):
            pending += (new := set(end.targets) - found)
            found |= new
    return found
