"""Holds the arrays that a case's launches left against the puzzle's spec, and says what is wrong with them."""

from collections.abc import Callable, Mapping
from typing import Any

import numpy as np

from simt.course.cases import Case, call_by_name, parameters
from simt.course.lessons import assignment
from simt.course.puzzle import Puzzle, by_output
from simt.reports.language import Language
from simt.runtime.poison import is_poison

CELLS_LISTED = 5
LARGEST_ARRAY_SHOWN = 64

Index = tuple[int, ...]
# Says who last wrote a cell of the named array, or None if nobody did.
FindWriter = Callable[[str, Index], str | None]


def complaint(
    puzzle: Puzzle, case: Case, values: Mapping[str, Any], writer: FindWriter | None, language: Language
) -> str | None:
    """None if `values`, the case's arguments after its launches, are a right result."""
    before = case.facts()
    actor = "function" if puzzle.host else "kernel"
    for name in case.inputs:
        if values[name].tobytes() != before[name].tobytes():
            changed = _bits(values[name]) != _bits(before[name])
            cells = _list_cells(name, values[name], before[name], changed, writer, language)
            return f"The {actor} changed its input `{name}`, which the caller still needs:\n{cells}"

    after = {**before, **values, "before": before}
    judged = parameters(puzzle.judge) if puzzle.judge else []
    results, expected = {name: values[name] for name in case.outputs}, puzzle.expected(case)
    if puzzle.normalise:
        results = by_output(case, call_by_name(puzzle.normalise, after))
        expected = by_output(case, call_by_name(puzzle.normalise, {**after, **expected}))
    for name in results:
        reordered = results[name] is not values[name]
        if name not in judged and (
            text := _difference(puzzle, name, results[name], expected[name], writer, reordered, language)
        ):
            return "\n".join([text, *_small_arrays(case, name, results[name], expected[name])])
    return call_by_name(puzzle.judge, after) if puzzle.judge else None


def first_wrong_array(
    puzzle: Puzzle, case: Case, values: Mapping[str, Any]
) -> tuple[str, np.ndarray, np.ndarray] | None:
    """Its name, what was expected, and where it is wrong. None also if no one cell can be called wrong."""
    before = case.facts()
    found = [(name, before[name], _bits(values[name]) != _bits(before[name])) for name in case.inputs]
    judged = parameters(puzzle.judge) if puzzle.judge else []
    for name, expected in puzzle.expected(case).items():
        if not puzzle.normalise and name not in judged:
            found.append((name, expected, wrong_cells(values[name], expected, puzzle.tolerance)))
    return next((each for each in found if each[2].any()), None)


def _bits(array: np.ndarray) -> np.ndarray:
    return array.view(f"V{array.itemsize}")


def wrong_cells(result: np.ndarray, expected: np.ndarray, tolerance: float) -> np.ndarray:
    cells, wanted = np.ma.getdata(result), np.ma.getdata(expected)
    if cells.dtype.kind in "fc":
        with np.errstate(all="ignore"):
            wrong = ~np.isclose(cells, wanted, tolerance, tolerance, equal_nan=True) | is_poison(cells)
    else:
        wrong = cells != wanted
    return wrong & ~np.ma.getmaskarray(expected)


def _difference(
    puzzle: Puzzle,
    name: str,
    result: np.ndarray,
    expected: np.ndarray,
    writer: FindWriter | None,
    reordered: bool,
    language: Language,
) -> str | None:
    writer = None if reordered else writer  # A cell of such an array is not one that any thread wrote.
    subject = f"`{name}`, with its order set aside," if reordered else f"`{name}`"
    if result.shape != expected.shape:
        return f"{subject} and the spec differ in size: {result.size} cells, where {expected.size} are expected."
    wrong = wrong_cells(result, expected, puzzle.tolerance)
    if not wrong.any():
        return None
    cells = _list_cells(name, result, expected, wrong, writer, language, "nothing" if puzzle.host else "no thread")
    text = f"{subject} and the spec differ in {wrong.sum():,} of {wrong.size:,} cells:\n{cells}"
    garbage = np.argwhere(wrong & is_poison(np.ma.getdata(result)))
    if writer and any(writer(name, tuple(map(int, index))) for index in garbage[:CELLS_LISTED]):
        return (
            f"{text}\n`{name}` starts as garbage, not as zeros. Store a value in a cell before you read or add to it."
        )
    if writer and len(garbage) == wrong.size:
        return (
            f"{text}\nNothing was stored. Assign to a cell, as in `{name}[i] = ...`; `{name} = ...` only moves a name."
        )
    return text


def _list_cells(
    name: str,
    result: np.ndarray,
    expected: np.ndarray,
    wrong: np.ndarray,
    writer: FindWriter | None,
    language: Language,
    nobody: str = "no thread",
) -> str:
    lines = []
    poisoned = is_poison(np.ma.getdata(result))
    for position in np.argwhere(wrong)[:CELLS_LISTED]:
        index = tuple(map(int, position))
        who = writer and writer(name, index)
        cell = f"  {language.subscripted(name, index)} should be {expected[index]!s}"
        if not poisoned[index]:
            source = f": written by {who}" if who else ": no thread wrote it" if writer else ""
            lines.append(f"{cell} but is {result[index]!s}{source}")
        elif who:
            lines.append(f"{cell} but is garbage: {who} used a cell of an output before writing it")
        else:
            lines.append(f"{cell} but {nobody} wrote it")
    if (more := int(wrong.sum()) - CELLS_LISTED) > 0:
        lines.append(f"  and {more:,} more")
    return "\n".join(lines)


def _small_arrays(case: Case, name: str, result: np.ndarray, expected: np.ndarray) -> list[str]:
    given = {label: value for label, value in case.fresh_values().items() if label in case.given}
    unwritten = is_poison(np.ma.getdata(result))
    shown = {**given, f"expected {name}": expected, f"your {name}": np.ma.masked_array(result, unwritten)}
    if any(np.size(value) > LARGEST_ARRAY_SHOWN for value in shown.values()):
        return []
    width = max(map(len, shown))
    return ["", *(assignment(label.ljust(width), value) for label, value in shown.items())]
