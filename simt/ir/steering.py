"""Which of a launch's inputs can sway what its threads do: where they go, what they touch and whom they meet.

All the others are only cargo, which is computed with and stored.
"""

from collections.abc import Hashable, Mapping, Sequence
from typing import Any, NamedTuple

from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.dataflow import inputs_by_register, reaching


class Steering(NamedTuple):
    parameters: list[int]  # By their places.
    buffers: list[int]


def steering(analysis: Analysis, numbers: Mapping[ir.Register, int]) -> Steering | None:
    """`numbers` has the buffer of each array. None if the kernel may use memory that is none of them."""
    code = [*analysis.program.instructions()]
    if analysis.uses[None] or any(isinstance(each, ir.Manage) for each in code):
        return None
    inputs: dict[Any, list[Any]] = inputs_by_register(code)
    for each in code:
        for channel, sent in _channels(each, analysis, numbers):
            inputs[channel] += sent
            for result in each.results:
                inputs[result].append(channel)
    found: set[Any] = reaching(inputs, (register for each in code for register in deciding(each)))
    return Steering(
        [place for place, register in enumerate(analysis.program.parameters) if register in found],
        sorted({number for number in numbers.values() if _Memory(number) in found}),
    )


class _Memory(NamedTuple):
    buffer: int


def _channels(
    each: ir.Instruction, analysis: Analysis, numbers: Mapping[ir.Register, int]
) -> list[tuple[Hashable, Sequence[ir.Register]]]:
    """The ways by which values pass between this and other instructions, and what it sends there."""
    if isinstance(each, ir.Collective):  # Calls of one kind meet, wherever they stand.
        return [(each.call, each.args)]
    if isinstance(each, ir.Load | ir.Store | ir.Atomic):
        reached = analysis.targets[each]
        return [(_Memory(number), each.operands) for array, number in numbers.items() if array in reached]
    return []


def deciding(each: ir.Instruction) -> Sequence[ir.Register]:
    """Its registers that steer, whatever becomes of its results."""
    if isinstance(each, ir.Compute | ir.Move | ir.Select | ir.Freeze):
        return ()
    if isinstance(each, ir.Atomic):  # What it finds tells the race check whether a lock was taken.
        return each.address_args + each.results
    if isinstance(each, ir.Indexed):
        return each.address_args
    # A collective's second argument is the value that it exchanges, between the mask and the source lane.
    return each.args[::2] if isinstance(each, ir.Collective) else each.args
