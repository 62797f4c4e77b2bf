"""Places in a user's source, and how they are quoted in a message."""

import sys
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

_MOST_CALLS = 4


def shown_name(filename: str) -> str:
    """A notebook cell's code has the name of a temporary file. This calls it "Cell In[3]", as a traceback does."""
    shell = (ipython := sys.modules.get("IPython")) and ipython.get_ipython()
    return " ".join((shell and shell.compile.format_code_name(filename)) or [filename])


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
    caller: "Span | None" = None  # In a device function, the call that led here.

    @property
    def place(self) -> "Span":
        """The same stretch, however it was reached."""
        return self._replace(caller=None)

    @property
    def line_text(self) -> str:
        return self.source.lines[self.line - self.source.first_line]

    @property
    def text(self) -> str:
        return self.line_text[self.start : self.end]

    def __str__(self) -> str:
        return f"{self.source.filename}:{self.line}"

    @property
    def callers(self) -> list["Span"]:
        """From the innermost call outwards."""
        return [self.caller, *self.caller.callers] if self.caller else []

    @property
    def calls(self) -> str:
        """Such as ", called from line 12, from kernel.py:30", or nothing."""
        places = [
            f"line {call.line}" if call.source.filename == inner.source.filename else str(call)
            for inner, call in pairwise([self, *self.callers])
        ]
        if len(places) > _MOST_CALLS:
            places[_MOST_CALLS - 2 : -1] = ["..."]
        return f", called from {', from '.join(places)}" if places else ""

    def quote(self, label: str = "") -> str:
        """The place, then the line with carets under the span."""
        line = self.line_text
        indent = len(line) - len(line.lstrip())
        before = len(line[indent : self.start].expandtabs(4))
        carets = "^" * max(1, len(self.text))
        gutter = " " * len(str(self.line))
        return (
            f"  {self}, in {self.source.function}{self.calls}\n"
            f"    {self.line} | {line[indent:].expandtabs(4).rstrip()}\n"
            f"    {gutter} | {' ' * before}{carets} {label}".rstrip()
        )
