"""Finds the answers in a Python file, a notebook or a folder of them. Nothing here runs a learner's code."""

import os
import re
import tokenize
from collections.abc import Iterator
from pathlib import Path

from simt.course import catalog
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.cells import UNREADABLE, SavedNotebook, read_cells

SUFFIXES = (".py", ".cu", ".ipynb")
ANSWER_FOLDERS = {"puzzles", "notebooks"}
NOT_THE_LEARNERS = {"solutions", "site-packages", "__pycache__", "__MACOSX"}


def files_under(path: Path) -> list[Path]:
    """The files that may hold answers. In a copy of the course, only its own folders are searched."""
    if path.is_file():
        return [path]
    found = []
    for folder, subfolders, names in os.walk(path):
        is_copy = "puzzles" in subfolders and Path(folder).resolve().name not in ANSWER_FOLDERS
        wanted = ANSWER_FOLDERS if is_copy else set(subfolders) - NOT_THE_LEARNERS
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
    return next((entry for entry in catalog.entries(file.suffix.lower() == ".cu") if entry.name == name), None)


def _file_answers(file: Path, origin: str) -> Iterator[Answer]:
    if entry := puzzle_of(file):
        try:
            with tokenize.open(file) as stream:
                text = stream.read()
        except (OSError, SyntaxError, ValueError) as error:
            yield Answer(entry, origin, unreadable=f"{origin} cannot be read ({error}). Save it as UTF-8 text.")
        else:
            yield Answer.from_text(entry, text, origin, file.parent.resolve())


def _notebook_answers(file: Path, origin: str) -> Iterator[Answer]:
    try:
        notebook = SavedNotebook(origin, read_cells(file))
    except UNREADABLE as error:
        problem = f"{origin} is not a notebook that can be read ({type(error).__name__}: {error})."
        chapter = [
            entry for entry in catalog.entries(file.parent.name == "cpp") if entry.folder in catalog.plain(file.stem)
        ]
        yield from (Answer(entry, origin, unreadable=problem) for entry in chapter)
        return
    in_cpp = {entry: entry for entry in catalog.entries(cpp=True) if notebook.has_cpp}
    for entry in (in_cpp.get(each, each) for each in catalog.entries(None if notebook.has_cpp else False)):
        if entry in notebook.puzzles:
            yield Answer(entry, origin, notebook.text_for(entry), file.parent.resolve(), notebook=notebook)
