"""A function that is called while it runs cannot be inlined again. It is lowered once, with a stack in each lane.

    parameters = arguments; depth = 0; caller = none
entry:
    ...                                     the body, in which each call that comes back to it is
    stack[depth] = live registers
    parameters = arguments; depth += 1; caller = this one; jump to entry
resume:
    live registers = stack[depth - 1]
    ...
    result = what the body returns
    if there is a caller: jump to its resume
"""

from typing import NamedTuple

from simt.cpp.llvm import types
from simt.cpp.llvm.types import Array, PointerTo, Struct, Type
from simt.cpp.lowering.joins import Form, Slot, form_of
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.values import Pointer, Retry, Scalar, Site, Value
from simt.errors import LaunchError
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32, INT64, UINT64
from simt.ir.builder import Builder, Operand
from simt.ir.dataflow import live_after_calls
from simt.ir.opcodes import Op, operation
from simt.ir.program import BasicBlock, Space
from simt.limits import MAX_RECURSION
from simt.source import Span

_STACK = "the call stack"


class _Return(NamedTuple):
    """A call. Saving goes at the end of `before`, and restoring in `resume`, once it is known what is live."""

    span: Span
    before: BasicBlock
    resume: BasicBlock
    depths: list[Operand]  # Of this routine and of those inside it that are running, the innermost last.


def scalars(value: Value) -> list[Scalar]:
    return [leaf for item in value for leaf in scalars(item)] if type(value) is tuple else [value] * (value is not None)


def assembled(type_: Type, leaves: list[Scalar]) -> Value:
    """Takes as many of the leaves as the type has."""
    if isinstance(type_, Struct | Array):
        return tuple(assembled(part, leaves) for _, part in types.parts(type_))
    return leaves.pop(0) if type_.size else None


class Routine:
    def __init__(self, m: Memory, site: Site, name: str, result: Type, args: list[Value], depth: Operand) -> None:
        self._m, self._site, self._name, self._result_type, b = m, site, name, result, m.b
        given = self._in_memory(args)
        self._forms: dict[int, Form] = site.forms.setdefault(Routine, {})
        self.parameters = [
            Slot.new(m, self._forms.get(number, form_of(value)).widened(value, value), value)
            for number, value in enumerate(given)
        ]
        self.depth, self._caller = b.register(INT64), b.register(INT32)
        self._results = self._new_results()
        self._entry, self._returns, self._last = BasicBlock(), list[_Return](), b.code[-1]
        self._jump_in(given, depth, caller=0)
        b.open(self._entry)
        b.start_stretch(b.dominators)

    def _in_memory(self, args: list[Value]) -> list[Scalar]:
        """The body is lowered once, so it cannot know of variables that its callers keep in registers."""
        return [
            self._m.pointers.in_memory(each) if isinstance(each, Pointer) else each for each in scalars(tuple(args))
        ]

    def _new_results(self) -> list[Slot]:
        leaves = [leaf for _, leaf in types.leaves(self._result_type)]
        forms = [Form(UINT64, 1, True) if isinstance(leaf, PointerTo) else Form(leaf.dtype) for leaf in leaves]
        return [Slot.new(self._m, form, None) for form in forms]

    def _fill(self, slots: list[Slot], values: list[Scalar], *more: tuple[Operand, Operand]) -> None:
        pairs = [*more]
        for slot, value in zip(slots, values, strict=True):
            pairs += zip(slot.registers, slot.parts(self._m, value), strict=True)
        self._m.b.move([target for target, _ in pairs], [source for _, source in pairs])

    def _jump_in(self, given: list[Scalar], depth: Operand, caller: int) -> None:
        b = self._m.b
        self._fill(self.parameters, given, (self.depth, depth), (self._caller, b.constant(caller, INT32)))
        b.jump(self._entry, counted=True)  # The depth has a limit, so the watchdog need not look at this loop.

    def _result(self) -> Value:
        own = self._new_results()
        self._fill(own, [slot.value for slot in self._results])
        return assembled(self._result_type, [slot.value for slot in own])

    def call_again(self, args: list[Value], depths: list[Operand]) -> Value:
        b, given = self._m.b, self._in_memory(args)
        for number, (slot, value) in enumerate(zip(self.parameters, given, strict=True)):
            self._forms[number] = slot.form.widened(value, slot.value)
        if list(self._forms.values()) != [slot.form for slot in self.parameters]:
            raise Retry(self._site)
        depth = b.by(Op.ADD, depths[-1], 1)
        too_deep, goes_on = b.fork(b.by(Op.GREATER_EQUAL, depth, MAX_RECURSION))
        b.take_up(too_deep)
        message = f"{self._name} is {MAX_RECURSION} calls deep, which is simt's limit. Does the recursion end?"
        b.close(ir.Exit(b.span, error=(LaunchError, (message,))))
        b.take_up(goes_on)
        b.go_on()
        dominators = b.dominators
        b.start_stretch(dominators)
        # Tries that were taken back leave their calls behind.
        self._returns = [each for each in self._returns if each.resume in b.code]
        self._jump_in(given, depth, caller=len(self._returns) + 1)
        self._returns.append(_Return(b.span, goes_on.block, b.open(BasicBlock()), depths))
        b.go_on()
        b.start_stretch(dominators)
        return self._result()

    def leave(self, value: Value) -> Value:
        b = self._m.b
        if b.current:
            self._fill(self._results, scalars(value))
        self._last = b.code[-1]
        self._returns = [each for each in self._returns if each.resume in b.code]
        if not b.current:
            return None
        for number, each in enumerate(self._returns, 1):
            here, elsewhere = b.fork(b.by(Op.EQUAL, self._caller, number))
            b.take_up(here)
            b.jump(each.resume, counted=True)
            b.take_up(elsewhere)
        return self._result()

    def stack_live_registers(self, live: dict[BasicBlock, frozenset[ir.Register]]) -> None:
        b = self._m.b
        body = b.code[b.code.index(self._entry) : b.code.index(self._last) + 1]
        written = {result for block in body for each in block for result in each.results}
        written -= {register.register for slot in self._results for register in slot.registers}
        saved = [
            sorted((live[each.resume] | {depth.register for depth in each.depths}) & written) for each in self._returns
        ]
        # Wider registers come first, so that each lies at a multiple of its size.
        saved = [sorted(registers, key=lambda each: -b.types[each].itemsize) for registers in saved]
        size = -(-max((sum(b.types[each].itemsize for each in registers) for registers in saved), default=0) // 8) * 8
        with b.at(self._returns[0].span if self._returns else b.span):
            stack = self._m.pointers.allocate(
                self, _STACK, Space.LOCAL, Array(types.number(INT64), MAX_RECURSION * size // 8)
            )
        for each, registers in zip(self._returns, saved, strict=True):
            values, b.span = [Operand(register, b.types[register]) for register in registers], each.span
            b.current = each.before
            for place, value in zip(self._places(stack, each.depths[-1], size, values), values, strict=True):
                self._m.store_bits(place, value)
            b.current = each.resume
            depth = Builder.compute(b, operation(Op.SUBTRACT, INT64), self.depth, b.constant(1))
            places = zip(self._places(stack, depth, size, values), values, strict=True)
            b.move(values, [self._m.load(place, types.number(value.type)) for place, value in places])

    def _places(self, stack: Operand, depth: Operand, size: int, values: list[Operand]) -> list[Pointer]:
        self._m.b.start_stretch(0)
        sizes = [value.type.itemsize for value in values]
        return [Pointer(stack, sum(sizes[:number]), ((depth, size),), name=_STACK) for number in range(len(values))]


def finish(m: Memory, routines: list[Routine]) -> None:
    """Adds the saving and restoring, now that all the code is there."""
    routines = [each for each in routines if each._entry in m.b.code]
    if calls := [(each.before, each.resume) for routine in routines for each in routine._returns]:
        live = live_after_calls(m.b.code, calls)
        for routine in routines:
            routine.stack_live_registers(live)
