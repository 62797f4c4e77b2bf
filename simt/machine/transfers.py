"""Loads, stores and atomics, as steps that a group of lanes can run."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir import updates
from simt.ir.instructions import Atomic, Indexed, Load, Register, Store, Update
from simt.ir.program import Space
from simt.ir.values import LaneValues
from simt.machine import cells, shortcuts, taint
from simt.machine.addressing import Addressing
from simt.machine.events import Access, Use
from simt.machine.lanes import any_of, differ
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

# Moves the data of one access, given the operands and their taint. Returns the taint of what it read.
Transfer = Callable[["Wave", Access, list[LaneValues], LaneValues], LaneValues]


def memory_step(instruction: Indexed, fixed: set[Register]) -> Callable[[Group], None]:
    addressing, transfer = Addressing(instruction, fixed), _TRANSFERS[type(instruction)]
    operand_registers, registers = instruction.operands, (*instruction.args, *instruction.results)

    def step(group: Group) -> None:
        wave, usual = group.wave, addressing.usual(group)
        tainted, operands = wave.registers.tainted, [*map(group.__getitem__, operand_registers)]
        undefined = taint.combined(group, operand_registers) if tainted else DEFINED
        values: Any
        if usual is None:
            values, read_taint = _in_parts(group, addressing, transfer, operands, undefined)
        else:
            access = addressing.access(wave, group.lanes, *usual)
            read_taint, values = transfer(wave, access, operands, undefined), access.values
            for notify in usual[0].watchers:
                notify(access)
        for result in instruction.results:
            group[result] = values
            if read_taint is not DEFINED or tainted:
                group.set_taint(result, read_taint)

    def load(group: Group) -> None:
        """The same, where nobody watches and nothing is undefined or out of range."""
        wave = group.wave
        view, tainted = wave.views.get(addressing), wave.registers.tainted
        if view and view.as_list and view.buffer.undefined is None and (not tainted or tainted.isdisjoint(registers)):
            register, items = view.as_list
            index = group[register]
            if shortcuts.highest(index) < items.size if index.ndim else 0 <= int(index) < items.size:
                group[registers[-1]] = items[index]
                return
        step(group)

    return load if isinstance(instruction, Load) and not instruction.volatile else step


def _in_parts(
    group: Group, addressing: Addressing, transfer: Transfer, operands: list[LaneValues], undefined: LaneValues
) -> tuple[LaneValues, LaneValues]:
    lanes = group.lanes
    values = np.zeros(lanes.count, addressing.instruction.dtype)
    read_taint = np.full(lanes.count, taint.POISON)
    for view, access, chosen in addressing.parts(group):
        own_operands = [lanes.flat(operand)[chosen] for operand in operands]
        read_taint[chosen] = transfer(group.wave, access, own_operands, taint.tidied(lanes.flat(undefined)[chosen]))
        if access.values is not None:
            values[chosen] = access.values
        for notify in view.watchers:
            notify(access)
    return values.reshape(lanes.shape), taint.tidied(read_taint.reshape(lanes.shape))


def _load(wave: "Wave", access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    access.values = cells.read(access)
    if access.instruction.volatile:
        wave.spinners.last_poll = access
    return DEFINED if access.buffer.undefined is None else cells.taint(access, wave.machine.origins)


def _store(wave: "Wave", access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    values = operands[0]
    if not wave.watchdog.watching or any_of(differ(cells.read(access), values)):
        wave.machine.memory_version += 1
    access.values = values
    cells.write(access, values)
    if undefined is not DEFINED or access.buffer.undefined is not None:
        _leave_taint(wave, access, undefined)
    return DEFINED


def _atomic(wave: "Wave", access: Access, operands: list[LaneValues], undefined: LaneValues) -> LaneValues:
    instruction, lanes = access.instruction, access.lanes
    assert isinstance(instruction, Atomic)
    found_taint = cells.taint(access, wave.machine.origins)
    memory, places = (
        access.buffer.cells(instruction.dtype, access.unit),
        cells.in_buffer(access, access.position, access.unit),
    )
    if instruction.observes:
        wave.spinners.last_poll = access
    before: LaneValues | None
    if lanes.count == 1 and not (places.ndim or any(operand.ndim for operand in operands)):
        before = memory[places]
        access.values = before if instruction.results else None
        memory[places] = updates.rule_for(instruction.update, access.buffer.space, memory, places, operands).step(
            before, *operands
        )
    else:
        before = memory[places] if wave.watchdog.watching or instruction.observes else None
        operands = [lanes.flat(operand) for operand in operands]
        rule = updates.rule_for(instruction.update, access.buffer.space, memory, places, operands)
        if instruction.results or not updates.apply_blindly(rule, memory, lanes.flat(places), operands):
            found = updates.apply(rule, memory, lanes.flat(places) if places.ndim else places, operands)
            access.values = found.reshape(lanes.shape)
    if before is None or any_of(differ(before, memory[places])):
        wave.machine.memory_version += 1
    if found_taint is not DEFINED or undefined is not DEFINED:
        left = undefined if instruction.update is Update.EXCH else np.maximum(found_taint, undefined)
        # A cell stays undefined if any lane made it so, whichever lane wrote last.
        cells.set_taint(access, DEFINED)
        if any_of(left):
            tainting, key = lanes.where(left != 0)
            part = replace(access, lanes=tainting, position=lanes.flat(access.position)[key], run=None)
            _leave_taint(wave, part, lanes.flat(left)[key])
        if instruction.results:
            columns = map(lanes.flat, (places, found_taint, undefined))
            return taint.tidied(
                _found_in_turn(*columns, replaces=instruction.update is Update.EXCH).reshape(lanes.shape)
            )
    return found_taint


def _found_in_turn(places: np.ndarray, before: np.ndarray, given: np.ndarray, *, replaces: bool) -> np.ndarray:
    """The taint that each lane finds: that of the latest earlier turn to change the cell's, or else the cell's own."""
    order = places.argsort(kind="stable")
    places, given = places[order], given[order]
    changes = np.where((given != 0) | replaces, np.arange(places.size), -1)
    latest = np.maximum.accumulate(np.append(-1, changes[:-1]))
    found = np.empty_like(before)
    found[order] = np.where((latest >= 0) & (places[latest] == places), given[latest], before[order])
    return found


def _leave_taint(wave: "Wave", access: Access, undefined: LaneValues) -> None:
    """Shared and local memory carry an undefined value along. In global memory only a struct's copy may."""
    if access.buffer.space is Space.GLOBAL and undefined is not DEFINED:
        if getattr(access.instruction, "carries", False):  # Its origin would mean nothing to a later launch.
            return cells.set_taint(access, undefined > taint.POISON, with_origin=False)
        taint.report(Group(wave, access.lanes, {}), access.instruction, Use.GLOBAL_STORE, undefined)
        undefined = DEFINED
    cells.set_taint(access, undefined)


_TRANSFERS: dict[type, Transfer] = {Load: _load, Store: _store, Atomic: _atomic}
