"""Where paths meet, each cell that differs between them gets registers that all of them move their values to."""

from functools import reduce
from itertools import pairwise
from math import gcd
from operator import and_
from typing import NamedTuple

import numpy as np

from simt.cpp.lowering import glimpses
from simt.cpp.lowering.emitter import Edge
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Cells, Choice, Pointer, Scalar, Variable, size_of
from simt.ir.arithmetic.dtypes import BOOL, INT32, INT64, UINT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.program import BasicBlock

Cell = tuple[Variable, int]


class Form(NamedTuple):
    """What registers it takes to hold any of several values."""

    dtype: np.dtype
    unit: int = 0  # In which a pointer's offset is counted. 0 for a number.
    roams: bool = False  # Whether the pointers lead into different buffers.

    def widened(self, value: Scalar | None, example: Scalar | None) -> "Form":
        """To hold this value too. `example` is one that it holds already, whose buffer the others may share."""
        if isinstance(value, Pointer):
            stays = self.unit and not self.roams and isinstance(example, Pointer) and example.base == value.base
            return Form(UINT64, gcd(self.unit or 1, value.granule), not stays)
        if value is not None and self.unit:
            return Form(UINT64, self.unit if value.constant == 0 else 1, True)
        return Form(value.type) if value is not None and self.dtype == BOOL else self


def form_of(value: Scalar) -> Form:
    return Form(UINT64, value.granule) if isinstance(value, Pointer) else Form(value.type)


class Slot(NamedTuple):
    """New registers, and the value that they stand for."""

    form: Form
    registers: list[Operand]
    value: Scalar
    rest: "Slot | None" = None  # Of a Choice, for its place in memory.

    @staticmethod
    def new(m: Memory, form: Form, example: Scalar | None) -> "Slot":
        if not form.unit:
            return Slot(form, [number := m.b.register(form.dtype)], number)
        like = example if isinstance(example, Pointer) else Pointer(m.pointers.nowhere)
        registers = [m.b.register(INT64) for _ in range(1 + form.roams)]
        base = registers[0] if form.roams else like.base
        return Slot(form, registers, like._replace(base=base, offset=0, terms=((registers[-1], form.unit),), axes=()))

    def parts(self, m: Memory, value: Scalar) -> list[Operand]:
        """What to move to the registers."""
        if isinstance(self.value, Pointer) and isinstance(self.value.base, Choice) and not self.form.unit:
            elsewhere = _places(value)[1]
            if self.rest and elsewhere is not None:
                return [_selector(m, self.value.base, value), *self.rest.parts(m, elsewhere)]
            return [_selector(m, self.value.base, value), *[m.pointers.nowhere] * (len(self.registers) - 1)]
        if not self.form.unit:
            return [m.b.bits_as(m.pointers.address(value), self.form.dtype)]
        pointer = m.pointers.resolve(value)
        if not self.form.roams:
            return [m.pointers.position(pointer, self.form.unit)]
        pointer = m.pointers.in_memory(pointer)
        return [m.pointers.buffer(pointer), m.pointers.position(pointer, self.form.unit)]


def fill_slots(m: Memory, slots: dict[Cell, Slot]) -> None:
    """Moves each cell's present value to its slot."""
    targets: list[Operand] = []
    sources: list[Operand] = []
    for (variable, offset), slot in slots.items():
        value = m.b.cells.get(variable, {}).get(offset)
        size = size_of(slot.value)
        if value is None:
            sources += [m.variables.unset(variable, offset, each.type, size) for each in slot.registers]
        elif size_of(value) == size:
            sources += slot.parts(m, value)
        else:
            raise variable.escape()
        targets += slot.registers
    m.b.move(targets, sources)


def with_slots(cells: Cells, slots: dict[Cell, Slot]) -> Cells:
    changed: Cells = {variable: dict(cells.get(variable, {})) for variable, _ in slots}
    for (variable, offset), slot in slots.items():
        changed[variable][offset] = slot.value
    for variable, own in changed.items():
        if any(first + size_of(own[first]) > second for first, second in pairwise(sorted(own))):
            raise variable.escape()
    return cells | changed


def join(m: Memory, edges: list[Edge]) -> None:
    """Goes on, at the end of the code, where all of these lead."""
    b = m.b
    if len(edges) == 1:
        b.take_up(edges[0])
        if b.current is not b.code[-1]:
            b.go_on()
        return
    cells: Cells = {}
    slots: dict[Cell, Slot] = {}
    beside: list[tuple[Pointer, Operand, list[glimpses.Glimpse]]] = []  # A new pointer, and what it leads to.
    for variable in {variable: None for edge in edges for variable in edge.cells}:
        versions = [edge.cells.get(variable, {}) for edge in edges]
        if all(version is versions[0] for version in versions):
            cells[variable] = versions[0]
            continue
        cells[variable] = {}
        for offset in {offset: None for version in versions for offset in version}:
            values = [version[offset] for version in versions if offset in version]
            if len(values) == len(edges) and all(same(value, values[0]) for value in values):
                cells[variable][offset] = values[0]
            else:
                slot = slots[variable, offset] = slot_for(m, values)
                if isinstance(slot.value, Pointer) and (seen := glimpses.on_every_edge(b, values, edges)):
                    beside.append((slot.value, b.register(seen[0].value.type), seen))
    meeting = BasicBlock()
    for number, edge in enumerate(edges):
        b.take_up(edge)
        for _, register, seen in beside:
            b.move([register], [b.bits_as(seen[number].value, register.type)])
        fill_slots(m, slots)
        b.jump(meeting)
    b.open(meeting)
    b.cells = with_slots(cells, slots)
    b.start_stretch(reduce(and_, (edge.dominators for edge in edges)))
    for pointer, register, seen in beside:
        glimpses.note(b, pointer, register, seen[0].type, is_chosen=True)


def _places(value: Scalar) -> tuple[list[Pointer], Scalar | None]:
    """Where it may lead: into variables that live in registers, and elsewhere."""
    if not isinstance(value, Pointer) or (offset := value.fixed_offset) is None:
        return [], value
    if isinstance(choice := value.base, Choice):
        return [each.plus(offset) for each in choice.options], choice.elsewhere and choice.elsewhere.plus(offset)
    return ([value._replace(offset=offset, axes=())], None) if isinstance(value.base, Variable) else ([], value)


def _selector(m: Memory, choice: Choice, value: Scalar) -> Operand:
    """`value` is one of the values that the choice was made of."""
    b, places, (options, elsewhere) = m.b, [option[:2] for option in choice.options], _places(value)
    numbers = [-1] * (elsewhere is not None) + [places.index(option[:2]) for option in options]
    selector = b.constant(numbers[0], INT32)
    for own, number in enumerate(numbers[1:], elsewhere is None):
        assert isinstance(value, Pointer) and isinstance(value.base, Choice)
        selector = b.choose(b.by(Op.EQUAL, value.base.selector, own), b.constant(number, INT32), selector)
    return selector


def slot_for(m: Memory, values: list[Scalar]) -> Slot:
    places = [_places(value) for value in values]
    options = list({option[:2]: option for own, _ in places for option in own}.values())
    others = [elsewhere for _, elsewhere in places if elsewhere is not None]
    if not options or not all(isinstance(each, Pointer) for each in others):
        return _plain_slot(m, values)
    rest = _plain_slot(m, others) if others else None
    choice = Choice(m.b.register(INT32), options, rest.value if rest else None)  # type: ignore[arg-type]
    value = options[0]._replace(base=choice, offset=0)
    return Slot(Form(INT32), [choice.selector, *(rest.registers if rest else [])], value, rest)


def _plain_slot(m: Memory, values: list[Scalar]) -> Slot:
    example = max(values, key=lambda value: isinstance(value, Pointer) and 1 + (value.pointee is not None))
    return Slot.new(m, reduce(lambda form, value: form.widened(value, example), values, form_of(example)), example)


def same(one: Scalar | None, other: Scalar | None) -> bool:
    if isinstance(one, Operand) and isinstance(other, Operand):
        return one.register == other.register
    return one is other or (isinstance(one, Pointer) and isinstance(other, Pointer) and one[:4] == other[:4])
