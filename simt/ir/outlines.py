"""What whoever runs a basic block needs to know of its place in the program."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from simt.ir.analysis import Analysis
from simt.ir.instructions import Branch, Exit, Jump, Register, Terminator
from simt.ir.loops import Loop, controlled_by
from simt.ir.questions import Criterion, criterion_of

Live = frozenset[Register]


@dataclass
class Outline:
    """The `live` sets leave out registers that no instruction writes."""

    end: Terminator
    live: Live
    live_waiting: Live  # In lanes that wait at its end.
    live_after: Live
    in_use: Live  # Those of them that lanes which part here use before they meet again.
    passing: Live  # The rest.
    loop: Loop | None  # The one that starts here.
    criterion: Criterion | None  # That loop's, if it only waits for an answer.
    onward: int | None  # Where it jumps, unless that is to the top of a loop which may never end, or may be waiting.
    is_join: bool  # More than one basic block leads here.
    only_exits: bool  # And no other lane could tell if those that are bound for it did so at once.


def _in_use(analysis: Analysis, branch: int) -> set[Register]:
    """While the sides of a branch are apart. If one may leave a loop, that is for the rest of the loop."""
    code = analysis.program.code
    around = [loop for loop in analysis.loops.values() if loop.first <= branch <= loop.last]
    first, last = max(((loop.first, loop.last) for loop in around), default=(branch, len(code) - 1))
    if (apart := controlled_by(code, branch, last)) is None:
        apart = [each for block in code[first : last + 1] for each in block]
    return {register for each in apart for register in (*each.args, *each.results)}


def outlines(analysis: Analysis) -> Iterator[Outline]:
    program, loops = analysis.program, analysis.loops
    written = {result for instruction in program.instructions() for result in instruction.results}
    live = [registers & written for registers in analysis.live]
    entries = Counter(target for block in program.code for target in block.end.targets)
    watched = {first for first, loop in loops.items() if loop.polls or not loop.counted}
    for number, block in enumerate(program.code):
        end = block.end
        yield Outline(
            end,
            live[number],
            live_waiting=live[end.targets[0]].union(written.intersection(end.args)) if end.targets else frozenset(),
            live_after=(after := Live().union(*(live[target] for target in end.targets))),
            in_use=(in_use := after & _in_use(analysis, number) if type(end) is Branch else after),
            passing=after - in_use,
            loop=loops.get(number),
            criterion=criterion_of(analysis, loops[number]) if number in loops else None,
            onward=end.targets[0] if type(end) is Jump and end.targets[0] not in watched else None,
            is_join=entries[number] > 1,
            only_exits=type(end) is Exit and not (block.body or end.error or end.unheard or analysis.meets),
        )
