"""Places in a user's source, and how they are quoted in a message."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True, eq=False)
class Source:
    """The text of one kernel or device function."""

    filename: str
    function: str
    first_line: int
    lines: tuple[str, ...]


class Span(NamedTuple):
    """A stretch of one line. Columns count characters from 0, and `end` is exclusive."""

    source: Source
    line: int
    start: int
    end: int

    @property
    def line_text(self) -> str:
        return self.source.lines[self.line - self.source.first_line]

    @property
    def text(self) -> str:
        return self.line_text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.filename}:{self.line}"

    def quote(self, label: str = "") -> str:
        """The place, then the line with carets under the span."""
        line = self.line_text
        indent = len(line) - len(line.lstrip())
        before = len(line[indent : self.start].expandtabs(4))
        carets = "^" * max(1, len(self.text))
        gutter = " " * len(str(self.line))
        return (
            f"  {self}, in {self.source.function}\n"
            f"    {self.line} | {line[indent:].expandtabs(4).rstrip()}\n"
            f"    {gutter} | {' ' * before}{carets} {label}".rstrip()
        )
