"""Finds the answers in a Python file, a notebook or a folder of them. Nothing here runs a learner's code."""

import ast
import builtins
import json
import os
import re
import tokenize
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from simt.course import catalog, stubs
from simt.course.answers import Answer, Piece
from simt.course.catalog import Entry

SUFFIXES = (".py", ".ipynb")
NOT_THE_LEARNERS = {"solutions", "site-packages", "__pycache__", "__MACOSX"}
CHECK_CALL = re.compile(r"""^[^#\n]*\bcheck\(\s*["']([^"'\n]+)["']""", re.MULTILINE)
MAGIC_LINE = re.compile(r"^(\s*)(?:%%?[a-zA-Z]|![^=\n]).*$", re.MULTILINE)


def files_under(path: Path) -> list[Path]:
    """The files that may hold answers. In a copy of the course, only its own folders are searched."""
    if path.is_file():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        wanted = {"puzzles", "notebooks"} if "puzzles" in subfolders else set(subfolders) - NOT_THE_LEARNERS
        subfolders[:] = sorted(name for name in subfolders if name in wanted and not name.startswith("."))
        found += [Path(folder, name) for name in sorted(names) if not name.startswith(".")]
    return [file for suffix in SUFFIXES for file in found if file.suffix.lower() == suffix]


def answers_under(path: Path) -> list[Answer]:
    top = path.parent if path.is_file() else path
    return [answer for file in files_under(path) for answer in answers_in(file, file.relative_to(top).as_posix())]


def answers_in(file: Path, origin: str) -> list[Answer]:
    return list((_notebook_answers if file.suffix.lower() == ".ipynb" else _file_answers)(file, origin))


def puzzle_of(file: Path) -> Entry | None:
    """A file is known by the puzzle's name. The number before it may be missing, or from another version."""
    name = re.sub(r"^p\d+_", "", catalog.plain(file.stem))
    return next((entry for entry in catalog.entries() if entry.name == name), None)


def _file_answers(file: Path, origin: str) -> Iterator[Answer]:
    if entry := puzzle_of(file):
        try:
            with tokenize.open(file) as stream:
                text = stream.read()
        except (OSError, SyntaxError, ValueError) as error:
            yield Answer(entry, origin, unreadable=f"{origin} cannot be read ({error}). Save it as UTF-8 text.")
        else:
            yield Answer.from_text(entry, text, origin, str(file.parent))


@dataclass(frozen=True)
class Cell:
    """A code cell of a notebook."""

    position: int
    source: str
    tag: str | None  # The puzzle that the cell was made for.

    @cached_property
    def text(self) -> str:
        """The source without IPython's `%magic` and `!shell` lines, which have no part in an answer."""
        return self.source if _parse(self.source) else MAGIC_LINE.sub(r"\1pass", self.source)

    @cached_property
    def tree(self) -> ast.Module:
        return _parse(self.text) or ast.Module([], [])

    @cached_property
    def defines(self) -> set[str]:
        return set(_bound_names(self.tree, ast.FunctionDef))

    @cached_property
    def needs(self) -> set[str]:
        used = {node.id for node in ast.walk(self.tree) if isinstance(node, ast.Name)}
        return used - set(_bound_names(self.tree)) - set(vars(builtins))

    @cached_property
    def puzzles(self) -> set[str]:
        return {catalog.plain(name) for name in (self.tag, *CHECK_CALL.findall(self.source)) if name}


def _parse(text: str) -> ast.Module | None:
    try:
        return ast.parse(text)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return None


def _bound_names(node: ast.AST, not_inside: type | tuple[()] = ()) -> Iterator[str]:
    match node:
        case ast.FunctionDef(name=name) | ast.ClassDef(name=name) | ast.arg(arg=name):
            yield name
        case ast.Name(id=name, ctx=ast.Store()):
            yield name
        case ast.alias():
            yield node.asname or node.name.partition(".")[0]
    if not isinstance(node, not_inside):
        for child in ast.iter_child_nodes(node):
            yield from _bound_names(child, not_inside)


def _read_cells(file: Path) -> list[Cell]:
    cells = [cell for cell in json.loads(file.read_bytes())["cells"] if cell["cell_type"] == "code"]
    return [
        Cell(position, "".join(cell["source"]).replace("\r\n", "\n"), cell["metadata"].get("simt", {}).get("puzzle"))
        for position, cell in enumerate(cells, 1)
    ]


def _notebook_answers(file: Path, origin: str) -> Iterator[Answer]:
    try:
        cells = _read_cells(file)
    except (OSError, ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        problem = f"{origin} is not a notebook that can be read ({type(error).__name__}: {error})."
        chapter = [entry for entry in catalog.entries() if entry.folder in catalog.plain(file.stem)]
        yield from (Answer(entry, origin, unreadable=problem) for entry in chapter)
        return
    for entry in catalog.entries():
        if own := _answer_cell(entry, cells):
            needed = _with_needs(own, cells, set(stubs.function_names(entry.stub)), [])
            pieces = tuple(Piece(f"{origin}, code cell {cell.position}", cell.text) for cell in needed)
            yield Answer(entry, origin, pieces, str(file.parent))


def _answer_cell(entry: Entry, cells: list[Cell]) -> Cell | None:
    """The last cell with the puzzle's kernel in it, preferring one that names the puzzle and has been worked on."""
    named = [cell for cell in cells if entry.name in cell.puzzles]
    if not named:
        return None
    kernel = re.compile(rf"\bdef\s+{entry.kernel_name}\b")
    candidates = [cell for cell in cells if kernel.search(cell.source) and (cell in named or not cell.puzzles)]
    worked_on = [cell for cell in candidates if not stubs.is_untouched(cell.text, entry.stub)]
    return ([cell for cell in worked_on if cell in named] or worked_on or candidates or named)[-1]


def _with_needs(cell: Cell, cells: list[Cell], also: set[str], taken: list[Cell]) -> list[Cell]:
    """The cell, after those that define what it uses. Running only these keeps a broken cell to its own puzzle."""
    taken.append(cell)
    earlier = [other for other in reversed(cells) if other.position < cell.position]
    # Another puzzle's cell may be broken, so it is the last resort.
    choices = sorted(earlier + cells[cell.position :], key=lambda other: bool(other.puzzles))
    ordered = []
    for name in sorted(cell.needs | (also - cell.defines)):
        provider = next((other for other in choices if name in other.defines), None)
        if provider and provider not in taken:
            ordered += _with_needs(provider, cells, set(), taken)
    return [*ordered, cell]
