"""Loads, stores and atomics, as steps that a group of lanes can run."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir import updates
from simt.ir.analysis import Analysis
from simt.ir.instructions import Atomic, Indexed, Load, Store, Update
from simt.ir.patterns import any_of, differ, gathered
from simt.ir.program import Space
from simt.ir.values import LaneValues, Unusual
from simt.machine import cells, taint
from simt.machine.addressing import Addressing, View
from simt.machine.events import Access, Use
from simt.machine.lanes import Lanes
from simt.machine.registers import DEFINED, Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave


class Transfer:
    """`quick` does the same as a call, given a usual position and defined operands, unless it raises Unusual."""

    def __init__(self, instruction: Indexed, known: Analysis) -> None:
        self.instruction, self._operands = instruction, instruction.operands
        self.addressing = Addressing(instruction, known.fixed)
        # It moves the data of one access, given the operands and their taint, and returns the taint that it read.
        self._move, self.quick = _WAYS[type(instruction)]

    def __call__(self, group: Group) -> None:
        instruction, tainted, operands = self.instruction, group.wave.tainted, [*map(group.__getitem__, self._operands)]
        undefined = taint.combined(group, self._operands) if tainted else DEFINED
        try:
            if tainted and any_of(taint.combined(group, instruction.address_args)):
                raise Unusual
            view, position = self.addressing.usual(group)
        except Unusual:
            values, read_taint = self._in_parts(group, operands, undefined)
        else:
            if not tainted or tainted.isdisjoint(self._operands + instruction.results):
                with suppress(Unusual):
                    values = self.quick(view, group.lanes, instruction, position, *operands)
                    return group.update(dict.fromkeys(instruction.results, values))
            access = view.access(group.lanes, instruction, position)
            read_taint, values = self._move(view, access, operands, undefined), view.tell(access)
        for result in instruction.results:
            group[result] = values
            group.set_taint(result, read_taint)

    def _in_parts(self, group: Group, operands: list[LaneValues], undefined: LaneValues) -> tuple[Any, LaneValues]:
        lanes = group.lanes
        values, read_taint = np.zeros(lanes.count, self.instruction.dtype), np.full(lanes.count, taint.POISON)
        for view, access, chosen in self.addressing.parts(group):
            own_operands = [lanes.flat(operand)[chosen] for operand in operands]
            read_taint[chosen] = self._move(view, access, own_operands, taint.tidied(lanes.flat(undefined)[chosen]))
            if view.tell(access) is not None:
                values[chosen] = access.values
        return values.reshape(lanes.shape), taint.tidied(read_taint.reshape(lanes.shape))


def _load(view: View, access: Access, operands: Sequence[LaneValues], undefined: LaneValues) -> LaneValues:
    access.values = cells.get(access, view.cells, access.position, access.unit)
    if access.instruction.volatile:
        view.wave.spinners.last_poll = access
    return DEFINED if view.buffer.undefined is None else cells.taint(access, view.machine.origins)


def _store(view: View, access: Access, operands: Sequence[LaneValues], undefined: LaneValues) -> LaneValues:
    wave, access.values = view.wave, (values := operands[0])
    if not wave.watchdog.watching or any_of(differ(cells.read(access), values)):
        wave.machine.memory_version += 1
    cells.put(access, view.cells, access.position, access.unit, values)
    if undefined is not DEFINED or access.buffer.undefined is not None:
        _leave_taint(wave, access, undefined)
    return DEFINED


def _update(view: View, access: Access, instruction: Atomic, operands: Sequence[LaneValues]) -> None:
    wave, memory, lanes = view.wave, view.cells, access.lanes
    before: Any
    places = access.position if view.few else cells.in_buffer(access, access.position, access.unit)
    if instruction.observes:
        wave.spinners.last_poll = access
    rule = updates.rule_for(instruction.update, view.buffer.space, memory, places, operands)
    if lanes.count == 1 and not (places.ndim or operands[0].ndim or operands[-1].ndim):
        after = memory[places] = rule.step(before := memory[places], *operands)
        access.values, has_changed = before if instruction.results else None, after != before and differ(before, after)
    else:
        before = memory[places] if wave.watchdog.watching or instruction.observes else None
        flat_places, *operands = [lanes.flat(each) if each.ndim else each for each in (places, *operands)]
        apply = updates.apply if instruction.results else updates.apply_blindly
        found: Any = apply(rule, memory, flat_places, operands, lanes.count)
        access.values = found.reshape(lanes.shape) if instruction.results and found.ndim else found
        has_changed = before is None or any_of(differ(before, memory[places]))
    if has_changed:
        view.machine.memory_version += 1
        wave.spinners.hear()


def _atomic(view: View, access: Access, operands: Sequence[LaneValues], undefined: LaneValues) -> LaneValues:
    wave, instruction, lanes = view.wave, access.instruction, access.lanes
    assert isinstance(instruction, Atomic)
    found_taint = cells.taint(access, view.machine.origins)
    _update(view, access, instruction, operands)
    if found_taint is not DEFINED or undefined is not DEFINED:
        left = undefined if instruction.update is Update.EXCH else np.maximum(found_taint, undefined)
        # A cell stays undefined if any lane made it so, whichever lane wrote last.
        cells.set_taint(access, DEFINED)
        if any_of(left):
            tainting, key = lanes.where(left != 0)
            part = replace(access, lanes=tainting, position=lanes.flat(access.position)[key], run=None)
            _leave_taint(wave, part, lanes.flat(left)[key])
        if instruction.results:
            columns = map(lanes.flat, (cells.in_buffer(access, access.position, access.unit), found_taint, undefined))
            found = updates.taint_found(*columns, replaces=instruction.update is Update.EXCH)
            return taint.tidied(found.reshape(lanes.shape))
    return found_taint


def _leave_taint(wave: "Wave", access: Access, undefined: LaneValues) -> None:
    """Shared and local memory carry an undefined value along. In global memory only a struct's copy may."""
    if access.buffer.space is Space.GLOBAL and undefined is not DEFINED:
        if getattr(access.instruction, "carries", False):  # Its origin would mean nothing to a later launch.
            return cells.set_taint(access, undefined > taint.POISON, with_origin=False)
        taint.report(Group(wave, access.lanes, {}), access.instruction, Use.GLOBAL_STORE, undefined)
        undefined = DEFINED
    cells.set_taint(access, undefined)


# ---- the same, sooner, where nothing is undefined


def _quick_load(view: View, lanes: Lanes, instruction: Load, position: LaneValues) -> LaneValues:
    flags = view.buffer.undefined
    if flags is None and position.size <= view.few and not instruction.volatile:
        values = view.cells[position]
    elif not instruction.volatile and (places := _places(view, lanes, position)) is not None:
        if flags is not None and any_of(gathered(flags, position if flags.size < view.cells.size else places)):
            raise Unusual
        values = gathered(view.cells, places)
    elif _load(view, access := view.access(lanes, instruction, position), (), DEFINED) is DEFINED:
        return view.tell(access)
    else:
        raise Unusual
    return view.tell(view.access(lanes, instruction, position, values)) if view.watchers else values


def _quick_store(view: View, lanes: Lanes, instruction: Store, position: LaneValues, values: LaneValues) -> None:
    buffer, flags = view.buffer, view.buffer.undefined
    places = position if flags is None and position.size <= view.few else _places(view, lanes, position)
    is_intricate = flags is not None and (flags.size < view.cells.size or buffer.origins is not None)
    if places is None or is_intricate or view.wave.watchdog.watching or (values.ndim and values.shape != places.shape):
        _store(view, access := view.access(lanes, instruction, position), [values], DEFINED)
        return view.tell(access)
    view.cells[places] = values
    view.machine.memory_version += 1
    if flags is not None:
        flags[places] = False
        buffer.count_stores(lanes.count)
    if view.watchers:
        view.tell(view.access(lanes, instruction, position, values))


def _places(view: View, lanes: Lanes, position: LaneValues) -> LaneValues | None:
    """In the whole buffer, if they count its flags too, and no slice may do."""
    buffer, unit = view.buffer, view.form.unit
    if buffer.undefined is not None and not buffer.grain == unit == view.form.width:
        return None
    if view.few:
        return position if position.size <= view.few else None
    is_table = buffer.space is Space.SHARED and lanes.all_blocks and position.ndim < 2
    return None if is_table else lanes.starts(buffer.space, buffer.size // unit) + position


def _quick_atomic(view: View, lanes: Lanes, instruction: Atomic, position: LaneValues, *operands: LaneValues) -> Any:
    access = view.access(lanes, instruction, position)
    if view.buffer.undefined is not None and cells.taint(access, view.machine.origins) is not DEFINED:
        raise Unusual
    _update(view, access, instruction, operands)
    return view.tell(access)


_WAYS: dict[type, tuple[Callable[..., LaneValues], Callable[..., Any]]] = {
    Load: (_load, _quick_load),
    Store: (_store, _quick_store),
    Atomic: (_atomic, _quick_atomic),
}
