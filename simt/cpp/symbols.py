"""The functions and variables of a program's translation units, linked by name."""

import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from simt.cpp import heap
from simt.cpp.llvm import types
from simt.cpp.llvm.debug import Node, qualified_name
from simt.cpp.llvm.flow import Flow
from simt.cpp.llvm.syntax import Global, Instruction, Typed
from simt.cpp.llvm.tokens import UnreadableIR
from simt.cpp.llvm.types import Array, Number, Struct, Type
from simt.cpp.llvm.unit import Unit
from simt.errors import CompileError
from simt.ir.program import Space
from simt.machine.memory import Buffer
from simt.runtime.device import DEVICE

_FIRST_FUNCTION = 1 << 44  # Far from any memory, and the same in every run.
_SPACES = {3: Space.SHARED, 4: Space.CONSTANT}
_PRIVATE = ("private", "internal")


class Function:
    def __init__(self, linker: "Linker", unit: Unit, name: str) -> None:
        self.linker, self.unit, self.symbol = linker, unit, name
        self.signature = unit.signature(name)
        self.debug = unit.debug[self.signature.debug]
        self.name = qualified_name(self.debug) or plain_name(name)
        self.address = _FIRST_FUNCTION + (linker.units.index(unit) << 32) + 16 * unit.functions[name]

    @cached_property
    def flow(self) -> Flow:
        return Flow(self.unit.blocks(self.signature))

    @cached_property
    def declared(self) -> dict[str, Instruction]:
        """The declaration of each of the user's variables, by the name of its address."""
        everything = (each for body in self.flow.blocks.values() for each in body)
        return {each.operands[0].value: each for each in everything if each.opcode == "declare"}


class Missing:
    """A name that no unit defines: the simulator's own, or a mistake. A table may hold its address all the same."""

    address = _FIRST_FUNCTION - 16

    def __init__(self, symbol: str) -> None:
        self.symbol = symbol


class DeviceVariable:
    """`__device__`, `__constant__` or `__shared__`, or something of the compiler's, such as a string."""

    def __init__(self, linker: "Linker", unit: Unit, name: str) -> None:
        self._linker, self.unit, self.symbol = linker, unit, name
        self.definition = definition = unit.definition(name)
        self.debug: Node = unit.debug[definition.debug].link("var")
        self.name = self.debug.text("name") or ("a string" if name.startswith(".str") else plain_name(name))
        self.size, self.alignment = definition.type.size, definition.alignment
        # clang takes a static __constant__ for fixed if no host code in its file sets it, but Python may.
        is_const = any(each.word("tag") == "DW_TAG_const_type" for each in self.debug.link("type").chain("baseType"))
        is_settable = definition.address_space == 4 and self.debug.text("name") and not is_const
        self.is_fixed = definition.is_fixed and not is_settable
        self.space = _SPACES.get(definition.address_space, Space.CONSTANT if self.is_fixed else Space.GLOBAL)
        self.is_dynamic = self.space is Space.SHARED and definition.initial is None
        self._buffer: Buffer | None = None
        self._is_filled = False

    @cached_property
    def type(self) -> Type:
        written = self.unit.debug.type(self.debug.link("type"))
        return written if written and written.size == self.size else self.definition.type

    def bind(self, buffer: Buffer) -> None:
        """Keeps the variable in this memory, which gets its initial value when `buffer` is first read."""
        self._buffer, self._is_filled = buffer, False
        buffer.space = self.space

    @property
    def buffer(self) -> Buffer:
        if self._buffer is None:
            self.bind(DEVICE.allocate(self.size))
        assert self._buffer
        if not self._is_filled:
            self._is_filled = True  # Its value may hold its own address.
            self._buffer.undefined = None
            memory = self._buffer.bytes
            for offset, (target, addend) in self._write(memory).items():
                address = DEVICE.address_of(target.buffer) if isinstance(target, DeviceVariable) else target.address
                memory[offset : offset + 8] = list(((address + addend) % 2**64).to_bytes(8, "little"))
        return self._buffer

    @cached_property
    def initial(self) -> tuple[np.ndarray, dict[int, tuple["Symbol", int]]]:
        """Its bytes; and, by offset, where each pointer among them leads."""
        memory = np.zeros(self.size, np.uint8)
        return memory, self._write(memory)

    def _write(self, memory: np.ndarray) -> dict[int, tuple["Symbol", int]]:
        pointers = {}
        for offset, (type_, value) in _scalars(0, self.definition.initial or Typed(types.VOID, None)):
            if isinstance(value, float):
                assert isinstance(type_, Number)
                with np.errstate(all="ignore"):
                    value = type_.dtype.type(value).tobytes()
            elif not isinstance(value, bytes):
                target, value = self._evaluate(value)
                if target and type_.size == 8:
                    pointers[offset] = target, value
                value = (value % 256**type_.size).to_bytes(type_.size, "little")
            memory[offset : offset + len(value)] = np.frombuffer(value, np.uint8)
        return pointers

    def _evaluate(self, value: Any) -> tuple["Symbol | None", int]:
        if isinstance(value, Global):
            return self._linker.find(self.unit, value), 0
        if value is None or isinstance(value, int):
            return None, value or 0
        if isinstance(value, Instruction):
            (target, offset), *rest = (self._evaluate(operand.value) for operand in value.operands)
            if value.opcode in ("addrspacecast", "ptrtoint", "inttoptr", "bitcast"):
                return target, offset
            if value.opcode == "getelementptr":
                stepped: Type = Array(value.subject, 0)
                for _, index in rest:
                    if isinstance(stepped, Struct):
                        offset, stepped = offset + stepped.members[index].offset, stepped.members[index].type
                    elif isinstance(stepped, Array):
                        offset, stepped = offset + index * stepped.element.size, stepped.element
                return target, offset
        raise UnreadableIR(f"the value of {self.name} is no constant.", self.unit.variables[self.symbol] + 1)


Symbol = Function | DeviceVariable | Missing


def _scalars(offset: int, constant: Typed) -> Iterator[tuple[int, Typed]]:
    """Those that are not zero."""
    if isinstance(constant.value, tuple):
        assert isinstance(constant.type, Array | Struct)
        for (start, _), item in zip(types.parts(constant.type), constant.value, strict=True):
            yield from _scalars(offset + start, item)
    elif constant.value is not None:
        yield offset, constant


def plain_name(symbol: str) -> str:
    """The names in a mangled symbol, up to its parameters or template arguments."""
    prefix = re.match(r"_Z+(N?)[LK]?(St)?", symbol)
    names, place = ["std"] if prefix and prefix[2] else [], prefix.end() if prefix else len(symbol)
    while length := re.match(r"L?([0-9]{1,4})", symbol[place:]):
        place += length.end() + int(length[1])
        names.append(symbol[place - int(length[1]) : place])
        if prefix and not prefix[1]:
            break
    return "::".join(names) or symbol


class Linker:
    def __init__(self, texts: Sequence[str]) -> None:
        self.units = [Unit(text) for text in texts]
        self._defined: dict[tuple[Unit, str], Function | DeviceVariable] = {}
        self._found: dict[tuple[Unit, str], Symbol] = {}
        self._twins: set[Unit] = set()
        self.heap_bytes = heap.DEFAULT_BYTES

    @cached_property
    def heap(self) -> DeviceVariable:
        """To a launch it is one more variable, whose memory is made when a kernel first needs it."""
        variable = DeviceVariable(self, Unit('@"the heap" = addrspace(1) global [0 x i8] zeroinitializer'), "the heap")
        variable.bind(heap.new_heap(self.heap_bytes))
        return variable

    def add_twin(self, text: str) -> Unit:
        """The first unit again, with more in it. Even their private variables are the same."""
        self.units.append(unit := Unit(text))
        self._twins.add(unit)
        vars(self).pop("pointed_to", None)
        return unit

    def find(self, unit: Unit, name: str) -> Symbol:
        """What a name means in a unit. A function is the unit's own if it has one; a public variable has one home."""
        if (unit, name) not in self._found:
            own = self.defined(unit, name)
            if unit in self._twins and isinstance(own, DeviceVariable) and not own.is_fixed:
                own = next(filter(None, (self.defined(each, name) for each in self.units)))
            elif not (isinstance(own, Function) or (own and (_is_private(own) or own.is_dynamic))):
                others = (self.defined(each, name) for each in self.units)
                own = next((each for each in others if each and not _is_private(each)), None)
            self._found[unit, name] = own or Missing(name)
        return self._found[unit, name]

    def defined(self, unit: Unit, name: str) -> Function | DeviceVariable | None:
        name = unit.aliases.get(name, name)
        if (unit, name) not in self._defined and (name in unit.functions or name in unit.variables):
            self._defined[unit, name] = (Function if name in unit.functions else DeviceVariable)(self, unit, name)
        symbol = self._defined.get((unit, name))
        is_declaration = isinstance(symbol, DeviceVariable) and not (symbol.definition.initial or symbol.is_dynamic)
        return None if is_declaration else symbol

    def named(self, name: str, unit: int | None = None) -> Function | DeviceVariable:
        """As the host asks for it."""
        for each in self.units if unit is None else [self.units[unit]]:
            if not isinstance(symbol := self.find(each, name), Missing):
                return symbol
        raise CompileError(f"The device code does not define {plain_name(name)}.")

    @cached_property
    def pointed_to(self) -> list[Function]:
        """The functions that a call through a pointer may reach."""
        found = (self.find(unit, name) for unit in self.units for name in sorted(unit.mentioned()))
        return [each for each in dict.fromkeys(found) if isinstance(each, Function) and not each.signature.is_kernel]


def _is_private(symbol: Function | DeviceVariable) -> bool:
    return (symbol.signature if isinstance(symbol, Function) else symbol.definition).linkage in _PRIVATE
