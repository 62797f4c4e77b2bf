"""A program's loops, and what decides whether each one ever ends."""

from dataclasses import dataclass

from simt.ir.dataflow import inputs_by_register, reaching
from simt.ir.instructions import (
    ActiveMask,
    AddressOf,
    Arrive,
    Atomic,
    Await,
    Barrier,
    Bind,
    Branch,
    Clock,
    Collective,
    Compute,
    Exit,
    Fence,
    Freeze,
    Indexed,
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
    Update,
)
from simt.ir.program import BasicBlock

MEETINGS = (Barrier, Collective, ActiveMask, Arrive, Await)
_WITHOUT_EFFECT = (Freeze, Compute, Move, Select, Unset, Bind, Locate, AddressOf, Resolve, Branch, Jump)


@dataclass(frozen=True)
class Loop:
    """The blocks `first` to `last`. `state` holds the registers that decide whether it ever ends."""

    first: int
    last: int
    counted: bool
    state: tuple[Register, ...]
    deciding: frozenset[Register]  # The state, and all that a lap works out on the way to its branches.
    reads_memory: bool  # Memory decides too.
    polls: tuple[Indexed, ...]  # The atomics and volatile loads that decide it. It may be waiting for other threads.
    self_contained: bool  # Each lane's own registers decide, and nothing else.
    question: Indexed | None  # The one thing that it does, if a lap changes nothing and only that decides.
    waits: bool  # It only waits for what another thread's atomic will bring, and that is no lock.
    takes_turns: bool  # Its question takes a lock.
    retries: bool  # Each lap tries anew: a compare-and-swap of a fresh value or, with no fence about, the next cell.


def find_loops(blocks: list[BasicBlock], live: list[frozenset[Register]]) -> dict[int, Loop]:
    """By their first blocks."""
    lasts = {target: number for number, block in enumerate(blocks) for target in block.end.targets if target <= number}
    has_fences = any(isinstance(each, Fence) for block in blocks for each in block.body)
    return {first: _describe(blocks, first, last, live[first], has_fences) for first, last in lasts.items()}


def _describe(blocks: list[BasicBlock], first: int, last: int, live: frozenset[Register], has_fences: bool) -> Loop:
    inside = [instruction for block in blocks[first : last + 1] for instruction in block]
    inputs = inputs_by_register(inside)
    stored = [arg for each in inside if isinstance(each, Store | Atomic) for arg in each.args]
    branches = {
        blocks[number].end.args[0]: controlled_by(blocks, number, last)
        for number in range(first, last + 1)
        if isinstance(blocks[number].end, Branch)
    }
    # A branch decides if it guards a way out, a meeting with other lanes, or a change to anything that decides.
    deciding: set[Register] = set()
    reads: list[Instruction] = []
    wanted = [each.args[0] for each in inside if isinstance(each, Collective)]
    while True:
        wanted += [
            condition
            for condition, guarded in branches.items()
            if guarded is None or any(_matters(each, deciding, bool(reads)) for each in guarded)
        ]
        found = reaching(inputs, wanted + stored * bool(reads))
        if found == deciding:
            break
        deciding = found
        reads = [each for each in inside if isinstance(each, Load | Atomic) and deciding.intersection(each.results)]
    times_out = any(isinstance(each, Clock | Await) and deciding.intersection(each.results) for each in inside)
    counted = times_out or getattr(blocks[last].end, "counted", False)
    state = tuple(sorted(deciding & live & inputs.keys()))
    polls = tuple(each for each in reads if isinstance(each, Atomic) or (isinstance(each, Load) and each.volatile))
    swaps = tuple(each for each in polls if isinstance(each, Atomic) and each.update is Update.CAS)
    moves_on = bool(state and polls) and (
        swaps == polls or not (has_fences or any(each.swaps for each in polls if each not in swaps))
    )
    effects = [each for each in _on_a_lap(blocks, first, last) if not isinstance(each, _WITHOUT_EFFECT)]
    idles = bool(polls) and not counted and not state
    question = polls[0] if idles and effects == [polls[0]] else None
    return Loop(
        first,
        last,
        counted=counted,
        state=state,
        deciding=frozenset(deciding),
        reads_memory=bool(reads),
        polls=polls,
        question=question,
        takes_turns=question is not None and question.swaps,
        waits=idles and not all(each.swaps for each in polls),
        retries=not counted and (moves_on or any(each.operands[0] in inputs for each in swaps)),
        self_contained=not reads and not any(isinstance(each, MEETINGS) for each in inside),
    )


def _on_a_lap(blocks: list[BasicBlock], first: int, last: int) -> list[Instruction]:
    """Leaves out what lies only on the ways out."""
    leading_back = {first}
    for number in range(last, first, -1):
        if any(target in leading_back or target <= number for target in blocks[number].end.targets):
            leading_back.add(number)
    return [each for number in sorted(leading_back) for each in blocks[number]]


def _matters(instruction: Instruction, deciding: set[Register], memory_decides: bool) -> bool:
    return (
        isinstance(instruction, (Exit, *MEETINGS))
        or (memory_decides and isinstance(instruction, Store | Atomic))
        or not deciding.isdisjoint(instruction.results)
    )


def controlled_by(blocks: list[BasicBlock], branch: int, last: int) -> list[Instruction] | None:
    """What lies between a branch and the block where its sides meet. None if one side leaves the loop."""
    controlled: set[int] = set()
    ahead = set(blocks[branch].end.targets)
    while len(ahead) > 1:
        if max(ahead) > last:
            return None
        number = min(ahead)
        # The end of an inner loop leads back to all of it, and so to all of its ways out.
        stretch = range(min([number, *blocks[number].end.targets]), number + 1)
        controlled.update(stretch)
        ahead |= {target for each in stretch for target in blocks[each].end.targets}
        ahead = {target for target in ahead if target > number}
    return None if max(ahead, default=0) > last else [each for number in controlled for each in blocks[number]]
