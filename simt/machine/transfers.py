"""Loads, stores and atomics, as steps that a group of lanes can run."""

from collections.abc import Callable

import numpy as np

from simt.ir.instructions import Atomic, Indexed, Load, Store
from simt.ir.operation import LaneValues
from simt.ir.program import Space
from simt.machine import atomics, taint
from simt.machine.access import Access
from simt.machine.addressing import Addressing
from simt.machine.events import Use
from simt.machine.lanes import any_of, differ
from simt.machine.registers import DEFINED, Group

# Moves the data of one access, given the operands and their taint. Returns the taint of what it read.
Transfer = Callable[[Access, list[LaneValues], LaneValues], LaneValues]


def memory_step(instruction: Indexed) -> Callable[[Group], None]:
    addressing, transfer = Addressing(instruction), _TRANSFERS[type(instruction)]
    operand_registers = instruction.operands
    result = instruction.results[0] if instruction.results else None

    def step(group: Group) -> None:
        wave = group.wave
        operands = [group[register] for register in operand_registers]
        undefined = taint.combined(group, operand_registers) if wave.registers.tainted else DEFINED
        access = addressing.usual(group)
        if access is None:
            values, read_taint = _in_parts(group, addressing, transfer, operands, undefined)
        else:
            read_taint = transfer(access, operands, undefined)
            values = access.values
            for notify in wave.machine.access_listeners:
                notify(access)
        if result is not None:
            group[result] = values
            group.set_taint(result, read_taint)

    return step


def _in_parts(
    group: Group, addressing: Addressing, transfer: Transfer, operands: list[LaneValues], undefined: LaneValues
) -> tuple[LaneValues, LaneValues]:
    lanes = group.lanes
    values = np.zeros(lanes.count, addressing.instruction.dtype)
    read_taint = np.full(lanes.count, taint.POISON)
    for access, chosen in addressing.unusual(group):
        own_operands = [lanes.flat(operand)[chosen] for operand in operands]
        read_taint[chosen] = transfer(access, own_operands, taint.tidied(lanes.flat(undefined)[chosen]))
        if access.values is not None:
            values[chosen] = access.values
        for notify in group.wave.machine.access_listeners:
            notify(access)
    return values.reshape(lanes.shape), taint.tidied(read_taint.reshape(lanes.shape))


def _load(access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    access.values = access.read()
    return DEFINED if access.buffer.undefined is None else access.taint()


def _store(access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    wave, values = access.wave, operands[0]
    if not wave.watchdog.watching or any_of(differ(access.read(), values)):
        wave.machine.memory_version += 1
    access.values = values
    access.write(values)
    if undefined is not DEFINED or access.buffer.undefined is not None:
        _leave_taint(access, undefined)
    return DEFINED


def _atomic(access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    instruction, lanes, wave = access.instruction, access.lanes, access.wave
    assert isinstance(instruction, Atomic)
    found_taint = access.taint()
    memory, cells = (
        access.buffer.cells(instruction.dtype, instruction.unit),
        access.cells(access.position, instruction.unit),
    )
    operands = [lanes.flat(operand) for operand in operands]
    before = memory[cells] if wave.watchdog.watching or instruction.observes else None
    update = atomics.choose(instruction.name, access.buffer.space, memory, cells, operands)
    if instruction.results or not atomics.apply_blindly(update, memory, lanes.flat(cells), operands):
        found = atomics.apply(update, memory, lanes.flat(cells) if cells.ndim else cells, operands)
        access.values = found.reshape(lanes.shape)
    if before is None or any_of(differ(before, memory[cells])):
        wave.machine.memory_version += 1
    if found_taint is not DEFINED or undefined is not DEFINED:
        left = undefined if instruction.name == "exch" else np.maximum(found_taint, undefined)
        # A cell stays undefined if any lane made it so, whichever lane wrote last.
        access.set_taint(DEFINED)
        if any_of(left):
            tainting, key = lanes.where(left != 0)
            part = Access(wave, instruction, access.buffer, tainting, lanes.flat(access.position)[key])
            _leave_taint(part, lanes.flat(left)[key])
        if instruction.results:
            columns = map(lanes.flat, (cells, found_taint, undefined))
            return taint.tidied(_found_in_turn(*columns, replaces=instruction.name == "exch").reshape(lanes.shape))
    return found_taint


def _found_in_turn(cells: np.ndarray, before: np.ndarray, given: np.ndarray, *, replaces: bool) -> np.ndarray:
    """The taint that each lane finds: that of the latest earlier turn to change the cell's, or else the cell's own."""
    order = cells.argsort(kind="stable")
    cells, given = cells[order], given[order]
    changes = np.where((given != 0) | replaces, np.arange(cells.size), -1)
    latest = np.maximum.accumulate(np.append(-1, changes[:-1]))
    found = np.empty_like(before)
    found[order] = np.where((latest >= 0) & (cells[latest] == cells), given[latest], before[order])
    return found


def _leave_taint(access: Access, undefined: LaneValues) -> None:
    """Shared and local memory carry an undefined value along. In global memory it is a fault."""
    if access.buffer.space is Space.GLOBAL and undefined is not DEFINED:
        taint.report(Group(access.wave, access.lanes, {}), access.instruction, Use.GLOBAL_STORE, undefined)
        undefined = DEFINED
    access.set_taint(undefined)


_TRANSFERS: dict[type, Transfer] = {Load: _load, Store: _store, Atomic: _atomic}
