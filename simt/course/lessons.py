"""A puzzle's definition as Markdown, for its notebook and for the top of its stub."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from simt.course.cases import Case, Output, Scratch
from simt.course.catalog import Entry
from simt.course.puzzle import Puzzle


def tidy(text: str) -> str:
    """Text as written in an indented triple-quoted string, less the indentation."""
    return textwrap.dedent(text).strip("\n").rstrip()


def is_svg(picture: str) -> bool:
    return picture.lstrip().startswith("<svg")


def heading(entry: Entry) -> str:
    return f"{entry.number} {entry.puzzle.title}"


def lesson(entry: Entry, svg_link: str) -> str:
    """All that a learner reads before starting. `svg_link` stands where a drawn picture goes."""
    puzzle = entry.puzzle
    picture = svg_link if is_svg(puzzle.picture) else puzzle.picture and _fenced(tidy(puzzle.picture), "text")
    parts = [
        tidy(puzzle.lesson),
        picture,
        _spellings(puzzle),
        f"**Your task.**\n{tidy(puzzle.task)}",
        "In NumPy:",
        _code(puzzle.spec),
    ]
    if puzzle.driver:
        parts += ["The grader launches your kernels like this:", _code(puzzle.driver)]
    parts += ["For example:", _fenced(_worked_example(entry), "text"), _limits(puzzle)]
    return "\n\n".join(part for part in parts if part)


def _fenced(text: str, language: str) -> str:
    return f"```{language}\n{text}\n```"


def _code(function: Callable[..., Any]) -> str:
    return _fenced(tidy(inspect.getsource(function)), "python")


def _spellings(puzzle: Puzzle) -> str:
    rows = [f"| `{python}` | `{c}` |" for python, c in puzzle.cuda_c.items()]
    return "\n".join(["| Python | CUDA C |", "|---|---|", *rows]) if rows else ""


def _limits(puzzle: Puzzle) -> str:
    facts = puzzle.example.facts()
    rows = []
    for limit in puzzle.limits:
        bound = limit.allowed(facts)
        if callable(limit.at_most) or callable(limit.at_least):
            bound = f"{bound} in the example" if bound else "limited in the larger cases"
        row = f"- {limit.name.capitalize()}{f' in `{limit.kernel}`' if limit.kernel else ''}: {bound}. {limit.why}"
        rows.append(textwrap.fill(row, 116, subsequent_indent="  "))
    return "\n".join(["The grader also measures:", "", *rows]) if rows else ""


def launch_text(entry: Entry, case: Case) -> str:
    """The call that the grader makes for a case."""
    arguments = ", ".join(case.arguments)
    if entry.puzzle.driver:
        return f"{entry.puzzle.driver.__name__}(kernels, {arguments})"
    shared = f", 0, {case.shared_bytes}" if case.shared_bytes else ""
    return f"{entry.kernel_name}[{case.grid}, {case.block}{shared}]({arguments})"


def assignment(label: str, value: Any, most_cells: int = 160) -> str:
    """`label = value`, with the rows of an array lined up. Cells that may hold anything show as `_`."""
    prefix = f"{label} = "
    if not isinstance(value, np.ndarray):
        return f"{prefix}{value}"
    cells = np.array([_cell(cell) for cell in value.flat], str).reshape(value.shape)
    width = max(map(len, cells.flat), default=0)
    aligned: Any = {"all": lambda cell: cell.rjust(width)}
    return prefix + np.array2string(cells, 110, prefix=prefix, formatter=aligned, threshold=most_cells, edgeitems=4)


def _cell(value: Any) -> str:
    if value is np.ma.masked:
        return "_"
    return f"{value:.6g}" if isinstance(value, np.floating) else str(value)


def _worked_example(entry: Entry) -> str:
    case = entry.puzzle.example
    before = []
    for name, value in case.fresh_values().items():
        role = case.arguments[name]
        if isinstance(role, Output) and role.start is not None:
            before.append(f"{name} starts as {role.start} in every cell")
        elif not isinstance(role, Output):
            before.append(assignment(f"{name} (scratch)" if isinstance(role, Scratch) else name, value))
    after = [assignment(name, value) for name, value in entry.puzzle.expected(case).items()]
    return "\n".join([*before, "", launch_text(entry, case), "", *after]).strip("\n")
