"""One translation unit. Its lines are only indexed at first: most of them describe library code that never runs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from simt.cpp.llvm.debug import DebugInfo
from simt.cpp.llvm.parser import Parser
from simt.cpp.llvm.syntax import Blocks, Definition, Instruction, Local, Signature, Typed
from simt.cpp.llvm.tokens import Tokens, UnreadableIR, name_in, unescaped
from simt.cpp.llvm.types import BIT, UNKNOWN, VOID, Type

_NAME = r'(?:"[^"]*"|[-\w.$]+)'
_ENTITY = re.compile(rf"(?:define [^@]*)?([%@]{_NAME})|attributes (#\w+)|(![0-9]+) =", re.ASCII)
_GLOBAL = re.compile(rf"@{_NAME}", re.ASCII)
_LABEL = re.compile(rf"({_NAME}):", re.ASCII)
_ALIAS = re.compile(rf" alias .* (@{_NAME})", re.ASCII)
_TERMINATORS = ("br", "switch", "ret", "unreachable", "indirectbr")


class Unit:
    def __init__(self, text: str) -> None:
        self._lines = text.split("\n")
        # Each holds line numbers from 0, by name.
        self.functions: dict[str, int] = {}
        self.variables: dict[str, int] = {}
        self._others: dict[str, int] = {}  # Structs, attribute groups and metadata, with their sigils.
        self.aliases: dict[str, str] = {}
        self._structs: dict[str, Type | None] = {}
        for number, line in enumerate(self._lines):
            if line[:1] == " " or not (match := _ENTITY.match(line)):
                continue
            if match[1] is None or line[0] == "%":
                self._others[match[2] or match[3] or f"%{name_in(match[1])}"] = number
            elif line[0] != "@":
                self.functions[name_in(match[1])] = number
            elif '"' not in line and (alias := _ALIAS.search(line)):
                self.aliases[name_in(match[1])] = name_in(alias[1])
            else:
                self.variables[name_in(match[1])] = number
        self.debug = DebugInfo(self._lines, self._others)

    @contextmanager
    def _parsing(self, number: int, text: str | None = None) -> Iterator[Parser]:
        try:
            yield Parser(self._lines[number] if text is None else text, number + 1, self._struct_named)
        except RecursionError:
            raise UnreadableIR("it is nested too deeply.", number + 1) from None

    def _struct_named(self, name: str, asker: Tokens) -> Type:
        if name not in self._structs and f"%{name}" in self._others:
            self._structs[name] = None
            try:
                with self._parsing(self._others[f"%{name}"]) as parser:
                    parser.take()
                    parser.expect("=", "type")
                    self._structs[name] = parser.type(name.partition(".")[2])
            finally:
                if self._structs[name] is None:
                    del self._structs[name]
        return self._structs.get(name) or asker.fail(f"the type %{name} is not defined, or holds itself.")

    def signature(self, name: str) -> Signature:
        with self._parsing(self.functions[name]) as parser:
            return parser.signature()

    def definition(self, name: str) -> Definition:
        with self._parsing(self.variables[name]) as parser:
            return parser.definition()

    def kernels(self) -> list[str]:
        return [name for name, number in self.functions.items() if " ptx_kernel " in self._lines[number]]

    def attribute(self, signature: Signature, key: str) -> str:
        """Such as "nvvm.maxntid"; nothing if the function lacks it."""
        number = self._others.get(f"#{signature.attributes}")
        match = None if number is None else re.search(f'"{re.escape(key)}"="([^"]*)"', self._lines[number])
        return match[1] if match else ""

    def annotation(self, function: str) -> tuple[int, ...] | None:
        """The numbers that a function is annotated with, if it is."""
        line = (
            self._lines[self.variables["llvm.global.annotations"]]
            if "llvm.global.annotations" in self.variables
            else ""
        )
        match = re.search(rf'ptr @"?{re.escape(function)}"?, ptr [^{{}}]*, ptr (?:null|@([\w.]+)) }}', line)
        if match is None:
            return None
        return tuple(map(int, re.findall(r"i\d+ (\d+)", self._lines[self.variables[match[1]]]))) if match[1] else ()

    def mentioned(self) -> set[str]:
        """The globals that are named other than to define or call them: those whose address may be kept."""
        return {
            name_in(match[0])
            for line in self._lines
            if "@" in line and not line.startswith(("@llvm.", "!"))
            for match in _GLOBAL.finditer(line)
            if line[match.end() : match.end() + 1] != "("
        }

    def blocks(self, signature: Signature) -> Blocks:
        """A function's body. Every name and label that it uses is defined, and of the type that it is used as."""
        first = self.functions[signature.name]
        blocks: Blocks = {}
        lines: dict[Instruction, int] = {}
        body: list[Instruction] | None = None
        for number, text in self._statements(first):
            if label := _LABEL.match(text):
                name = unescaped(label[1]).decode(errors="replace") if text[0] == '"' else label[1]
                if body is not None or name in blocks:
                    raise UnreadableIR("a label cannot stand here.", number + 1)
                body = blocks[name] = []
                continue
            if body is None and blocks:
                raise UnreadableIR("a label must come first.", number + 1)
            body = blocks.setdefault("the entry", []) if body is None else body
            with self._parsing(number, text) as parser:
                body.append(parser.instruction())
            lines[body[-1]] = number + 1
            body = None if body[-1].opcode in _TERMINATORS else body
        if body is not None or not blocks:
            raise UnreadableIR("the function's last block has no end.", first + 1)
        _check_names(signature, blocks, lines)
        return blocks

    def _statements(self, first: int) -> Iterator[tuple[int, str]]:
        """Up to the function's closing brace. A switch has a line for each case."""
        parts: list[str] = []
        for number in range(first + 1, len(self._lines)):
            line = self._lines[number].rstrip()
            if line == "}":
                return
            parts.append(line)
            if not (parts[0].endswith("[") and not line.lstrip().startswith("]")):
                if line.lstrip()[:1] not in ("", ";"):
                    yield number + 1 - len(parts), " ".join(parts)
                parts = []
        raise UnreadableIR("the function has no end.", first + 1)


def _check_names(signature: Signature, blocks: Blocks, lines: dict[Instruction, int]) -> None:
    known = {parameter.name: parameter.type for parameter in signature.parameters}
    for instruction, line in lines.items():
        if instruction.result in known:
            raise UnreadableIR(f"%{instruction.result} is defined twice.", line)
        if instruction.result:
            known[instruction.result] = instruction.type
    entry = next(iter(blocks))
    for instruction, line in lines.items():
        opcode, operands = instruction.opcode, instruction.operands
        for operand in _all_operands(operands):
            if isinstance(operand.value, Local) and known.get(operand.value) not in (operand.type, UNKNOWN):
                raise UnreadableIR(f"%{operand.value} is not defined with this type.", line)
        if any(label not in blocks or (label == entry and opcode != "phi") for label in instruction.labels):
            raise UnreadableIR("it names a label that it cannot go to.", line)
        if opcode == "ret" and (operands[0].type if operands else VOID) != signature.result:
            raise UnreadableIR("the function does not return this type.", line)
        if opcode in ("br", "select") and operands and operands[0].type != BIT:
            raise UnreadableIR("its condition is no bit.", line)


def _all_operands(operands: "list[Typed] | tuple[Typed, ...]") -> Iterator[Typed]:
    for operand in operands:
        yield operand
        if isinstance(operand.value, Instruction):
            yield from _all_operands(operand.value.operands)
        elif isinstance(operand.value, tuple):
            yield from _all_operands(operand.value)
