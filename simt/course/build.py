"""Writes puzzles/ and notebooks/ from the definitions and solutions: `python -m simt.course.build [CHAPTER]`."""

import argparse
import base64
import html
import re
from functools import lru_cache
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from simt import files
from simt.course import catalog, lessons, start, stubs
from simt.course.catalog import CppEntry, Entry
from simt.course.cpp import code as cpp_code
from simt.course.cpp.spelling import names_respelt
from simt.course.drawing import examples
from simt.course.drawing.figures import Figure
from simt.course.drawing.svg import svg
from simt.course.puzzle import Code, Text
from simt.course.workspace import START_PAGE

SETUP = "import numpy as np\n\nimport simt\nfrom simt import course, cuda"
CPP_SETUP = "import numpy as np\n\nimport simt\nfrom simt import course\n\n%load_ext simt"
TO_START = f"[Start page]({START_PAGE.name})"
THE_END = (
    "That was the last chapter. `simt run` checks a program of your own in the same way, and with an NVIDIA card, "
    "`simt check --gpu` runs your answers on it."
)
KERNELSPEC = {"name": "python3", "display_name": "Python 3", "language": "python"}


def stub_file(entry: Entry) -> str:
    text = lessons.lesson(entry, _picture_in_text(entry), can_fold=False)
    commands = f"Grade it: simt check {entry.name}\nStuck?    simt hint {entry.name}"
    if entry.is_cpp:
        return cpp_code.commented(f"{lessons.heading(entry)}\n\n{text}\n\n{commands}") + f"\n{entry.stub}"
    raw = "r" if "\\" in text else ""
    docstring = f"{lessons.heading(entry)}\n\n{text}\n\n{commands}\n".replace('"""', "'''")
    return f'{raw}"""{docstring}"""\n\n{entry.stub}'


def _picture_in_text(entry: Entry) -> str:
    picture = lessons.tidy(entry.puzzle.picture)
    if picture and not picture.startswith("<svg"):
        return lessons.fenced(picture, "text")
    return "(The chapter's notebook has a picture here.)" if _picture(entry) else ""


@lru_cache(maxsize=None, typed=True)  # A puzzle equals its twin in the other language.
def _picture(entry: Entry) -> str:
    if figure := examples.figure_of(entry):
        if isinstance(entry, CppEntry):
            drawing = re.sub(r"cuda\.[^<]*", lambda label: html.escape(names_respelt(label[0])), svg(figure))
            return f"{_image(drawing, entry.puzzle.title)}\n\n_{entry.wording.text(figure.caption)}_"
        return _captioned(figure, entry.puzzle.title)
    picture = lessons.tidy(entry.puzzle.picture)
    if picture.startswith("<svg"):
        return _image(picture, entry.puzzle.title)
    return picture and lessons.fenced(picture, "text")


def _captioned(figure: Figure, title: str) -> str:
    return f"{_image(svg(figure), title)}\n\n_{figure.caption}_"


def _image(drawing: str, title: str) -> str:
    """JupyterLab shows no SVG that is attached to a cell or written in it, but does show one in a data URL."""
    return f"![A picture of: {title}](data:image/svg+xml;base64,{base64.b64encode(drawing.encode()).decode()})"


def _reading(text: str) -> Any:
    """A double click shows a Markdown cell's source, unless JupyterLab is told to keep it shut."""
    return new_markdown_cell(text, metadata={"editable": False})


def notebook(folder: str, solved: bool = False, cpp: bool = False) -> Any:
    """A chapter's notebook, with the stubs or with the solutions in its answer cells."""
    chapter = catalog.chapter(folder, cpp)
    before, after = _neighbours(folder, cpp)
    links = " · ".join(filter(None, [TO_START, before and f"Before: {before}", after and f"Next: {after}"]))
    opening, *rest = lessons.tidy(chapter.intro).split("\n\n")
    picture = [_captioned(figure, chapter.title)] if (figure := examples.introduction_of(folder)) else []
    intro = "\n\n".join([f"# {catalog.heading_of(folder)}", links, opening, *picture, *rest])
    cells = identified("start", [_reading(intro), new_code_cell(CPP_SETUP if cpp else SETUP)])
    entries = catalog.select(folder, cpp)
    shows = any("course.show(" in cell.source for entry in entries for cell in entry.puzzle.experiments)
    for entry in entries:
        offer = _offer_to_show(entry) if entry is entries[0] and not shows else []
        cells += identified(entry.name, [*_puzzle_cells(entry, solved), *map(_extra_cell, offer)])
    onwards = f"**Next: {after}** · {TO_START}" if after else f"{THE_END} {TO_START}"
    return notebook_of(cells + identified("end", list(map(_extra_cell, [*chapter.closing, Text(onwards)]))))


def notebook_of(cells: list[Any]) -> Any:
    return new_notebook(cells=cells, metadata={"kernelspec": KERNELSPEC, "language_info": {"name": "python"}})


def _neighbours(folder: str, cpp: bool) -> tuple[str, str]:
    """Links to the chapters on either side, or "" where there is none."""
    links = ["", *(f"[{catalog.heading_of(each)}]({each}.ipynb)" for each in catalog.folders(cpp)), ""]
    place = catalog.folders(cpp).index(folder) + 1
    return links[place - 1], links[place + 1]


def _offer_to_show(entry: Entry) -> list[Text | Code]:
    text = "Step through your kernel on the example. This works for every puzzle: put in its name."
    return [Text(text), Code(f'course.show("{entry.name}")')]


def identified(prefix: str, cells: list[Any]) -> list[Any]:
    """nbformat's own ids are random, and would make every build differ."""
    for position, cell in enumerate(cells):
        cell.id = f"{prefix}-{position}"
    return cells


def _puzzle_cells(entry: Entry, solved: bool) -> list[Any]:
    puzzle = entry.puzzle
    lesson = _reading(f"## {lessons.heading(entry)}\n\n{lessons.lesson(entry, _picture(entry), can_fold=True)}")
    # Each hint has a cell of its own, or a look at one cell's source would show them all.
    hints = [_reading(lessons.folded(f"Hint {at}", lessons.tidy(hint))) for at, hint in enumerate(puzzle.hints, 1)]
    return [lesson, *_answer_cells(entry, solved), *hints, *map(_extra_cell, puzzle.experiments)]


def _answer_cells(entry: Entry, solved: bool) -> list[Any]:
    check = f'course.check("{entry.name}")'
    metadata: dict[str, Any] = {"simt": {"puzzle": entry.name}}
    if isinstance(entry, CppEntry):
        code = cpp_code.solution_in(entry.marked) if solved else entry.stub
        metadata["tags"] = ["raises-exception"]  # "Run All" then goes on after a box that does not compile.
        return [new_code_cell(f"{cpp_code.MAGIC}\n{code.rstrip()}", metadata=metadata), new_code_cell(check)]
    code = stubs.without_docstring(entry.solution) if solved else entry.stub
    code = code.replace("from simt import cuda\n", "from simt import course, cuda\n")  # The cell then runs by itself.
    return [new_code_cell(f"{code}\n\n{check}", metadata=metadata)]


def _extra_cell(cell: Text | Code) -> Any:
    return (new_code_cell if isinstance(cell, Code) else _reading)(lessons.tidy(cell.source))


def chapter_files(folder: str, cpp: bool = False) -> dict[Path, str]:
    """Every generated file of a chapter, by its path from the top of the repository."""
    stub_files = {"puzzles" / entry.path: stub_file(entry) for entry in catalog.select(folder, cpp)}
    return {**stub_files, catalog.notebooks(cpp) / f"{folder}.ipynb": nbformat.writes(notebook(folder, cpp=cpp)) + "\n"}


def start_page(cpp: bool = False) -> str:
    return nbformat.writes(notebook_of(identified("start", start.cells(cpp)))) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("chapter", nargs="?", help="such as ch3; the default is every chapter")
    chapter = parser.parse_args().chapter
    for folder in [catalog.select(chapter, cpp=None)[0].folder] if chapter else catalog.folders(cpp=None):
        languages = [cpp for cpp in (False, True) if folder in catalog.folders(cpp)]
        texts = {
            catalog.MATERIAL / path: text for cpp in languages for path, text in chapter_files(folder, cpp).items()
        }
        for renamed in set(catalog.MATERIAL.glob(f"puzzles/{folder}/p[0-9]*")) - set(texts):
            renamed.unlink()
        for path, text in texts.items():
            files.write(path, text)
        print(f"{folder}: wrote {len(texts)} stubs and notebooks")
    for cpp in (False, True):
        files.write(catalog.MATERIAL / catalog.notebooks(cpp) / START_PAGE.name, start_page(cpp))


if __name__ == "__main__":
    main()
