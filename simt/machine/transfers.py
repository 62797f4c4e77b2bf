"""Loads, stores and atomics, as steps that a group of lanes can run."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir import updates
from simt.ir.analysis import Analysis
from simt.ir.instructions import Atomic, Indexed, Load, Store, Update
from simt.ir.patterns import any_of, differ
from simt.ir.program import Space
from simt.ir.values import LaneValues
from simt.machine import cells, taint
from simt.machine.addressing import Addressing, View
from simt.machine.events import Access, Use
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

# Moves the data of one access, given the buffer's cells, the operands and their taint. Returns the taint that it read.
Transfer = Callable[["Wave", np.ndarray, Access, list[LaneValues], LaneValues], LaneValues]
_FEW_LANES = 2048


def memory_step(instruction: Indexed, known: Analysis) -> Callable[[Group], None]:
    addressing, transfer = Addressing(instruction, known), _TRANSFERS[type(instruction)]
    usual, operand_registers, results = addressing.usual, instruction.operands, instruction.results
    moved = (*results, *operand_registers)[0]

    def any_access(group: Group, view: View, position: LaneValues | None) -> None:
        wave, operands = group.wave, [*map(group.__getitem__, operand_registers)]
        undefined = taint.combined(group, operand_registers) if wave.tainted else DEFINED
        values: Any
        if position is None:
            values, read_taint = _in_parts(group, addressing, transfer, operands, undefined)
        else:
            access = addressing.access(wave, group.lanes, view, position)
            read_taint, values = transfer(wave, view.cells, access, operands, undefined), access.values
            for watcher in view.watchers:
                watcher.access(access)
        for result in results:
            group[result] = values
            if read_taint is not DEFINED or wave.tainted:
                group.set_taint(result, read_taint)

    def plain_access(group: Group) -> None:
        """The same, sooner, for a load or a store by few lanes where nothing is undefined."""
        (view, position), wave, lanes = usual(group), group.wave, group.lanes
        direct, buffer = view.direct, view.buffer
        if position is None or direct is None or buffer.undefined is not None or moved in wave.tainted:
            return any_access(group, view, position)
        in_rows = direct.ndim == 2
        is_many = wave.machine.plan.is_large and (view.watchers or lanes.count > _FEW_LANES)
        if is_many or (in_rows and not (lanes.all_blocks and position.ndim == 1)):
            return any_access(group, view, position)
        if results:
            values = group[moved] = direct.take(position, 1) if in_rows else direct[position]
        else:
            values = group[moved]
            if wave.watchdog.watching or (values.ndim and not in_rows and values.shape != position.shape):
                return any_access(group, view, position)
            direct[(..., position) if in_rows else position] = values
            wave.machine.memory_version += 1
        if view.watchers:
            access = addressing.access(wave, lanes, view, position, values)
            for watcher in view.watchers:
                watcher.access(access)

    if isinstance(instruction, Atomic) or instruction.volatile:
        return lambda group: any_access(group, *usual(group))
    return plain_access


def _in_parts(
    group: Group, addressing: Addressing, transfer: Transfer, operands: list[LaneValues], undefined: LaneValues
) -> tuple[LaneValues, LaneValues]:
    lanes = group.lanes
    values = np.zeros(lanes.count, addressing.instruction.dtype)
    read_taint = np.full(lanes.count, taint.POISON)
    for view, access, chosen in addressing.parts(group):
        own_operands = [lanes.flat(operand)[chosen] for operand in operands]
        read_taint[chosen] = transfer(
            group.wave, view.cells, access, own_operands, taint.tidied(lanes.flat(undefined)[chosen])
        )
        if access.values is not None:
            values[chosen] = access.values
        for watcher in view.watchers:
            watcher.access(access)
    return values.reshape(lanes.shape), taint.tidied(read_taint.reshape(lanes.shape))


def _load(
    wave: "Wave", memory: np.ndarray, access: Access, operands: list[LaneValues], undefined: LaneValues
) -> LaneValues:
    access.values = cells.get(access, memory, access.position, access.unit)
    if access.instruction.volatile:
        wave.spinners.last_poll = access
    return DEFINED if access.buffer.undefined is None else cells.taint(access, wave.machine.origins)


def _store(
    wave: "Wave", memory: np.ndarray, access: Access, operands: list[LaneValues], undefined: LaneValues
) -> LaneValues:
    values = operands[0]
    if not wave.watchdog.watching or any_of(differ(cells.read(access), values)):
        wave.machine.memory_version += 1
    access.values = values
    cells.put(access, memory, access.position, access.unit, values)
    if undefined is not DEFINED or access.buffer.undefined is not None:
        _leave_taint(wave, access, undefined)
    return DEFINED


def _atomic(
    wave: "Wave", memory: np.ndarray, access: Access, operands: list[LaneValues], undefined: LaneValues
) -> LaneValues:
    instruction, lanes = access.instruction, access.lanes
    assert isinstance(instruction, Atomic)
    found_taint = DEFINED if access.buffer.undefined is None else cells.taint(access, wave.machine.origins)
    places = cells.in_buffer(access, access.position, access.unit)
    if instruction.observes:
        wave.spinners.last_poll = access
    before: LaneValues | None
    rule = updates.rule_for(instruction.update, access.buffer.space, memory, places, operands)
    if lanes.count == 1 and not (places.ndim or operands[0].ndim or operands[-1].ndim):
        before = memory[places]
        access.values = before if instruction.results else None
        memory[places] = rule.step(before, *operands)
    else:
        before = memory[places] if wave.watchdog.watching or instruction.observes else None
        operands = [lanes.flat(operand) for operand in operands]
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
                updates.taint_found(*columns, replaces=instruction.update is Update.EXCH).reshape(lanes.shape)
            )
    return found_taint


def _leave_taint(wave: "Wave", access: Access, undefined: LaneValues) -> None:
    """Shared and local memory carry an undefined value along. In global memory only a struct's copy may."""
    if access.buffer.space is Space.GLOBAL and undefined is not DEFINED:
        if getattr(access.instruction, "carries", False):  # Its origin would mean nothing to a later launch.
            return cells.set_taint(access, undefined > taint.POISON, with_origin=False)
        taint.report(Group(wave, access.lanes, {}), access.instruction, Use.GLOBAL_STORE, undefined)
        undefined = DEFINED
    cells.set_taint(access, undefined)


_TRANSFERS: dict[type, Transfer] = {Load: _load, Store: _store, Atomic: _atomic}
