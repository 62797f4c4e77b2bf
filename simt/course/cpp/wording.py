"""A puzzle's or a chapter's one text, as a learner of C++ reads it."""

import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from simt.course.cpp import code, spelling
from simt.course.puzzle import Chapter, Code, Puzzle, Text

_WIDTH = 116
_PYTHON_KERNEL = re.compile(r"@cuda\.jit\n.*?\n\n\n?(?=\S)", re.DOTALL)
_BLOCK_START = re.compile(r"\n(?=- |\d\. )")
_AXES = {"size": "cells", "shape[0]": "rows", "shape[1]": "columns"}

# The commonest extents: of `a`, and of an `out` that is like it.
CELLS = {"n": "a.size out.size"}
ROWS = {"rows": "a.shape[0] out.shape[0]", "columns": "a.shape[1] out.shape[1]"}


@dataclass(frozen=True)
class InCpp:
    """What C++ needs besides a solution. docs/teaching.md describes the fields."""

    extents: Mapping[str, str] = field(default_factory=dict)
    says: Mapping[str, str] = field(default_factory=dict)
    kernel: str = ""
    counts: Mapping[str, str] = field(default_factory=dict)
    respells: bool = True  # False for a puzzle in C++ only.

    def extent(self, name: str, arrays: Mapping[str, Any]) -> int:
        """The value of one of a kernel's last parameters, from the arrays that it is given."""
        array, axis = next(pair for each in self.extents[name].split() if (pair := each.split("."))[0] in arrays)
        return int(arrays[array].size if axis == "size" else arrays[array].shape[int(axis[-2])])

    def text(self, text: str, spans: Mapping[str, str] | None = None) -> str:
        """Markdown, with what `says` replaces, and the rest respelt."""
        if not self.respells:
            return textwrap.dedent(text).strip()
        names = {each: name for name, spellings in self.extents.items() for each in spellings.split()}
        paragraphs = self._swapped(textwrap.dedent(text).strip()).split("\n\n")
        parts = []
        for paragraph in filter(None, map(str.strip, paragraphs)):
            if paragraph.startswith(("|", "```", "#")):
                parts.append(spelling.respelt(paragraph, spans or {}, names))
            else:
                items = (" ".join(item.split()) for item in _BLOCK_START.split(paragraph))
                parts.append("\n".join(_filled(spelling.respelt(item, spans or {}, names)) for item in items))
        return "\n\n".join(parts)

    def _swapped(self, text: str) -> str:
        for old, new in self.says.items():
            text = passage(old).sub(new.replace("\\", r"\\"), text)
        return text

    def puzzle(self, puzzle: Puzzle) -> Puzzle:
        def text(source: str) -> str:
            return self.text(source, puzzle.cuda_c)

        return replace(
            puzzle,
            title=text(puzzle.title),
            lesson=text(puzzle.lesson),
            task=f"{text(puzzle.task)}\n\n{self._on_extents()}".rstrip(),
            hints=list(map(text, puzzle.hints)),
            picture=spelling.names_respelt(puzzle.picture),
            cuda_c={},
            limits=[replace(limit, why=" ".join(text(limit.why).split())) for limit in puzzle.limits],
            experiments=list(self._cells(puzzle.experiments)),
        )

    def chapter(self, chapter: Chapter) -> Chapter:
        return replace(chapter, intro=self.text(chapter.intro), closing=list(self._cells(chapter.closing)))

    def _on_extents(self) -> str:
        sources = {name: spellings.split()[0].split(".") for name, spellings in self.extents.items()}
        parts = [
            f"`{name}` is the number of {self.counts.get(name) or f'{_AXES[axis]} of `{array}`'}"
            for name, (array, axis) in sources.items()
        ]
        return _filled(f"{'; '.join(parts)}.") if parts else ""

    def _cells(self, cells: Sequence[Text | Code]) -> Iterator[Text | Code]:
        """Launches stay in Python. A kernel that a cell defines moves to a C++ cell before it."""
        for cell in cells:
            if isinstance(cell, Text):
                yield Text(self.text(cell.source))
                continue
            if "@cuda.jit" in cell.source:
                yield Code(f"{code.MAGIC}\n{textwrap.dedent(self.kernel).strip()}")
            yield Code(_PYTHON_KERNEL.sub("", self._swapped(textwrap.dedent(cell.source))))


def passage(words: str) -> re.Pattern[str]:
    """Matches the words however their lines are broken. `…` stands for any text between two of them."""
    pieces = (r"\s+".join(map(re.escape, piece.split())) for piece in words.split("…"))
    return re.compile(".*?".join(pieces), re.DOTALL)


def _filled(paragraph: str) -> str:
    """Code is kept on one line, where its `-` or `*` cannot be taken for the start of a list."""
    tied = re.sub(r"`[^`]+`", lambda span: span[0].replace(" ", "\0"), paragraph)
    indent = "  " if _BLOCK_START.match(f"\n{paragraph}") else ""
    lines = textwrap.fill(tied, _WIDTH, subsequent_indent=indent, break_long_words=False, break_on_hyphens=False)
    return lines.replace("\0", " ")
