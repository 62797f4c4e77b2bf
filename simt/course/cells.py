"""A saved notebook's code cells, and which puzzles they speak of. Nothing here runs them."""

import json
import re
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from simt.course import catalog
from simt.course.catalog import Entry
from simt.course.cpp.code import is_cell

UNREADABLE = (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError)
_COMMENT_LINE = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_CHECK_BY_NAME = re.compile(r"""\bcheck\(\s*(?:name\s*=\s*)?["']([^"'\n]+)["']""")
_CHECK_BY_OTHER_MEANS = re.compile(r"""\bcheck\b(?!\(\s*["'])""")  # In a loop over names, or under another name.
_QUOTED = re.compile(r"""["']([\w. -]+)["']""")


@dataclass(frozen=True)
class Cell:
    position: int  # Among the code cells, from 1.
    source: str
    made_for: Entry | None = None
    run_number: int | None = None  # The N of its last `In [N]`.
    ran_cleanly: bool = False  # It was saved after a run that raised nothing.

    @cached_property
    def code(self) -> str:
        return _COMMENT_LINE.sub("", self.source)

    @cached_property
    def checks(self) -> set[Entry]:
        return _puzzles(_CHECK_BY_NAME.findall(self.code))

    @cached_property
    def puzzles(self) -> set[Entry]:
        return self.checks | {self.made_for} if self.made_for else self.checks


@dataclass(frozen=True)
class SavedNotebook:
    origin: str
    cells: tuple[Cell, ...]

    @cached_property
    def puzzles(self) -> set[Entry]:
        """Those that running it may check."""
        found = {entry for cell in self.cells for entry in cell.puzzles}
        code = "\n".join(cell.code for cell in self.cells)
        if _CHECK_BY_OTHER_MEANS.search(code):
            defined = set(re.findall(r"\b(?:def|void)\s+(\w+)", code))
            found |= {entry for entry in _puzzles(_QUOTED.findall(code)) if entry.kernel_name in defined}
        return found

    @cached_property
    def has_cpp(self) -> bool:
        return any(is_cell(cell.source) for cell in self.cells)

    @cached_property
    def worked_on(self) -> bool:
        """False if all its code is as the course gives it, so that there is no need to run it."""
        given = {source for entry in self.puzzles for source in _given_sources(entry.folder, self.has_cpp)}
        return any(cell.code.strip() and cell.source not in given for cell in self.cells)

    @property
    def orders(self) -> list[list[Cell]]:
        """From top to bottom; and as they were last run, if the learner went back and forth."""
        were_run = [cell for cell in self.cells if cell.run_number]
        as_run = sorted(were_run, key=lambda cell: cell.run_number or 0)
        return [list(self.cells)] if as_run == were_run else [list(self.cells), as_run]

    def text_for(self, entry: Entry) -> str:
        """The puzzle's own cells, and those above them that belong to no puzzle."""
        end = max((cell.position for cell in self.cells if entry in cell.puzzles), default=len(self.cells))
        return "\n".join(cell.source for cell in self.cells[:end] if entry in cell.puzzles or not cell.puzzles)


def read_cells(file: Path) -> tuple[Cell, ...]:
    """For a damaged file, raises one of UNREADABLE."""
    cells: list[Cell] = []
    for saved in json.loads(file.read_bytes())["cells"]:
        if saved["cell_type"] == "code":
            source = "".join(saved["source"]).replace("\r\n", "\n")
            made_for = catalog.lookup(saved.get("metadata", {}).get("simt", {}).get("puzzle", ""))
            if made_for in catalog.entries(cpp=True) and made_for and is_cell(source):
                made_for = made_for.written_in(cpp=True)
            run_number = int(saved.get("execution_count") or 0) or None
            raised = any(output["output_type"] == "error" for output in saved.get("outputs", ()))
            cells.append(Cell(len(cells) + 1, source, made_for, run_number, bool(run_number) and not raised))
    return tuple(cells)


def _puzzles(names: list[str]) -> set[Entry]:
    return {entry for name in names if (entry := catalog.lookup(name))}


@cache
def _given_sources(chapter: str, cpp: bool) -> set[str]:
    path = catalog.MATERIAL / catalog.notebooks(cpp) / f"{chapter}.ipynb"
    return {cell.source for cell in read_cells(path)} if path.exists() else set()
