"""A puzzle's definition as Markdown, for its notebook and for the top of its stub."""

import inspect
import textwrap
from collections.abc import Callable
from typing import Any

import numpy as np

from simt.course.cases import Case, Output, Scratch, parameters
from simt.course.catalog import Entry, place_of
from simt.course.limits import Limit
from simt.course.puzzle import Puzzle

WIDTH = 88  # What a notebook shows of a line of code, in a window of 1280 pixels with the file browser open.
_DRIVEN = "The grader launches your kernels like this:"
_DRIVEN_FROM_PYTHON = (
    "The grader launches from Python, where `[grid, block]` means `<<<grid, block>>>`, and adds the arrays' extents:"
)
RULES = {
    "same-value-store": "No two threads may write the same cell, even with the same value.",
    "skipped-barrier": "Every thread must come to every barrier, so none may `return` before one.",
}


def tidy(text: str) -> str:
    """Text as written in an indented triple-quoted string, less the indentation."""
    return textwrap.dedent(text).strip("\n").rstrip()


def heading(entry: Entry) -> str:
    return f"{entry.number} {entry.puzzle.title}"


def lesson(entry: Entry, picture: str, can_fold: bool) -> str:
    """All that a learner reads before starting. `picture` is Markdown, and `can_fold` says if HTML will be shown."""
    puzzle = entry.puzzle
    parts = [
        tidy(puzzle.lesson),
        picture,
        _spellings(puzzle),
        f"**Your task.**\n{tidy(puzzle.task)}",
        "The result, as NumPy would work it out on a CPU:",
        _code(puzzle.spec),
    ]
    if puzzle.driver:
        parts += [_DRIVEN_FROM_PYTHON if entry.is_cpp else _DRIVEN, _code(puzzle.driver)]
    parts += ["For example:", fenced(_worked_example(entry), "text"), _rules(entry, can_fold)]
    return "\n\n".join(part for part in parts if part)


def fenced(text: str, language: str) -> str:
    return f"```{language}\n{text}\n```"


def _code(function: Callable[..., Any]) -> str:
    return fenced(tidy(inspect.getsource(function)), "python")


def _spellings(puzzle: Puzzle) -> str:
    rows = [f"| `{python}` | `{c}` |" for python, c in puzzle.cuda_c.items()]
    return "\n".join(["| In Python | The same in CUDA C, if you are curious |", "|:--|:--|", *rows]) if rows else ""


def _rules(entry: Entry, can_fold: bool) -> str:
    """Every way to fail that is this puzzle's own. Limits on what has not been taught yet come last, and folded."""
    puzzle = entry.puzzle
    later = [limit for limit in puzzle.limits if place_of(limit.taught_in) > place_of(entry.number)]
    rules = [_limit(puzzle, limit) for limit in puzzle.limits if limit not in later]
    rules += [RULES.get(kind, f"There must be no advice of the kind `{kind}`.") for kind in puzzle.forbidden_advice]
    parts = ["The grader also checks:", _listed(rules)] if rules else []
    if later:
        title, rest = "If you know what later lessons teach", _listed([_limit(puzzle, limit) for limit in later])
        parts.append(folded(title, rest) if can_fold else f"{title}:\n\n{rest}")
    return "\n\n".join(parts)


def folded(title: str, text: str) -> str:
    return f"<details><summary>{title}</summary>\n\n{text}\n\n</details>"


def _limit(puzzle: Puzzle, limit: Limit) -> str:
    bound = limit.allowed(puzzle.example.facts())
    if callable(limit.at_most) or callable(limit.at_least):
        bound = f"{bound} in the example" if bound else "limited in the larger cases"
    return f"{limit.name.capitalize()}{f' in `{limit.kernel}`' if limit.kernel else ''}: {bound}. {limit.why}"


def _listed(items: list[str]) -> str:
    return "\n".join(textwrap.fill(f"- {item}", 116, subsequent_indent="  ") for item in items)


def launch_text(entry: Entry, case: Case) -> str:
    """The call that the grader makes for a case."""
    arguments = ", ".join(case.arguments)
    if entry.puzzle.driver:
        return f"{entry.puzzle.driver.__name__}(kernels, {arguments})"
    if host := entry.puzzle.host:
        extents = (f"/*{name}=*/{value}" for name, value in entry.host_extents(case.fresh_values()).items())
        return f"{host.function}({', '.join([arguments, *extents])})"
    if entry.is_cpp:
        return _cpp_launch(entry, case)
    shared = f", 0, {case.shared_bytes}" if case.shared_bytes else ""
    return f"{entry.kernel_name}[{case.grid}, {case.block}{shared}]({arguments})"


def _cpp_launch(entry: Entry, case: Case) -> str:
    sizes = [f"dim3{size}" if isinstance(size, tuple) else str(size) for size in (case.grid, case.block)]
    sizes += [str(case.shared_bytes)] if case.shared_bytes else []
    extents = entry.extents(entry.kernel_name, list(case.fresh_values().values()))
    arguments = [*case.arguments, *(f"/*{name}=*/{value}" for name, value in extents.items())]
    return f"{entry.kernel_name}<<<{', '.join(sizes)}>>>({', '.join(arguments)})"


def assignment(label: str, value: Any, most_cells: int = 160) -> str:
    """`label = value`, with the rows of an array lined up. Cells that may hold anything show as `_`."""
    prefix = f"{label} = "
    if not isinstance(value, np.ndarray):
        return f"{prefix}{value}"
    cells = np.array([_cell(cell) for cell in value.flat], str).reshape(value.shape)
    width = max(map(len, cells.flat), default=0)
    aligned: Any = {"all": lambda cell: cell.rjust(width)}
    # A row that is too long for a line is cut into halves of a warp, or quarters.
    room = (WIDTH - len(prefix) - 2 * value.ndim + 1) // (width + 1)
    is_elided = value.ndim > 1 and value.size > most_cells
    in_a_line = room if not value.ndim or value.shape[-1] <= room or is_elided else 1 << max(room, 1).bit_length() - 1
    line = len(prefix) + 2 * value.ndim + in_a_line * (width + 1) - 1
    return prefix + np.array2string(cells, line, prefix=prefix, formatter=aligned, threshold=most_cells, edgeitems=4)


def _cell(value: Any) -> str:
    if value is np.ma.masked:
        return "_"
    return f"{value:.6g}" if isinstance(value, np.floating) else str(value)


def _worked_example(entry: Entry) -> str:
    case = entry.puzzle.example
    before = []
    for name, value in case.fresh_values().items():
        role = case.arguments[name]
        if (host := entry.puzzle.host) and isinstance(role, Scratch):
            before.append(assignment(f"{name} (on the device)" if name in host.device else name, value))
            continue
        if isinstance(role, Output) and role.start is not None:
            before.append(f"{name} starts as {role.start} in every cell")
        elif not isinstance(role, Output):
            is_free = isinstance(role, Scratch) and name not in parameters(entry.puzzle.spec)
            before.append(assignment(f"{name} (yours to use)" if is_free else name, value))
    expected = entry.puzzle.expected(case)
    after = [assignment(name, value) for name, value in expected.items()]
    if any(map(np.ma.is_masked, expected.values())):
        after.append("(A cell shown as _ may hold anything.)")
    return "\n".join([*before, "", launch_text(entry, case), "", *after]).strip("\n")
