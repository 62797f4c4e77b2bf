"""The start page, a notebook that shows a learner's progress before it is run; and where they left off."""

import contextlib
from pathlib import Path
from typing import Any

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_output

from simt import files
from simt.course import catalog
from simt.course.catalog import Entry
from simt.course.cells import UNREADABLE, read_cells
from simt.course.standing import Standing
from simt.course.workspace import START_PAGE
from simt.errors import SimtError

WELCOME = """\
# GPU programming, by puzzles

You write real GPU code, and a simulator runs it, so you need no GPU. Each chapter is a notebook: read a lesson, fill in
the box of code below it, and press Shift+Enter to have it graded. Save with Ctrl+S."""
SHOW_PROGRESS = "from simt import course\n\ncourse.progress()  # Click here and press Shift+Enter to update the table."

WHERE_KEPT = """\
## Where your work is kept

If you started with `simt lab`, it is in your course folder. If you opened a link, it is **only in this browser, on this
computer**: a reload keeps it, but a private window, a guest login or clearing the site's data loses it. To keep a copy
or to hand it in, run this cell and click its link. `simt check simt-course.zip` grades that file."""
DOWNLOAD = "from simt import course\n\ncourse.download()"


def cells(cpp: bool = False) -> list[Any]:
    progress = new_code_cell(SHOW_PROGRESS, outputs=[_output(Standing({}, cpp=cpp))])
    welcome = WELCOME.replace("press Shift+Enter", "press Shift+Enter twice") if cpp else WELCOME
    return [new_markdown_cell(welcome), progress, new_markdown_cell(WHERE_KEPT), new_code_cell(DOWNLOAD)]


def _output(standing: Standing) -> Any:
    return new_output("display_data", {"text/markdown": standing._repr_markdown_()})


def refresh(copy: Path, cpp: bool = False) -> None:
    """Brings the saved table up to date. All else on the page is the learner's, as is a page that cannot be read."""
    path = copy / catalog.notebooks(cpp) / START_PAGE.name
    with contextlib.suppress(*UNREADABLE, nbformat.ValidationError, SimtError):
        page, outputs = (
            nbformat.reads(path.read_bytes(), nbformat.NO_CONVERT),
            [_output(Standing.of(copy, path.parent, cpp))],
        )
        for cell in page.cells:
            if cell.cell_type == "code" and cell.source == SHOW_PROGRESS and cell.outputs != outputs:
                cell.outputs = outputs
                files.write(path, nbformat.writes(page) + "\n")


def left_off_at(copy: Path, cpp: bool = False) -> Entry | None:
    """In the chapter saved last, the puzzle that was edited and run last. Chapters with no such puzzle do not count."""
    found = []
    for folder in catalog.folders(cpp):
        path = copy / catalog.notebooks(cpp) / f"{folder}.ipynb"
        with contextlib.suppress(*UNREADABLE):
            for cell in read_cells(path):
                if cell.made_for and not cell.made_for.is_untouched(cell.source):
                    found.append(((path.stat().st_mtime_ns, cell.run_number or 0, cell.position), cell.made_for))
    return max(found, key=lambda each: each[0])[1] if found else None
