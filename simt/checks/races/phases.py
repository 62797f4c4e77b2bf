"""Finds, before any launch, the loads of shared memory that no write can meet between two barriers, as in a tile's use.

All of a block's threads pass the same barrier, so until the next they run only what can be reached from there.
"""

from functools import lru_cache

from simt.ir.analysis import Analysis
from simt.ir.instructions import Barrier, Indexed, Load
from simt.ir.program import BasicBlock, Space


@lru_cache(maxsize=256)
def undisturbed_loads(analysis: Analysis) -> frozenset[Indexed]:
    code, targets = analysis.program.code, analysis.targets
    # All dynamic shared arrays are the same bytes.
    shared: dict[int | None, object] = {
        each.register: None if each.size is None else each
        for each in analysis.program.allocations
        if each.space is Space.SHARED
    }
    loads: set[Indexed] = {
        each for each in targets if type(each) is Load and not each.volatile and targets[each] <= shared.keys()
    }
    if not loads or analysis.has_gates or analysis.has_copies:
        return frozenset()
    for start in {0, *(block.end.targets[0] for block in code if isinstance(block.end, Barrier))}:
        accesses = [
            each
            for pc in _phase(code, start)
            for each in code[pc].body
            if isinstance(each, Indexed) and each in targets
        ]
        changing = {
            shared[array] for each in accesses if not isinstance(each, Load) for array in targets[each] & shared.keys()
        }
        loads -= {
            each for each in accesses if each in loads and any(shared[array] in changing for array in targets[each])
        }
    return frozenset(loads)


def _phase(code: list[BasicBlock], start: int) -> set[int]:
    found, pending = {start}, [start]
    while pending:
        if not isinstance(end := code[pending.pop()].end, Barrier):
            pending += (new := set(end.targets) - found)
            found |= new
    return found
