"""printf. clang turns it into vprintf, whose second argument points to a struct of the others."""

import io
import math
import re
import sys
from collections.abc import Iterator
from typing import Any

from simt.cpp.llvm import types
from simt.cpp.llvm.types import PointerTo
from simt.cpp.lowering.call import Call, literal_at
from simt.cpp.lowering.values import Pointer
from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32
from simt.ir.builder import Operand

_FIELD = re.compile(r"%([-+ #0]*)(\*|[0-9]{0,4})(?:\.(\*|[0-9]{0,4}))?(hh|h|ll|l|z|j|t|L|)([diouxXeEfFgGaAcsp%])")
_BITS = {"hh": 8, "h": 16, "": 32}
_WIDEST = 9999


class RawOutput(io.StringIO):
    """A stdout on its way to a program's own. It takes bytes that are no UTF-8, as Python's surrogates for them."""


class Format(str):
    """The template of a Print that formats as C does. Its first value is the format if it is empty itself."""

    def __mod__(self, values: Any) -> str:
        remaining = iter(values)
        text = _FIELD.sub(lambda field: _render(field, remaining), _by_byte(self or next(remaining) or ""))
        return text.encode("latin-1").decode(errors="surrogateescape" if type(sys.stdout) is RawOutput else "replace")


def _by_byte(text: str) -> str:
    """A character for each byte, which is what %c gives, and what a width or a precision counts."""
    return text.encode(errors="surrogateescape").decode("latin-1")


def vprintf(c: Call) -> Operand:
    template, packed = c.argument(0, Pointer), c.argument(1, Pointer)
    text = literal_at(template, errors="surrogateescape")
    leaves = types.leaves(packed.pointee) if packed.pointee else []
    values = [c.memory.load(packed.plus(offset), leaf) for offset, leaf in leaves]
    letters = "s" * len(values) if text is None else _letters(text)
    args: list[Operand] = []
    strings = []
    for letter, value in [*[("s", template)] * (text is None), *zip(letters, values, strict=False)]:
        if letter == "s" and isinstance(value, Pointer):
            pointer = c.memory.pointers.in_memory(value)
            strings.append(len(args))
            args += [c.memory.pointers.buffer(pointer), c.memory.pointers.position(pointer, 1)]
        else:
            args.append(c.address(value))
    if text != "":
        c.b.emit(ir.Print, (), *args, template=Format(text or ""), strings=tuple(strings), is_strict=True)
    return c.b.constant(sum(isinstance(leaf, types.Number | PointerTo) for _, leaf in leaves), INT32)


def _letters(text: str) -> str:
    """What each argument is for."""
    return "".join("*" * field[0].count("*") + field[5].strip("%") for field in _FIELD.finditer(text))


def _render(field: re.Match[str], values: Iterator[Any]) -> str:
    flags, width, precision, length, letter = field.groups()
    if letter == "%":
        return "%"
    if width == "*":
        given = _whole(next(values, 0), 32, True)
        flags, width = flags + "-" * (given < 0), str(min(abs(given), _WIDEST) or "")
    if precision == "*":
        given = _whole(next(values, 0), 32, True)
        precision = None if given < 0 else str(min(given, _WIDEST))
    value: Any = next(values, field)
    digits = None if precision is None else int(precision or 0)
    if value is field:  # The call has too few arguments.
        return field[0]
    sign = prefix = ""
    if letter == "c":
        body = chr(_whole(value, 8, False))
    elif letter == "s":
        body = _by_byte(value)[:digits] if isinstance(value, str) else "(null)"
    elif letter == "p":
        body = hex(address) if (address := _whole(value, 64, False)) else "(nil)"
    elif letter in "diouxX":
        number = _whole(value, _BITS.get(length, 64), letter in "di")
        sign = _sign(number < 0, flags) if letter in "di" else ""
        body = format(abs(number), letter if letter in "oxX" else "d") if number or digits != 0 else ""
        body = body.zfill(max(digits or 0, len(body) + ("#" in flags and letter == "o" and body != "0")))
        prefix = f"0{letter}" if "#" in flags and letter in "xX" and number else ""
        flags = flags if digits is None else flags.replace("0", "")
    else:
        real = float(value) if isinstance(value, float) or getattr(value, "dtype", INT32).kind == "f" else 0.0
        sign, body = _sign(math.copysign(1, real) < 0, flags), _real(abs(real), letter.lower(), digits, "#" in flags)
        prefix = "0x" if letter in "aA" and math.isfinite(real) else ""
        prefix, body = (prefix.upper(), body.upper()) if letter.isupper() else (prefix, body)
        flags = flags if math.isfinite(real) else flags.replace("0", "")
    if "-" in flags:
        return (sign + prefix + body).ljust(int(width or 0))
    if "0" in flags and letter not in "csp":
        return sign + prefix + body.zfill(int(width or 0) - len(sign + prefix))
    return (sign + prefix + body).rjust(int(width or 0))


def _whole(value: Any, bits: int, is_signed: bool) -> int:
    number = int(value) if not isinstance(value, str | None) and math.isfinite(value) else 0
    half = is_signed << (bits - 1)
    return (number + half) % (1 << bits) - half


def _sign(is_negative: bool, flags: str) -> str:
    return "-" if is_negative else "+" if "+" in flags else " " * (" " in flags)


def _real(value: float, letter: str, digits: int | None, keeps_point: bool) -> str:
    if letter != "a" or not math.isfinite(value):
        return format(value, f"{'#' * keeps_point}.{6 if digits is None else digits}{letter.replace('a', 'f')}")
    mantissa, exponent = value.hex()[2:].split("p")
    shown = mantissa.replace(".", "").ljust(14, "0")
    if digits is None:
        shown = shown[0] + shown[1:].rstrip("0")
    else:
        shown = f"{round(int(shown, 16) / 16 ** max(0, 13 - digits)):0{min(digits, 13) + 1}x}".ljust(digits + 1, "0")
    return f"{shown[0]}{'.' * (len(shown) > 1 or keeps_point)}{shown[1:]}p{exponent}"
