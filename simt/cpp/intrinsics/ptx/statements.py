"""One statement of PTX, and the registers that it reads and writes."""

import ast
import operator
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from functools import partial
from typing import Any, NoReturn, TypeVar

import numpy as np

from simt.cpp.intrinsics import emitting
from simt.cpp.intrinsics.ptx.specials import SPECIALS
from simt.cpp.lowering.call import Call
from simt.cpp.lowering.values import Pointer, Scalar
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import BOOL, FLOAT16, FLOATS, INT64, SIGNED, UINT16, UINT32, UNSIGNED
from simt.ir.builder import Operand
from simt.ir.opcodes import Op
from simt.ir.values import LaneFunction

F = TypeVar("F", bound=Callable[..., Any])

INSTRUCTIONS: dict[str, Callable[["Statement"], None]] = {}
INTEGER_KINDS = {
    f"{letter}{8 * each.itemsize}": each for letter in "bus" for each in (SIGNED if letter == "s" else UNSIGNED)
}
KINDS = INTEGER_KINDS | {f"f{8 * each.itemsize}": each for each in (FLOAT16, *FLOATS)}
KINDS |= {"pred": BOOL, "bf16": UINT16, "f16x2": UINT32, "bf16x2": UINT32, "tf32": UINT32}

_OPERAND = re.compile(r"(?:\{[^}]*\}|\[[^\]]*\]|[^,])+")
_FLOAT_BITS = re.compile(r"0[fF]([\da-fA-F]{8})|0[dD]([\da-fA-F]{16})")
_OPERATORS: dict[type, Callable[..., Any]] = {
    **{ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.USub: operator.neg},
    **{ast.BitAnd: operator.and_, ast.BitOr: operator.or_, ast.BitXor: operator.xor, ast.Invert: operator.invert},
    **{ast.LShift: lambda x, count: x << count % 64, ast.RShift: operator.rshift, ast.UAdd: operator.pos},
}


def instruction(names: str, *settings: Any) -> Callable[[F], F]:
    """For each of the names, the function is called with the settings and then the statement."""

    def register(function: F) -> F:
        INSTRUCTIONS.update(dict.fromkeys(names.split(), partial(function, *settings)))
        return function

    return register


class Registers:
    """The operands of one asm statement, as $0, $1 and so on, and the registers that it declares."""

    def __init__(self, call: Call) -> None:
        self._call, self._b = call, call.b
        self.values: dict[str, Scalar] = {}
        self.is_a_loop = False

    def scalar(self, text: str, dtype: np.dtype) -> Scalar:
        if text in self.values:
            return self.values[text]
        if text.startswith("!"):
            return self._b.unary(Op.NOT, self.number(text[1:].strip(), BOOL))
        if text in SPECIALS:
            return SPECIALS[text](self._call)
        if bits := _FLOAT_BITS.fullmatch(text):
            size = len(bits[1] or bits[2]) // 2
            value = np.array(int(text[2:], 16), f"u{size}").view(f"f{size}")[()]
            return self._b.constant(value, dtype if dtype.kind == "f" else value.dtype)
        number = self.constant(text)
        return self._b.constant(number, dtype) if dtype.kind == "f" else self._b.integer(int(number), dtype)

    def number(self, text: str, dtype: np.dtype) -> Operand:
        """A register that is wider than the type gives its low bits."""
        b, value = self._b, self._call.address(self.scalar(text, dtype))
        if BOOL in (dtype, value.type):
            return b.convert(value, dtype)
        if value.type.itemsize != dtype.itemsize:
            bits = value if value.type.kind != "f" else b.bits_as(value, np.dtype(f"u{value.type.itemsize}"))
            value = b.convert(bits, np.dtype(f"u{dtype.itemsize}"))
        return b.bits_as(value, dtype)

    def output(self, place: int, dtype: np.dtype) -> Scalar:
        if (value := self.values.get(f"${place}")) is None:
            return self._b.emit(ir.Unset, (dtype,), variable=f"operand %{place} of the inline PTX")[0]
        return value if isinstance(value, Pointer) else self.number(f"${place}", dtype)

    def constant(self, text: str) -> Any:
        """A literal, or arithmetic on literals and on operands that are known now."""

        def known(match: re.Match[str]) -> str:
            value = getattr(self.values.get(match[0]), "constant", None)
            return match[0] if value is None else f"({value})"

        def value_of(node: ast.AST) -> Any:
            if isinstance(node, ast.BinOp):
                return _OPERATORS[type(node.op)](value_of(node.left), value_of(node.right))
            if isinstance(node, ast.UnaryOp):
                return _OPERATORS[type(node.op)](value_of(node.operand))
            return +ast.literal_eval(node)

        python = re.sub(r"(?<![\w.])0(?=\d)", "0o", re.sub(r"(?<=[\da-fA-F])[uU]\b", "", re.sub(r"\$\d+", known, text)))
        with suppress(SyntaxError, ValueError, KeyError, TypeError, RecursionError):
            return value_of(ast.parse(python.strip(), mode="eval").body)
        self._call.fail(
            f"simt does not know {text.replace('$', '%')} in this inline PTX. It takes constants, the common special "
            "registers, and operands and registers that this same asm statement has set."
        )


class Statement:
    """Each modifier must be taken by whatever runs the statement, so that none is silently ignored."""

    def __init__(self, call: Call, registers: Registers, text: str) -> None:
        self.call, self.b, self.registers = call, call.b, registers
        self.name, rest = re.findall(r"([\w.:]*)(.*)", text, re.DOTALL)[0]
        self.words = self.name.removeprefix(".").split(".")
        self.operands = [each.strip() for each in _OPERAND.findall(rest.strip())]
        self._left = list(self.words)

    def refuse(self) -> NoReturn:
        self.call.fail(f"simt leaves out the PTX instruction {self.name}.")

    def finish(self) -> None:
        if self._left:
            self.refuse()

    # ---- modifiers

    def take(self, *options: str) -> str:
        """The first modifier that is left and is one of these; nothing if there is none."""
        found = next((word for word in self._left if word in options), "")
        if found:
            self._left.remove(found)
        return found

    def need(self, *options: str) -> str:
        return self.take(*options) or self.refuse()

    def take_all(self, options: Iterable[str]) -> None:
        for option in options:
            self.take(option)

    def take_hints(self) -> None:
        """They change only how quickly memory answers."""
        self.take_all(["ca", "cg", "cs", "lu", "cv", "wb", "wt", "nc"])
        self.take_all([word for word in self._left if word.startswith(("L1::", "L2::"))])

    def dtype(self, options: Iterable[str] = KINDS) -> np.dtype:
        return KINDS[self.need(*options)]

    # ---- operands

    def operand(self, place: int) -> str:
        if place >= len(self.operands):
            self.call.fail(f"{self.name} needs more operands than this inline PTX gives it.")
        return self.operands[place]

    def read(self, place: int, dtype: np.dtype) -> Operand:
        return self.registers.number(self.operand(place), dtype)

    def inputs(self, *dtypes: np.dtype) -> list[Operand]:
        return [self.read(place, dtype) for place, dtype in enumerate(dtypes, 1)]

    def vector(self, place: int, count: int | None = None) -> list[str]:
        names = [each.strip() for each in self.operand(place).strip("{}").split(",")]
        if count not in (None, len(names)):
            self.call.fail(f"Operand {place + 1} of {self.name} must have {count} registers, not {len(names)}.")
        return names

    def read_vector(self, place: int, dtype: np.dtype, count: int | None = None) -> list[Operand]:
        return [self.registers.number(name, dtype) for name in self.vector(place, count)]

    def write(self, *values: Scalar) -> None:
        """To the first operand. A second value goes to the predicate in `d|p`, if there is one."""
        self.registers.values.update(zip(map(str.strip, self.operand(0).split("|")), values, strict=False))

    def write_vector(self, values: Sequence[Operand]) -> None:
        self.registers.values.update(zip(self.vector(0, len(values)), values, strict=True))

    def apply(self, result: np.dtype, function: LaneFunction, *args: Operand) -> Operand:
        return emitting.apply(self.call, self.name, result, function, *args)

    def _address(self, place: int) -> tuple[Scalar, int]:
        base, rest = re.findall(r"\s*([^\s+-]*)(.*)", self.operand(place).strip("[]"), re.DOTALL)[0]
        return self.registers.scalar(base, INT64), int(self.registers.constant(f"0{rest}"))

    def pointer(self, place: int, is_shared: bool) -> Pointer:
        """What an operand such as [%1 + 16] leads to."""
        base, offset = self._address(place)
        if not isinstance(base, Pointer):
            base = self.call.memory.window.pointer(base) if is_shared else self.call.pointer(base)
        return self.call.moved(base, self.b.constant(offset)) if offset else base

    def shared_address(self, place: int, is_shared: bool) -> Operand:
        base, offset = self._address(place)
        window = self.call.memory.window
        if isinstance(base, Pointer) or not is_shared or window.origin(base):
            return window.address(self.pointer(place, is_shared))
        return self.b.by(Op.ADD, base, offset)

    def take_space(self) -> bool:
        """Whether its addresses are within shared memory. Those of the other spaces are generic ones here."""
        return self.take("global", "local", "const", "shared", "shared::cta", "shared::cluster").startswith("shared")
