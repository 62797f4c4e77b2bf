"""What a loop that only reads one cell makes of the answer. Answers with the same verdict give the same lap."""

from functools import lru_cache
from typing import NamedTuple

from simt.ir.analysis import Analysis
from simt.ir.arithmetic.lanewise import choose, identity
from simt.ir.dataflow import depending_on, inputs_by_register, is_straight, reaching
from simt.ir.instructions import (
    ActiveMask,
    Atomic,
    Branch,
    Clock,
    Compute,
    Indexed,
    Instruction,
    Jump,
    Manage,
    Register,
    Select,
)
from simt.ir.loops import Loop
from simt.ir.values import LaneFunction, LaneValues

Step = tuple[Register, LaneFunction, tuple[Register, ...]]


class Criterion(NamedTuple):
    answer: Register
    given: tuple[Register, ...]  # What else it takes. The loop changes none of them.
    steps: tuple[Step, ...]  # The last gives the condition of the one branch that depends on the answer.

    def verdict(self, answer: LaneValues, *given: LaneValues) -> LaneValues:
        values = dict(zip(self.given, given, strict=True))
        values[self.answer] = answer
        for result, function, args in self.steps:
            answer = values[result] = function(*map(values.__getitem__, args))
        return answer


def criterion_of(analysis: Analysis, loop: Loop) -> Criterion | None:
    if loop.question is None or not analysis.only_reads(loop.question):
        return None
    (answer,) = loop.question.results
    code = [each for block in analysis.program.code[loop.first : loop.last + 1] for each in block]
    swayed = depending_on(inputs_by_register(code), [answer])
    conditions = [each.args[0] for each in code if type(each) is Branch and each.args[0] in swayed]
    pure = [each for each in code if is_straight(each, analysis.program.constants) and len(each.results) == 1]
    needed = reaching(inputs := inputs_by_register(pure), conditions)
    given, written = needed - inputs.keys() - {answer}, [result for each in code for result in each.results]
    if len(conditions) != 1 or any(written.count(each) != (each not in given) for each in needed):
        return None
    steps = tuple((each.results[0], _function(each), each.args) for each in pure if each.results[0] in needed)
    return Criterion(answer, tuple(sorted(given)), steps)


@lru_cache(maxsize=256)
def plain_waits(analysis: Analysis) -> dict[Indexed, tuple[Loop, Criterion]]:
    """By their questions, if all that a thread can learn of the order of events is that a wait is over."""
    senses_order = any(isinstance(each, ActiveMask | Clock | Manage) for each in analysis.program.instructions())
    if not analysis.waits or senses_order or analysis.guesses or analysis.has_gates or analysis.has_block_atomics:
        return {}
    waits = {}
    for loop in (each for each in analysis.loops.values() if each.polls):
        criterion = criterion_of(analysis, loop)
        if not (loop.question and criterion and _is_only_a_wait(analysis, loop)):
            return {}
        waits[loop.question] = loop, criterion
    learning = {each for each in analysis.targets if isinstance(each, Atomic) and each.observes}
    may_go_anywhere = any(
        None in found and analysis.acts_as[each] is Atomic for each, found in analysis.targets.items()
    )
    return waits if learning <= waits.keys() and not may_go_anywhere else {}


def _is_only_a_wait(analysis: Analysis, loop: Loop) -> bool:
    """Lanes jump into it, leave it only on the answer, and take nothing along."""
    code = analysis.program.code
    before, lap = code[: loop.first], code[loop.first : loop.last + 1]
    branches = [block.end for block in lap if type(block.end) is Branch]
    written = {result for block in lap for each in block for result in each.results}
    onward = {target for block in lap for target in block.end.targets if not loop.first <= target <= loop.last}
    return (
        len(branches) == 1
        and all(type(block.end) is Jump for block in before if loop.first in block.end.targets)
        and all(written.isdisjoint(analysis.live[target]) for target in onward)
    )


def _function(each: Instruction) -> LaneFunction:
    return each.operation.function if isinstance(each, Compute) else choose if isinstance(each, Select) else identity
