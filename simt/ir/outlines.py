"""What whoever runs a basic block needs to know of its place in the program."""

from collections.abc import Iterator
from dataclasses import dataclass

from simt.ir.analysis import Analysis
from simt.ir.instructions import Exit, Jump, Register, Terminator
from simt.ir.loops import Loop
from simt.ir.questions import Criterion, criterion_of

Live = frozenset[Register]


@dataclass
class Outline:
    """The `live` sets leave out registers that no instruction writes."""

    end: Terminator
    live: Live
    live_waiting: Live  # In lanes that wait at its end.
    live_after: Live
    loop: Loop | None  # The one that starts here.
    criterion: Criterion | None  # That loop's, if it only waits for an answer.
    onward: int | None  # Where it jumps, unless that is to the top of a loop which may never end, or may be waiting.
    only_exits: bool  # And no other lane could tell if those that are bound for it did so at once.


def outlines(analysis: Analysis) -> Iterator[Outline]:
    program, loops = analysis.program, analysis.loops
    written = {result for instruction in program.instructions() for result in instruction.results}
    live = [registers & written for registers in analysis.live]
    watched = {first for first, loop in loops.items() if loop.polls or not loop.counted}
    for number, block in enumerate(program.code):
        end = block.end
        yield Outline(
            end,
            live[number],
            live_waiting=live[end.targets[0]].union(written.intersection(end.args)) if end.targets else frozenset(),
            live_after=Live().union(*(live[target] for target in end.targets)),
            loop=loops.get(number),
            criterion=criterion_of(analysis, loops[number]) if number in loops else None,
            onward=end.targets[0] if type(end) is Jump and end.targets[0] not in watched else None,
            only_exits=type(end) is Exit and not (block.body or end.error or end.unheard or analysis.meets),
        )
