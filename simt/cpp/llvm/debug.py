"""Debug information: where each instruction came from, and the user's own names and types."""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from simt.cpp.llvm import types
from simt.cpp.llvm.tokens import UnreadableIR, unescaped
from simt.cpp.llvm.types import Array, Member, Opaque, PointerTo, Struct, Type

_KIND = re.compile(r"= (?:distinct )?!(\w*)")
_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,()]*)')
_NUMBER = re.compile(r"[0-9]{1,13}")
_KINDS = {"boolean": "b", "float": "f", "signed": "i", "signed_char": "i"}
_DTYPES = {"b1", "f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "u2", "u4", "u8"}
_POINTERS = {"DW_TAG_pointer_type", "DW_TAG_reference_type", "DW_TAG_rvalue_reference_type"}
_LONGEST_CHAIN = 1000  # Of scopes or typedefs. A longer one goes in a circle.


class Node:
    """One line of metadata. A field that it lacks reads as empty, and a link to nothing gives an empty node."""

    def __init__(self, info: "DebugInfo", text: str, line: int) -> None:
        self._info, self._text, self.line = info, text, line
        self.kind = match[1] if (match := _KIND.search(text)) else ""
        self._fields = dict(_FIELD.findall(text))

    def __bool__(self) -> bool:
        return bool(self._text)

    def word(self, key: str) -> str:
        return self._fields.get(key, "")

    def text(self, key: str) -> str:
        return unescaped(self.word(key)).decode(errors="surrogateescape")

    def number(self, key: str) -> int:
        return int(self.word(key)) if _NUMBER.fullmatch(self.word(key)) else 0

    def link(self, key: str) -> "Node":
        return self._info[self.word(key)[1:]]

    def items(self, key: str) -> list["Node"]:
        listed = self.link(key)._text.partition("!{")[2].partition("}")[0]
        return [self._info[item.strip()[1:]] for item in listed.split(",") if item]

    def chain(self, key: str) -> Iterator["Node"]:
        """The node, the one that its field names, and so on."""
        node = self
        for _ in range(_LONGEST_CHAIN):
            if not node:
                return
            yield node
            node = node.link(key)
        raise UnreadableIR(f"its {key} leads in a circle.", self.line)


class File(NamedTuple):
    name: str  # As the compiler was given it.
    path: str


class DebugInfo:
    def __init__(self, lines: list[str], numbers: dict[str, int]) -> None:
        self._lines, self._numbers = lines, numbers
        self._nodes: dict[str, Node] = {}
        self._types: dict[Node, Type | None] = {}

    def __getitem__(self, name: str) -> Node:
        if name not in self._nodes:
            number = self._numbers.get(f"!{name}")
            self._nodes[name] = Node(self, "", 0) if number is None else Node(self, self._lines[number], number + 1)
        return self._nodes[name]

    def type(self, node: Node) -> Type | None:
        """None for void, a function, or a struct that is only declared."""
        if node not in self._types:
            try:
                self._types[node] = self._type(node)
            except RecursionError:
                raise UnreadableIR("the type holds itself, or is nested too deeply.", node.line) from None
        return self._types[node]

    def _type(self, node: Node) -> Type | None:
        tag, name, size = node.word("tag"), node.text("name"), node.number("size") // 8
        if node.kind == "DIBasicType":
            code = f"{_KINDS.get(node.word('encoding').removeprefix('DW_ATE_'), 'u')}{size}"
            return types.number(code, name) if code in _DTYPES else Opaque(name, size) if size else types.POINTER
        if tag in _POINTERS:
            target = node.link("baseType")
            return PointerTo(cache(lambda: self._target(target)), target.word("tag") == "DW_TAG_const_type")
        if tag == "DW_TAG_array_type":
            array = self.type(node.link("baseType"))
            for axis in reversed(node.items("elements")):
                array = array and Array(array, axis.number("count"))
            return array
        if tag in ("DW_TAG_structure_type", "DW_TAG_class_type", "DW_TAG_union_type"):
            return self._struct(node, name, size) if size else None
        if tag == "DW_TAG_ptr_to_member_type":
            return Opaque("a pointer to a member", size)
        return self.type(node.link("baseType")) if node.link("baseType") else None

    def _target(self, node: Node) -> Type | None:
        """A pointer to a pointer to ... itself has no name."""
        for each in node.chain("baseType"):
            if each.kind != "DIDerivedType" and each.word("tag") != "DW_TAG_array_type":
                break
        return self.type(node)

    def _struct(self, node: Node, name: str, size: int) -> Type:
        if name == "__half" and size == 2:
            return types.number("f2", "half")
        members = []
        for each in node.items("elements"):
            flags, offset = each.word("flags"), each.number("offset") // 8
            if each.word("tag") not in ("DW_TAG_member", "DW_TAG_inheritance") or "StaticMember" in flags:
                continue
            if "DIFlagVirtual" in flags:  # A virtual base has no fixed place.
                return Opaque(name, size)
            if (type_ := self.type(each.link("baseType"))) is None:
                continue
            if is_bits := "BitField" in flags:
                end = min(size, -(-(each.number("offset") + each.number("size")) // 8))
                offset -= offset % max(1, type_.size)
                type_ = Opaque(type_.name, min(size, max(end, offset + type_.size)) - offset)
            if 0 <= type_.size <= size - offset:
                members.append(Member(each.text("name"), offset, type_, is_bits))
        alignment = max(1, node.number("align") // 8, *(member.type.alignment for member in members))
        return Struct(tuple(members), size, alignment, name or "struct")


def file_of(scope: Node) -> File:
    file = scope.link("file")
    name = file.text("filename")
    return File(name.removeprefix("./"), os.path.normpath(os.path.join(file.text("directory"), name)))


def qualified_name(node: Node) -> str:
    """With its namespaces and classes, as the user would write it."""
    names = [node.text("name")]
    for scope in node.link("scope").chain("scope"):
        if scope.kind not in ("DINamespace", "DICompositeType"):
            break
        if scope.kind == "DICompositeType" and not scope.text("name") and names[0].startswith("operator()"):
            return "a lambda"
        names.append(scope.text("name"))
    return "::".join(filter(None, reversed(names)))
