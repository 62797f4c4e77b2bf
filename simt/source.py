"""Places in a user's source, and how they are quoted in a message."""

import dis
import os
import re
import sys
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from types import CodeType
from typing import Any, NamedTuple

_MOST_CALLS = 4
_HEAD_OF_CELL = re.compile(r"([ \t\r]*(%%.*)?\n)+")  # Cell magics and blank lines.


class CellBody(NamedTuple):
    """What IPython compiled of a notebook's cell, and how many lines it took off the top."""

    name: str
    skipped: int
    text: str


def ipython_shell() -> Any:
    """None outside IPython, which is not imported for the question."""
    return (ipython := sys.modules.get("IPython")) and ipython.get_ipython()


def in_notebook() -> bool:
    return hasattr(ipython_shell(), "kernel")


def cell_bodies() -> Iterator[CellBody]:
    """The latest first. IPython keeps no source for the code below `%%time`, but its history has the whole cell."""
    shell = ipython_shell()
    for number, cell in reversed([*enumerate(shell.history_manager.input_hist_raw if shell else ())]):
        if head := _HEAD_OF_CELL.match(cell):
            name = getattr(shell, "cell_names", {}).get(number, f"Cell In[{number}]")
            yield CellBody(name, head[0].count("\n"), _transformed(shell, cell[head.end() :]))


@lru_cache(maxsize=4096)
def _transformed(shell: Any, text: str) -> str:
    """Each new kernel is looked for in all the history, so a long session would get slower and slower."""
    return shell.transform_cell(text)


def lines_below_a_magic(code: CodeType) -> list[str]:
    """Of the latest cell that has the names which this code reads, each in its place. There may be none."""
    loads = (each for each in dis.get_instructions(code) if each.opname in ("LOAD_NAME", "LOAD_GLOBAL", "LOAD_FAST"))
    # The compiler and `%%timeit` add names of their own.
    names = [(each.argval.encode(), *each.positions) for each in loads if each.positions and each.argval[0].isalpha()]
    for body in cell_bodies() if names else ():
        lines = dict(enumerate(body.text.encode().splitlines(), 1))
        if all(lines.get(line or 0, b"")[start:end] == name for name, line, _, start, end in names):
            return [line.decode() for line in body.text.encode().splitlines(keepends=True)]
    return []


def as_shown(filename: str, lines: Sequence[str]) -> tuple[str, int]:
    """The name by which the user knows compiled text, such as "Cell In[3]", and what to add to its line numbers."""
    shell = ipython_shell()
    label = shell and shell.compile.format_code_name(filename)
    name = " ".join(label or [filename])
    if shell and (label or not os.path.isfile(filename)):
        text = "".join(lines)
        bodies = [body for body in cell_bodies() if body.text == text]
        # A cell that ran as it stands keeps its name, even if another has the same text below a magic.
        if bodies and not (label and _ran_as_it_stands(shell, label[1], text)):
            return next((body for body in bodies if body.name == name), bodies[0])[:2]
    return name, 0


def _ran_as_it_stands(shell: Any, label: str, text: str) -> bool:
    cells = enumerate(shell.history_manager.input_hist_raw)
    cell = next((cell for number, cell in cells if label == f"In[{number}]"), "\n")
    return not _HEAD_OF_CELL.match(cell) and shell.transform_cell(cell) == text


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
