"""Which of a launch's inputs can sway what its threads do in another order: where they go, what they touch and whom
they meet. All the others are only cargo, which is computed with and stored.
"""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from simt.ir import instructions as ir
from simt.ir.analysis import Analysis
from simt.ir.dataflow import inputs_by_register, reaching


class Steering(NamedTuple):
    """Parameters are given by their places."""

    parameters: list[int]
    buffers: list[int]
    # Stores to one cell of a buffer that nothing else uses, as in `out[step] = total`, and the parameters that say
    # which cell. Once a launch has shown that it lies within bounds, that makes no difference.
    lone_stores: dict[ir.Instruction, list[int]]


class _Memory(NamedTuple):
    buffer: int


def steering(analysis: Analysis, numbers: Mapping[ir.Register, int]) -> Steering | None:
    """`numbers` has the buffer of each array. None if the kernel may use memory that is none of them."""
    program, code = analysis.program, [*analysis.program.instructions()]
    if analysis.uses[None] or any(isinstance(each, ir.Manage) for each in code):
        return None
    memories = {
        access: {_Memory(number) for array, number in numbers.items() if array in arrays}
        for access, arrays in analysis.targets.items()
    }
    inputs = _inputs(code, memories)

    def places(registers: set[ir.Register]) -> list[int]:
        return [place for place, register in enumerate(program.parameters) if register in registers]

    users = Counter(memory for its_own in memories.values() for memory in its_own)
    lone_stores: dict[ir.Instruction, list[int]] = {}
    for access, its_own in memories.items():
        if isinstance(access, ir.Store) and all(users[memory] == 1 for memory in its_own):
            sources = reaching(inputs, access.address_args)
            if sources <= analysis.steady and sources.isdisjoint(program.specials.values()):
                lone_stores[access] = places(sources)
    exempt = lone_stores.keys() | _early_loads(analysis, memories)
    found: set[Any] = reaching(inputs, (arg for each in code if each not in exempt for arg in _deciding(each)))
    return Steering(places(found), sorted(memory.buffer for memory in users.keys() & found), lone_stores)


def _inputs(code: list[ir.Instruction], memories: Mapping[ir.Indexed, set[_Memory]]) -> dict[Any, list[Any]]:
    """Values also pass through memory, and between collectives of one kind, which meet wherever they stand."""
    inputs: dict[Any, list[Any]] = inputs_by_register(code)
    channels: list[tuple[ir.Instruction, object, Sequence[ir.Register]]] = [
        *((each, each.call, each.args) for each in code if isinstance(each, ir.Collective)),
        *((each, memory, each.operands) for each, its_own in memories.items() for memory in its_own),
    ]
    for instruction, channel, sent in channels:
        inputs[channel] += sent
        for result in instruction.results:
            inputs[result].append(channel)
    return inputs


def _early_loads(analysis: Analysis, memories: Mapping[ir.Indexed, set[_Memory]]) -> set[ir.Instruction]:
    """Those of unchanging memory that are the same in every order, so that the launch's first run has checked them."""
    changing = {memory for access, its_own in memories.items() if access.writes for memory in its_own}
    early = (each for block in analysis.program.code[: analysis.first_contact] for each in block)
    return {
        each for each in early if isinstance(each, ir.Load | ir.Locate) and changing.isdisjoint(memories.get(each, ()))
    }


def _deciding(each: ir.Instruction) -> Sequence[ir.Register]:
    if isinstance(each, ir.Compute | ir.Move | ir.Select | ir.Freeze):
        return ()
    if isinstance(each, ir.Atomic):  # What it finds tells the race check whether a lock was taken.
        return each.address_args + each.results
    if isinstance(each, ir.Indexed):
        return each.address_args
    return each.args[::2] if isinstance(each, ir.Collective) else each.args
