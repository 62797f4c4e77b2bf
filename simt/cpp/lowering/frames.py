"""One inlined call: its values, its variables, and its instructions that neither branch nor call."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.cpp.llvm import parser, types
from simt.cpp.llvm.syntax import Global, Instruction, Local, Typed
from simt.cpp.llvm.types import WIDE, Array, Number, PointerTo, Struct, Type
from simt.cpp.lowering import arithmetic, copies, glimpses, wide
from simt.cpp.lowering.emitter import Emitter
from simt.cpp.lowering.memory import Memory
from simt.cpp.lowering.recursion import Routine
from simt.cpp.lowering.values import Pointer, Site, Value, Variable
from simt.cpp.symbols import Function
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT64, UINT64
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.program import Space
from simt.limits import MAX_RECURSION
from simt.source import Span

if TYPE_CHECKING:
    from simt.cpp.lowering.functions import Lowering

_ACCESSES = {"load", "store", "atomicrmw", "cmpxchg", "call"}
_UPDATES = {
    **{name: ir.Update(name) for name in ("add", "sub", "and", "or", "xor", "max", "min")},
    **{"xchg": ir.Update.EXCH, "umax": ir.Update.MAX, "umin": ir.Update.MIN, "fadd": ir.Update.ADD},
    **{"fsub": ir.Update.SUB, "fmax": ir.Update.NANMAX, "fmin": ir.Update.NANMIN},
    **{"uinc_wrap": ir.Update.INC, "udec_wrap": ir.Update.DEC},
}
_RELEASING, _ACQUIRING = {"release", "acq_rel", "seq_cst"}, {"acquire", "acq_rel", "seq_cst"}
_MOST_SCALARS = 4096  # In a struct that is passed or returned as one value.


class Frame:
    def __init__(self, lowering: "Lowering", function: Function, site: Site, call: Span | None) -> None:
        self.lowering, self.function, self.site, self.call = lowering, function, site, call
        self.m: Memory = lowering.memory
        self.b: Emitter = self.m.b
        self.is_users = call is None or lowering.spans.is_users(function)
        self.values: dict[str, Value] = {}
        self.routine: Routine | None = None
        self._made_by: dict[str, Instruction] = {}
        self._spans: dict[tuple[str, bool], Span | None] = {}

    def span_of(self, instruction: Instruction) -> Span | None:
        """What a header does is shown at the user's call of it."""
        if not self.is_users or not instruction.location:
            return None if self.is_users else self.call
        key = instruction.location, instruction.opcode in _ACCESSES
        if key not in self._spans:
            span = self.lowering.spans.of(self.function, *key)
            self._spans[key] = span and span._replace(caller=self.call)
        return self._spans[key]

    def run(self, instruction: Instruction) -> None:
        if instruction.opcode in ("call", "asm"):
            value = self.lowering.call(self, instruction)
        elif rule := _RULES.get(instruction.opcode):
            value = rule(self, instruction)
        else:
            self.b.fail(f"simt cannot run this: clang compiles it to `{instruction.opcode}`.")
        self.values[instruction.result], self._made_by[instruction.result] = value, instruction

    # ---- operands

    def value(self, typed: Typed) -> Value:
        type_, value = typed
        if isinstance(value, Local):
            return self.values[value] if value in self.values else self.b.fail(f"%{value} is used before it is set.")
        if isinstance(value, Global):
            return self.m.pointers.to(self.function.linker.find(self.function.unit, value))
        if isinstance(value, Instruction):
            return _RULES[value.opcode](self, value)
        if type_ is WIDE:
            return tuple(self.b.integer((value or 0) >> shift) for shift in (0, 64))
        if isinstance(type_, Struct | Array):
            self.check_size(type_)
            parts = list(types.parts(type_))
            items = [None] * len(parts) if value is None else value
            own = zip(parts, items, strict=True)
            return tuple(self.value(item if isinstance(item, Typed) else Typed(part, item)) for (_, part), item in own)
        if isinstance(leaf := self.m.leaf(type_), PointerTo):
            return Pointer(self.m.pointers.nowhere)
        if leaf.dtype.kind != "f":
            return self.b.integer((value or 0) % (1 << leaf.bits), leaf.dtype)
        with np.errstate(all="ignore"):
            return self.b.constant(value or 0.0 if value is None else value, leaf.dtype)

    def check_size(self, type_: Type) -> None:
        if max(type_.size, getattr(type_, "count", 0)) > 8 * _MOST_SCALARS:
            self.b.fail(f"A value of {type_.size:,} bytes is past simt's limit of {8 * _MOST_SCALARS:,}.")

    def operands(self, instruction: Instruction) -> list[Value]:
        return [self.value(operand) for operand in instruction.operands]

    def number(self, type_: Type) -> Number:
        leaf = self.m.leaf(type_)
        return leaf if isinstance(leaf, Number) else types.number(UINT64)

    def _maker(self, typed: Typed, opcode: str) -> Instruction | None:
        maker = self._made_by.get(typed.value) if isinstance(typed.value, Local) else None
        return maker if maker and maker.opcode == opcode else None

    # ---- variables

    def new_variable(self, key: str, type_: Type) -> Pointer:
        if key not in self.site.variables:
            self.site.variables[key] = self._describe(key, type_)
        variable = self.site.variables[key]
        pointer = Pointer(variable, name=variable.name, pointee=variable.type)
        if not variable.in_memory:
            return pointer
        # In a recursive call, each level has a copy of its own.
        depths = self.lowering.depths()[-1:]
        stride = variable.type.size + -variable.type.size % variable.type.alignment
        whole = Array(variable.type, MAX_RECURSION) if depths else variable.type
        with self.b.at(variable.span):
            # The function may have been lowered before it was known to be recursive.
            buffer = self.m.pointers.allocate((variable, len(depths)), variable.name, Space.LOCAL, whole)
        return pointer._replace(base=buffer, terms=tuple((depth, stride) for depth in depths))

    def _describe(self, key: str, type_: Type) -> Variable:
        declaration, debug = self.function.declared.get(key), self.function.unit.debug
        node = debug[declaration.words[0] if declaration else ""]
        written = debug.type(node.link("type"))
        is_shown = self.is_users and bool(node.text("name")) and "Artificial" not in node.word("flags")
        name = f"the result of {self.function.name}" if key == "retval" else "a temporary value"
        span = (declaration and self.span_of(declaration)) or self.b.span
        if key == "retval" and self.is_users:
            span = self.lowering.spans.of_function(self.function)._replace(caller=self.call)
            written = written or next(
                (debug.type(each) for each in self.function.debug.link("type").items("types")), None
            )
        type_ = written if written and written.size == type_.size else type_
        name = node.text("name") if is_shown else name
        return Variable(
            name, type_, self.site, self.function.name, span, is_shown, type_.size > copies.LARGEST_IN_REGISTERS
        )

    def variables(self, names: set[str]) -> list[Variable]:
        return [variable for name, variable in self.site.variables.items() if name in names]

    def _alloca(self, instruction: Instruction) -> Pointer:
        type_ = instruction.subject
        for count in self.operands(instruction):
            if not isinstance(count, Operand) or count.constant is None or count.constant < 0:
                self.b.fail("simt needs the size of a local array to be known when the kernel is compiled.")
            type_ = Array(type_, int(count.constant))
        return self.new_variable(instruction.result, type_)

    def _declare(self, instruction: Instruction) -> None:
        """A variable starts unset each time that its declaration is reached."""
        name = instruction.operands[0].value
        variable = self.site.variables.get(name) if self._maker(instruction.operands[0], "alloca") else None
        if variable and not self.function.unit.debug[instruction.words[0]].number("arg"):
            self.b.cells.pop(variable, None)
            depths, size = self.lowering.depths(), variable.type.size + -variable.type.size % variable.type.alignment
            if variable.in_memory and size and (self.lowering.open_loops or depths):
                copy = depths[-1] if depths else self.b.constant(0)
                self.b.emit(ir.Discard, (), self.m.pointers.buffer(self.values[name]), copy, size=size)

    # ---- memory

    def _fields(self, instruction: Instruction, type_: Type) -> dict[str, Any]:
        self.check_size(type_)
        return {"alignment": min(instruction.alignment, type_.alignment), "volatile": "volatile" in instruction.words}

    def _load(self, instruction: Instruction) -> Value:
        (pointer,), type_ = self.operands(instruction), instruction.type
        if "atomic" in instruction.words:
            bits = self.b.constant(0, np.dtype(f"u{self.number(type_).size}"))
            return self._atomic(instruction, ir.Update.OR, pointer, type_, bits)
        if type_ == types.BYTE and instruction.result in self.function.flow.truths:
            return self.m.truth(pointer, **self._fields(instruction, type_))
        may_keep = isinstance(type_, Number) and "volatile" not in instruction.words and not self.lowering.depths()
        seen = glimpses.through(self.b, pointer, self.b) if may_keep else None
        if seen and seen.is_chosen and seen.type == type_:
            return seen.value
        value = self.m.load(pointer, type_, **self._fields(instruction, type_))
        if may_keep and self.lowering.is_choosing:
            glimpses.note(self.b, pointer, value, type_)
        return value

    def _store(self, instruction: Instruction) -> None:
        (value, pointer), stored = self.operands(instruction), instruction.operands[0]
        if "atomic" in instruction.words:
            self._atomic(instruction, ir.Update.EXCH, pointer, stored.type, value)
        else:  # A struct that a function returns is stored field by field.
            carries = self._maker(stored, "extractvalue") is not None
            self.m.store(pointer, stored.type, value, carries=carries, **self._fields(instruction, stored.type))

    def _fence(self, instruction: Instruction, orders: set[str] = _RELEASING | _ACQUIRING) -> None:
        if orders.intersection(instruction.words) and "singlethread" not in instruction.words:
            self.b.emit(ir.Fence, (), device_wide="block" not in instruction.words)

    def _atomic(
        self, instruction: Instruction, update: ir.Update, pointer: Pointer, type_: Type, *args: Value
    ) -> Value:
        number = self.number(type_)
        if number.is_odd or number.bits == 1:
            self.b.fail(f"A GPU has no atomics of {number.bits} bits.")
        self._fence(instruction, _RELEASING if instruction.opcode != "load" else set())
        operands = [self.m.pointers.address(arg) for arg in args]
        old = self.m.atomic(update, pointer, *operands, is_load=instruction.opcode == "load")
        self._fence(instruction, _ACQUIRING if instruction.opcode != "store" else set())
        return self.m.pointers.resolve(old) if isinstance(type_, PointerTo) else self.b.bits_as(old, number.dtype)

    def _atomicrmw(self, instruction: Instruction) -> Value:
        pointer, value = self.operands(instruction)
        name = next((word for word in instruction.words if word != "volatile"), "")
        is_real = self.number(instruction.type).dtype.kind == "f"
        if name not in _UPDATES or (name != "xchg" and name.startswith("f") != is_real):
            self.b.fail(f"simt has no atomic `{name}` of this type.")
        if name in ("max", "min") or name[0] == "u":
            value = self.b.convert(
                self.m.pointers.address(value), np.dtype(f"{name[0].replace('m', 'i')}{instruction.type.size}")
            )
        return self._atomic(instruction, _UPDATES[name], pointer, instruction.type, value)

    def _cmpxchg(self, instruction: Instruction) -> Value:
        (pointer, expected, new), type_ = self.operands(instruction), instruction.operands[1].type
        old = self._atomic(instruction, ir.Update.CAS, pointer, type_, expected, new)
        found, wanted = map(self.m.pointers.address, (old, expected))
        return old, self.b.binary(Op.EQUAL, found, self.b.bits_as(wanted, found.type))

    def _getelementptr(self, instruction: Instruction) -> Pointer:
        pointer, *indices = self.operands(instruction)
        for place, (index, (type_, _)) in enumerate(zip(indices, instruction.operands[1:], strict=True)):
            is_whole = type_.size == 8 and not self.number(type_).is_odd
            indices[place] = self.b.convert(
                index if is_whole else arithmetic.signed(self.b, index, self.number(type_)), INT64
            )
        return self.m.pointers.element(pointer, instruction.subject, indices)

    # ---- values

    def _binary(self, instruction: Instruction) -> Value:
        if instruction.type is WIDE:
            return wide.binary(self.b, instruction.opcode, *self.operands(instruction))
        b, type_ = self.b, self.number(instruction.type)
        if instruction.opcode == "sub":
            casts = [self._maker(operand, "ptrtoint") for operand in instruction.operands]
            if casts[0] and casts[1] and type_.bits == 64:
                return self.m.pointers.difference(*self.operands(casts[0]), *self.operands(casts[1]))
        left, right = self.operands(instruction)
        if instruction.result.startswith("bf.clear") and left.constant is None:
            # Setting a bit-field reads its neighbours, which may be unset. Bits are not followed one by one.
            (left,) = b.emit(ir.Freeze, (left.type,), left)
        if self.is_users and arithmetic.widens_by_literal(b, left, right):
            b.widenings.append(b.span)
        return arithmetic.binary(b, instruction.opcode, type_, left, right)

    def _compare(self, instruction: Instruction) -> Operand:
        (left, right), predicate = self.operands(instruction), instruction.words[-1]
        if isinstance(left, Pointer):
            return self.m.pointers.compare(predicate, left, right)
        if instruction.operands[0].type is WIDE:
            return wide.compare(self.b, predicate, left, right)
        if instruction.opcode == "fcmp":
            return arithmetic.compare_floats(self.b, predicate, left, right)
        return arithmetic.compare_integers(self.b, predicate, self.number(instruction.operands[0].type), left, right)

    def _cast(self, instruction: Instruction) -> Value:
        (value,), source, target = self.operands(instruction), instruction.operands[0].type, instruction.type
        if source is WIDE or target is WIDE:
            return wide.cast(self.b, instruction.opcode, source, target, value)
        opcode, numbers = instruction.opcode, (self.number(source), self.number(target))
        if isinstance(target, PointerTo):
            is_pointer = isinstance(value, Pointer)
            return value if is_pointer else self.m.pointers.resolve(arithmetic.cast(self.b, "zext", *numbers, value))
        if isinstance(value, Pointer):
            opcode, value = "trunc", self.m.pointers.address(value)
        return arithmetic.cast(self.b, opcode, *numbers, value)

    def _select(self, instruction: Instruction) -> Value:
        return self._chosen(*self.operands(instruction))

    def _chosen(self, condition: Operand, first: Value, second: Value) -> Value:
        if condition.constant is not None:
            return first if condition.constant else second
        if type(first) is tuple:
            return tuple(self._chosen(condition, *pair) for pair in zip(first, second, strict=True))
        return self.m.pointers.chosen(condition, first, second)

    def _extractvalue(self, instruction: Instruction) -> Value:
        (value,) = self.operands(instruction)
        for index in instruction.indices:
            value = value[index]
        return value

    def _insertvalue(self, instruction: Instruction) -> Value:
        def replaced(whole: Value, indices: tuple[int, ...]) -> Value:
            if not indices:
                return self.value(instruction.operands[1])
            return (*whole[: indices[0]], replaced(whole[indices[0]], indices[1:]), *whole[indices[0] + 1 :])

        return replaced(self.value(instruction.operands[0]), instruction.indices)


_RULES: dict[str, Callable[[Frame, Instruction], Value]] = {
    **dict.fromkeys(parser.INTEGER_BINARY | parser.FLOAT_BINARY, Frame._binary),
    **dict.fromkeys(parser.CASTS, Frame._cast),
    **dict.fromkeys(("icmp", "fcmp"), Frame._compare),
    "fneg": lambda frame, each: frame.b.unary(Op.NEGATE, *frame.operands(each)),
    "freeze": lambda frame, each: frame.operands(each)[0],
    "#dbg_label": lambda frame, each: None,
    "alloca": Frame._alloca,
    "declare": Frame._declare,
    "load": Frame._load,
    "store": Frame._store,
    "fence": Frame._fence,
    "atomicrmw": Frame._atomicrmw,
    "cmpxchg": Frame._cmpxchg,
    "getelementptr": Frame._getelementptr,
    "select": Frame._select,
    "extractvalue": Frame._extractvalue,
    "insertvalue": Frame._insertvalue,
}
