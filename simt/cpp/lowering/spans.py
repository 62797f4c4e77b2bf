"""From the debug information's line and column to a stretch of the user's text."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cache, lru_cache
from pathlib import Path

from simt.cpp.llvm.debug import File, Node, file_of
from simt.cpp.symbols import Function
from simt.cpp.toolchain import is_saved_text
from simt.cpp.typos import Noted
from simt.ir.program import Program
from simt.source import Source, Span

_TOKEN = re.compile(
    r"""\d[\w.]*|\w+|"(?:\\.|[^"])*"|'(?:\\.|[^'])*'|->|::|\+\+|--|&&|\|\||(?:<<|>>|[-+*/%&|^<>=!])=?|\S"""
)
_ASSIGNMENT = re.compile(r"(<<|>>|[-+*/%&|^])?=|\+\+|--")
_KEYWORDS = {"if", "else", "for", "while", "do", "return", "switch", "case", "break", "continue", "goto"}
_PAIRS = {"(": ")", "[": "]"}
_LINKS = (".", "->", "::")
_LONGEST_FILE = 10_000_000  # Lines. `#line` can name any.

Token = re.Match[str]


class Spans:
    """`texts` has the files that are not to be read from the disk, by name."""

    def __init__(self, texts: Mapping[str, str], is_library: Callable[[str], bool]) -> None:
        self._texts, self._is_library = texts, cache(is_library)
        self._lines: dict[File, list[bytes]] = {}
        self._sources: dict[Function, dict[File, Source]] = {}
        self._spans: dict[tuple[Function, str, bool], Span | None] = {}

    def is_users(self, function: Function) -> bool:
        """Not a header's, and not one that the compiler wrote, such as a default constructor."""
        debug = function.debug
        return bool(debug) and "Artificial" not in debug.word("flags") and not self._is_library(file_of(debug).path)

    def of_function(self, function: Function) -> Span:
        """Its name, where it is defined."""
        file, line = file_of(function.debug), self._line(function.debug)
        span = Span(self._source(function, file), line, 0, 0)
        name = re.search(rf"\b{re.escape(function.debug.text('name').partition('<')[0])}\b", span.line_text)
        return span._replace(start=name.start(), end=name.end()) if name else span

    def of(self, function: Function, location: str, is_access: bool) -> Span | None:
        """An access is shown at what it reads or writes, though clang places it at the `=`."""
        key = function, location, is_access
        if key not in self._spans:
            node = function.unit.debug[location]
            file, self._spans[key] = file_of(node.link("scope")), None
            if node.number("line") and not self._is_library(file.path):
                source = self._source(function, file)
                self._spans[key] = self._at(file, source, self._line(node), node.number("column"), is_access)
        return self._spans[key]

    def _at(self, file: File, source: Source, line: int, byte: int, is_access: bool = False) -> Span:
        column = len(_decoded(b"".join(self._lines_of(file)[line - 1 : line])[: max(0, byte - 1)]))
        return Span(source, line, *stretch(source.lines[line - source.first_line], column, is_access))

    def typos_in(self, program: Program, noted: Iterable[Noted]) -> Iterator[tuple[Span, str]]:
        """Those in the functions that it runs. A lambda's lines are also those of the function around it."""
        used = {program.span.source, *(each.span.source for each in program.instructions())}
        files = [pair for sources in self._sources.values() for pair in sources.items() if pair[1] in used]
        files.sort(key=lambda pair: len(pair[1].lines))
        for typo, name, line, column in noted:
            for file, source in files:
                if Path(file.name).name == Path(name).name and 0 <= line - source.first_line < len(source.lines):
                    yield self._at(file, source, line, column), typo
                    break

    @staticmethod
    def _line(node: Node) -> int:
        return min(max(1, node.number("line")), _LONGEST_FILE)

    def _source(self, function: Function, file: File) -> Source:
        """The lines of a file that the function has code on."""
        sources = self._sources.setdefault(function, {})
        if file not in sources:
            names = {each.location for body in function.flow.blocks.values() for each in body}
            nodes = [function.unit.debug[name] for name in names]
            lines = [self._line(each) for each in nodes if each.number("line") and file_of(each.link("scope")) == file]
            lines += [self._line(function.debug)] * (file_of(function.debug) == file)
            first, last = min(lines), max(lines)
            text = [_decoded(line) for line in self._lines_of(file)[first - 1 : last]]
            name = Path(file.name).name if is_saved_text(file.path) else file.name
            sources[file] = Source(name, function.name, first, (*text, *[""] * (last - first + 1 - len(text))))
        return sources[file]

    def _lines_of(self, file: File) -> list[bytes]:
        """Columns count bytes. A file that is gone leaves its lines blank."""
        if file not in self._lines:
            try:
                text = self._texts[file.name].encode() if file.name in self._texts else Path(file.path).read_bytes()
            except (OSError, ValueError):
                text = b""
            self._lines[file] = text.splitlines()
        return self._lines[file]


def _decoded(line: bytes) -> str:
    return line.decode("utf-8-sig", "replace")


@lru_cache(maxsize=16)
def _tokens(line: str) -> list[Token]:
    return list(_TOKEN.finditer(line))


def stretch(line: str, column: int, is_access: bool) -> tuple[int, int]:
    """clang gives one point: the start of a name or a call, a member's name, or an operator."""
    tokens = _tokens(line)
    first = last = bisect_right(tokens, column, key=re.Match.end)
    if first == len(tokens):
        return column, column
    text = tokens[first][0]
    follows_operand = first > 0 and _ends_operand(tokens[first - 1][0])
    if is_access and _ASSIGNMENT.fullmatch(text) and follows_operand:
        first, last = _operand_start(tokens, first - 1), first - 1
        first -= first > 0 and tokens[first - 1][0] == "*"
    elif _is_name(text) or text == "(":
        first, last = _operand_start(tokens, first) if text != "(" else first, _operand_end(tokens, first)
    elif text in ("*", "&", "++", "--") and not follows_operand and first + 1 < len(tokens):
        last = _operand_end(tokens, first + 1)
    return tokens[first].start(), tokens[last].end()


def _is_name(text: str) -> bool:
    return text.isidentifier() and text not in _KEYWORDS


def _ends_operand(text: str) -> bool:
    return _is_name(text) or text[0].isdigit() or text in (")", "]", "++", "--")


def _partner(tokens: list[Token], place: int, step: int) -> int:
    """The bracket that matches this one, or the line's last token that way."""
    depth = 0
    while 0 <= place + step < len(tokens):
        depth += step * ((tokens[place][0] in _PAIRS) - (tokens[place][0] in _PAIRS.values()))
        if not depth:
            break
        place += step
    return place


def _operand_end(tokens: list[Token], place: int) -> int:
    place = _partner(tokens, place, 1)
    while place + 1 < len(tokens):
        following = tokens[place + 1][0]
        if following in _PAIRS:
            place = _partner(tokens, place + 1, 1)
        elif following in _LINKS and place + 2 < len(tokens):
            place += 2
        else:
            break
    return place


def _operand_start(tokens: list[Token], place: int) -> int:
    while True:
        place = _partner(tokens, place, -1) if tokens[place][0] in _PAIRS.values() else place
        text, before = tokens[place][0], tokens[place - 1][0] if place else ""
        if (text == "[" and before) or (text == "(" and _is_name(before)) or text in ("++", "--"):
            if not place:
                return place
            place -= 1
        elif before in _LINKS and place > 1:
            place -= 2
        else:
            return place
