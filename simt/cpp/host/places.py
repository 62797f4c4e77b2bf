"""From the addresses of host code to the user's source."""

import re
from codecs import BOM_UTF8
from collections.abc import Sequence
from functools import cache
from pathlib import Path

from simt.cpp import system, toolchain
from simt.cpp.build import Unit
from simt.cpp.system import Place
from simt.source import Source, Span

_ASSIGNMENT = re.compile(r"[-+*/%&|^]?=(?!=)|\+\+|--")
_LAUNCH = re.compile(r"<<<.*?>>>")
_BRACKETS = r"\((?:[^()]|\((?:[^()]|\([^()]*\))*\))*\)|\[(?:[^\[\]]|\[[^\[\]]*\])*\]"
_EXPRESSION = re.compile(rf"\*?\w+(?:(?:::|\.|->)\w+|{_BRACKETS})*")


class Places:
    def __init__(self, program: Path, units: Sequence[Unit]) -> None:
        self.base = 0  # Where the program was loaded.
        self._dropped = {tuple(place) for unit in units for place in unit.dropped}
        self._unused = {tuple(variable) for unit in units for variable in unit.unused}
        self._find = cache(lambda offset: system.place_of(program, offset))
        self._source = cache(_source)

    def _users(self, frames: Sequence[int]) -> list[Place]:
        """Each frame is an address just past an instruction's start, as a return address is."""
        found = (self._find(address - 1 - self.base) for address in frames if address > self.base)
        return [place for place in found if place and not toolchain.is_library(place[0])]

    def span(self, frames: Sequence[int]) -> Span | None:
        """The innermost frame of the user's, with the calls that led there."""
        return self.span_of(self._users(frames))

    def span_of(self, places: Sequence[Place]) -> Span | None:
        span = None
        for path, line, column in reversed(places):
            source, before = self._source(path), self._text_before((path, line, column))
            if line > len(source.lines):  # The file has gone or shrunk since the program was built.
                source = Source(source.filename, source.function, line, ("",))
            text = source.lines[line - source.first_line]
            whole_line = len(text) - len(text.lstrip()), len(text)
            span = Span(source, line, *(_stretch(text, len(before)) if column else whole_line), span)
        return span

    def drops_result(self, frames: Sequence[int]) -> bool:
        """Whether the compiler saw the result of this call go nowhere."""
        for place in self._users(frames):
            before = self._text_before(place)
            if place in self._dropped or (not place[2] and any(each[:2] == place[:2] for each in self._dropped)):
                return True
            if assigned := re.search(r"(\w+)\s*=\s*$", before):
                return self._is_unused(assigned[1], place)
            if not re.search(r"\breturn\s*$", before):
                break
        return False

    def _is_unused(self, name: str, place: Place) -> bool:
        path, line, _ = place
        lines, declaration = self._source(path).lines[:line], rf"\b(cudaError(_t)?|auto|int)\b[^;()]*\b{name}\b"
        declared = [number for number, text in enumerate(lines, 1) if re.search(declaration, text)]
        return bool(declared) and (path, declared[-1], name) in self._unused

    def _text_before(self, place: Place) -> str:
        """clang counts columns in bytes, and a byte order mark among them."""
        path, line, column = place
        text = "".join(self._source(path).lines[line - 1 : line])
        mark = 3 if line == 1 and text and Path(path).read_bytes().startswith(BOM_UTF8) else 0
        return text.encode()[: max(0, column - 1 - mark)].decode(errors="ignore")


def _stretch(text: str, at: int) -> tuple[int, int]:
    """What to mark. clang points at the start of a call or a read, and at the operator of an assignment."""
    if _ASSIGNMENT.match(text, at):
        targets = [each.span() for each in _EXPRESSION.finditer(text, 0, at) if not text[each.end() : at].strip()]
        return targets[0] if targets else (at, at + 1)
    found = _LAUNCH.match(text, at) or _EXPRESSION.match(text, at)
    return at, found.end() if found else at + 1


def _source(path: str) -> Source:
    file = Path(path)
    text = file.read_text("utf-8-sig", "replace") if file.is_file() else ""
    folder = file.parent if toolchain.is_saved_text(file) else Path.cwd()
    shown = file.relative_to(folder) if file.is_relative_to(folder) else file
    return Source(str(shown), "host code", 1, tuple(text.split("\n")))
