"""The grammar of types, values and instructions."""

import re
import struct
from collections.abc import Callable
from typing import Any, TypeVar

import numpy as np

from simt.cpp.llvm import types
from simt.cpp.llvm.syntax import Definition, Global, Instruction, Local, Parameter, Signature, Typed
from simt.cpp.llvm.tokens import Tokens, name_in, unescaped
from simt.cpp.llvm.types import BIT, POINTER, VOID, Array, Number, Opaque, PointerTo, Struct, Type

INTEGER_BINARY = {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
FLOAT_BINARY = {"fadd", "fsub", "fmul", "fdiv", "frem"}
# With the kinds that each one takes and gives: integer, float, pointer or any.
CASTS = {
    **dict.fromkeys(("trunc", "zext", "sext"), "ii"),
    **dict.fromkeys(("fptrunc", "fpext"), "ff"),
    **{"fptoui": "fi", "fptosi": "fi", "uitofp": "if", "sitofp": "if", "ptrtoint": "pi", "inttoptr": "ip"},
    **{"addrspacecast": "pp", "bitcast": "**"},
}
_NAMED_TYPES: dict[str, Type] = {
    "void": VOID,
    "ptr": POINTER,
    "i1": BIT,
    "i128": types.WIDE,
    **{name: types.number(f"f{size}") for name, size in (("half", 2), ("float", 4), ("double", 8))},
    **{name: Opaque(name, size, size) for name, size in (("bfloat", 2), ("fp128", 16), ("x86_fp80", 16))},
    **{name: Opaque(name) for name in ("metadata", "label", "token", "opaque")},
}
_INTEGER_TYPE = re.compile(r"i[1-9][0-9]{0,3}")
_ZEROS = {"null", "zeroinitializer", "undef", "poison", "false", "none"}
_LINKAGES = {"private", "internal", "external", "linkonce_odr", "weak_odr", "weak", "available_externally"}
_LARGEST_TYPE = 2**40

T = TypeVar("T")


def kind_of(type_: Type) -> str:
    """As in CASTS. A type that simt has no values of passes for any, so that it is refused at the user's line."""
    if type_ is types.WIDE:
        return "i"
    if isinstance(type_, Number):
        return "f" if type_.dtype.kind == "f" else "i"
    return "p" if isinstance(type_, PointerTo) else "*" if isinstance(type_, Opaque) and type_.size else "aggregate"


class Parser(Tokens):
    def __init__(self, text: str, line: int, struct_named: Callable[[str, Tokens], Type]) -> None:
        super().__init__(text, line)
        self._struct_named = struct_named

    def _listed(self, item: Callable[[], T], closer: str) -> list[T]:
        items: list[T] = []
        while not self.accept(closer):
            if items:
                self.expect(",")
            items.append(item())
        return items

    # ---- types

    def _at_type(self) -> bool:
        token = self.peek()
        return token in _NAMED_TYPES or token[:1] in ("%", "[", "{", "<") or bool(_INTEGER_TYPE.fullmatch(token))

    def _words(self) -> tuple[str, ...]:
        """Flags and attributes, up to the next type."""
        words = []
        while not self._at_type():
            words.append(self.take())
            if self.peek() == "(":
                self.skip_brackets()
        return tuple(words)

    def type(self, name: str = "") -> Type:
        token = self.take()
        if token in _NAMED_TYPES:
            if token == "ptr" and self.accept("addrspace"):
                self.skip_brackets()
            return _NAMED_TYPES[token]
        if _INTEGER_TYPE.fullmatch(token):
            bits = int(token[1:])
            size = 1 << ((bits - 1) // 8).bit_length()
            return Number(np.dtype(f"i{size}"), bits, token) if size <= 8 else Opaque(token, size, size)
        if token[0] == "%":
            return self._struct_named(name_in(token), self)
        if token == "{" or (token == "<" and self.accept("{")):
            result = types.laid_out(self._listed(self.type, "}"), token == "<", name)
            self.expect(*[">"] * (token == "<"))
            return result
        if token not in ("[", "<"):
            self.fail(f"{token!r} is no type.")
        count = self.integer()
        self.expect("x")
        array = Array(self.type(), count)
        self.expect("]" if token == "[" else ">")
        if count < 0 or max(count, array.size) > _LARGEST_TYPE:
            self.fail(f"an array cannot have {count:,} elements.")
        return array if token == "[" else Opaque("a vector type of the compiler's", array.size, max(1, array.size))

    # ---- values

    def typed(self, kind: str = "*") -> Typed:
        type_ = self.type()
        self._check(type_, kind)
        return self._value(type_)

    def _check(self, type_: Type, kind: str) -> None:
        if "*" not in (kind, kind_of(type_)) and kind_of(type_) != kind:
            self.fail(f"{type_.name or 'a struct'} is the wrong type here.")

    def _value(self, type_: Type) -> Typed:
        token, kind = self.peek(), kind_of(type_)
        value: Any
        if token[:1] == "%":
            value = Local(self.name("%"))
        elif token[:1] == "@" and kind == "p":
            value = Global(self.name("@"))
        elif token in _ZEROS or (token == "true" and type_ == BIT):
            value = 1 if self.take() == "true" else None
        elif token == "getelementptr" or token in CASTS or token in INTEGER_BINARY:
            value = self._operation(self.take(), bracketed=True)
            if value.type != type_:
                self.fail("a constant is not of its type.")
        elif kind in ("i", "f"):
            value = self.integer() if kind == "i" else self._float()
        elif token[:2] == 'c"' and type_ == Array(types.BYTE, len(unescaped(token))):
            value = unescaped(self.take())
        else:
            value = self._aggregate(type_)
        return Typed(type_, value)

    def _float(self) -> float:
        token = self.take()
        try:
            if token.startswith("0xH"):
                return struct.unpack(">e", bytes.fromhex(token[3:]))[0]
            return struct.unpack(">d", bytes.fromhex(token[2:].zfill(16)))[0] if token[:2] == "0x" else float(token)
        except (ValueError, struct.error):
            self.fail(f"{token!r} is no number.")

    def _aggregate(self, type_: Type) -> tuple[Typed, ...] | None:
        opener = self.take()
        packed = opener == "<" and self.accept("{")
        if isinstance(type_, Opaque) and type_.size:
            if opener == "<":
                self._listed(self.typed, ">")
            elif opener == "splat":
                self.skip_brackets()
            return None
        if not isinstance(type_, Array | Struct) or not (packed or opener in ("[", "{")):
            self.fail(f"{opener!r} is no value of its type.")
        items = self._listed(self.typed, "]" if opener == "[" else "}")
        self.expect(*[">"] * packed)
        count = type_.count if isinstance(type_, Array) else len(type_.members)
        if count != len(items) or [item.type for item in items] != [part for _, part in types.parts(type_)]:
            self.fail("a constant is not of its type.")
        return tuple(items)

    def _attributes(self) -> tuple[Type | None, int]:
        """Of a parameter or an argument: the struct that it passes by value, and its alignment."""
        by_value, alignment = None, 1
        while ((word := self.peek())[:1].isalpha() and not self._at_value(word)) or word[:1] == '"':
            self.take()
            if self.accept("="):
                self.take()
            elif word == "byval":
                self.expect("(")
                by_value = self.type()
                self.expect(")")
            elif word == "align":
                alignment = self._alignment(self.take())
            elif self.peek() == "(":
                self.skip_brackets()
        return by_value, alignment

    @staticmethod
    def _at_value(word: str) -> bool:
        return word in _ZEROS or word in CASTS or word in INTEGER_BINARY or word in ("true", "getelementptr", "splat")

    def _alignment(self, token: str) -> int:
        if not (token.isascii() and token.isdigit() and len(token) < 11 and int(token).bit_count() == 1):
            self.fail(f"{token!r} is no alignment.")
        return int(token)

    def _label(self) -> str:
        self.expect("label")
        return self.name("%")

    # ---- lines

    def instruction(self) -> Instruction:
        result = ""
        if self.peek(1) == "=":
            result = self.name("%")
            self.take()
        opcode = self.take()
        if opcode in ("tail", "musttail", "notail"):
            opcode = self.take()
        instruction = self._operation(opcode)
        if bool(result) == (instruction.type == VOID):
            self.fail("only an instruction with a result has a name.")
        instruction.result, instruction.location = result, instruction.location or self.after("!dbg")[1:]
        if alignment := self.after("align"):
            instruction.alignment = self._alignment(alignment)
        return instruction

    def _operation(self, opcode: str, bracketed: bool = False) -> Instruction:
        made = Instruction(opcode)
        if bracketed:
            while not self.accept("("):
                if self.take() == "inrange":
                    self.skip_brackets()
        if opcode in INTEGER_BINARY or opcode in FLOAT_BINARY or opcode in ("icmp", "fcmp"):
            made.words = self._words()
            left = self.typed("f" if opcode[0] == "f" else "*" if opcode == "icmp" else "i")
            self.expect(",")
            right = self.typed() if bracketed else self._value(left.type)
            if right.type != left.type or kind_of(left.type) == "aggregate" or (opcode[1:] == "cmp" and not made.words):
                self.fail("these cannot be its operands.")
            made.operands, made.type = [left, right], BIT if opcode.endswith("cmp") else left.type
        elif opcode in CASTS:
            self._words()
            made.operands = [self.typed(CASTS[opcode][0])]
            self.expect("to")
            made.type = self.type()
            self._check(made.type, CASTS[opcode][1])
        elif rule := _RULES.get(opcode):
            rule(self, made)
        else:  # Lowering refuses it, at the user's line.
            made.type = types.UNKNOWN if opcode not in ("resume", "indirectbr", "#dbg_label") else VOID
        self.expect(*[")"] * bracketed)
        return made

    def _operands(self, made: Instruction, *kinds: str) -> None:
        made.words += () if made.operands else self._words()
        for kind in kinds:
            self.expect(*[","] * bool(made.operands))
            made.operands.append(self.typed(kind))

    def _more_operands(self) -> bool:
        return self.peek() == "," and self.peek(1) not in ("align", "addrspace") and self.peek(1)[:1] != "!"

    def _ordering(self, made: Instruction) -> None:
        while self.peek() not in (",", ""):
            made.words += (self.take().strip('"'),)

    def _alloca(self, made: Instruction) -> None:
        made.subject, made.type = self.type(), POINTER
        if self._more_operands():
            self.take()
            made.operands = [self.typed("i")]

    def _load(self, made: Instruction) -> None:
        made.words, made.type = self._words(), self.type()
        self.expect(",")
        self._operands(made, "p")
        self._ordering(made)

    def _store(self, made: Instruction) -> None:
        self._operands(made, "*", "p")
        self._ordering(made)

    def _atomicrmw(self, made: Instruction) -> None:
        self._operands(made, "p", "*")
        self._ordering(made)
        made.type = made.operands[1].type

    def _cmpxchg(self, made: Instruction) -> None:
        self._operands(made, "p", "*", "*")
        self._ordering(made)
        made.type = types.laid_out([self._one_type(made.operands[1:]), BIT], False, "")

    def _one_type(self, operands: list[Typed]) -> Type:
        return operands[0].type if operands[0].type == operands[1].type else self.fail("its operands' types differ.")

    def _getelementptr(self, made: Instruction) -> None:
        self._words()
        made.subject, made.type = self.type(), POINTER
        self.expect(",")
        self._operands(made, "p")
        while self._more_operands():
            self._operands(made, "i")
        stepped = made.subject
        for index in made.operands[2:]:
            stepped = stepped.element if isinstance(stepped, Array) else self._member(stepped, index.value or 0)

    def _member(self, type_: Type, index: Any) -> Type:
        if isinstance(type_, Array) and index in range(type_.count):
            return type_.element
        if isinstance(type_, Struct) and isinstance(index, int) and index in range(len(type_.members)):
            return type_.members[index].type
        self.fail("the type has no such member.")

    def _select(self, made: Instruction) -> None:
        self._operands(made, "i", "*", "*")
        made.type = self._one_type(made.operands[1:])

    def _unary(self, made: Instruction) -> None:
        self._operands(made, "f" if made.opcode == "fneg" else "*")
        made.type = made.operands[0].type

    def _member_access(self, made: Instruction) -> None:
        self._operands(made, *"*" * (1 if made.opcode == "extractvalue" else 2))
        member = whole = made.operands[0].type
        while self._more_operands():
            self.take()
            made.indices += (self.integer(),)
            member = self._member(member, made.indices[-1])
        if not made.indices or (made.operands[1:] and made.operands[1].type != member):
            self.fail("it names no member of that type.")
        made.type = whole if made.operands[1:] else member

    def _phi(self, made: Instruction) -> None:
        self._words()
        made.type = self.type()
        while not made.labels or (self.peek(1) == "[" and self.accept(",")):
            self.expect("[")
            made.operands.append(self._value(made.type))
            self.expect(",")
            made.labels.append(self.name("%"))
            self.expect("]")

    def _call(self, made: Instruction) -> None:
        self._words()
        made.type = self.type()
        if self.peek() == "(":  # The parameters of a variadic function.
            self.skip_brackets()
        if self.accept("asm"):
            while self.peek()[:1] != '"':
                self.take()
            template = self.take()
            self.expect(",")
            made.opcode = "asm"
            made.words = tuple(unescaped(each).decode(errors="replace") for each in (template, self.take()))
        else:
            made.operands = [self._value(POINTER)]
        self.expect("(")
        arguments = self._listed(self._argument, ")")
        made.operands += [argument for argument, _ in arguments]
        made.indices = tuple(alignment for _, alignment in arguments)

    def _argument(self) -> tuple[Typed, int]:
        type_ = self.type()
        _, alignment = self._attributes()
        return self._value(type_), alignment

    def _br(self, made: Instruction) -> None:
        if self.peek() != "label":
            self._operands(made, "i")
            self.expect(",")
            made.labels.append(self._label())
            self.expect(",")
        made.labels.append(self._label())

    def _switch(self, made: Instruction) -> None:
        self._operands(made, "i")
        self.expect(",")
        made.labels.append(self._label())
        self.expect("[")
        while not self.accept("]"):
            made.operands.append(self.typed("i"))
            self._one_type([made.operands[0], made.operands[-1]])
            self.expect(",")
            made.labels.append(self._label())

    def _ret(self, made: Instruction) -> None:
        if not self.accept("void"):
            self._operands(made, "*")

    def _declare(self, made: Instruction) -> None:
        """Its word is the number of the variable's debug information."""
        self.expect("(")
        self._operands(made, "p")
        self.expect(",")
        made.words = (self.name("!"),)
        self.expect(",", "!DIExpression")
        self.skip_brackets()
        self.expect(",")
        made.opcode, made.location = "declare", self.name("!")

    def signature(self) -> Signature:
        words, result, name = self._words(), self.type(), self.name("@")
        self.expect("(")
        listed = self._listed(self._parameter, ")")
        parameters, is_kernel = [each for each in listed if each], "ptx_kernel" in words
        debug = self.after("!dbg")[1:]
        while self.peek()[:1] not in ("#", ""):
            self.take()
        return Signature(name, result, parameters, None in listed, is_kernel, _linkage(words), self.peek()[1:], debug)

    def _parameter(self) -> Parameter | None:
        if self.accept("..."):
            return None
        type_ = self.type()
        by_value, _ = self._attributes()
        if by_value and type_ != POINTER:
            self.fail("only a pointer can stand for a struct.")
        return Parameter(self.name("%"), type_, by_value)

    def definition(self) -> Definition:
        name, space, words = self.name("@"), 0, list[str]()
        while not words or words[-1] not in ("global", "constant"):
            words.append(self.take())
            if words[-1] == "addrspace":
                self.expect("(")
                space = self.integer()
        type_ = self.type()
        initial = None if self.peek() in (",", "") else self._value(type_)
        is_fixed = words[-1] == "constant" and "externally_initialized" not in words
        alignment = self._alignment(self.after("align") or "1")
        return Definition(name, type_, space, _linkage(words), is_fixed, initial, alignment, self.after("!dbg")[1:])


def _linkage(words: "tuple[str, ...] | list[str]") -> str:
    return next((word for word in words if word in _LINKAGES), "external")


_RULES: dict[str, Callable[[Parser, Instruction], None]] = {
    "alloca": Parser._alloca,
    "load": Parser._load,
    "store": Parser._store,
    "atomicrmw": Parser._atomicrmw,
    "cmpxchg": Parser._cmpxchg,
    "fence": Parser._ordering,
    "getelementptr": Parser._getelementptr,
    "select": Parser._select,
    "fneg": Parser._unary,
    "freeze": Parser._unary,
    "extractvalue": Parser._member_access,
    "insertvalue": Parser._member_access,
    "phi": Parser._phi,
    "call": Parser._call,
    "br": Parser._br,
    "switch": Parser._switch,
    "ret": Parser._ret,
    "unreachable": lambda parser, made: None,
    "#dbg_declare": Parser._declare,
}
