"""Everything that a puzzle's definition imports."""

import ast
from pathlib import Path
from typing import Any

from simt.course.cases import (
    Case,
    InPlace,
    Output,
    Scratch,
    ending_in_infinity,
    fractions,
    halves,
    lowest_rows,
    peak_in_each,
    reals,
    whole,
)
from simt.course.catalog import defined_in
from simt.course.cpp.code import constants
from simt.course.limits import (
    NO_ATOMICS,
    NO_GRID_SYNC,
    NO_SHARED_MEMORY,
    ONE_STORE_EACH,
    SHARED_WORK,
    Limit,
    array_writes,
    shared_bytes,
    whole_masks,
)
from simt.course.puzzle import Chapter, Code, Host, Puzzle, Text
from simt.course.stubs import definitions

__all__ = [
    "NO_ATOMICS",
    "NO_GRID_SYNC",
    "NO_SHARED_MEMORY",
    "ONE_STORE_EACH",
    "SHARED_WORK",
    "Case",
    "Chapter",
    "Code",
    "Host",
    "InPlace",
    "Limit",
    "Output",
    "Puzzle",
    "Scratch",
    "Text",
    "array_writes",
    "constant",
    "ending_in_infinity",
    "fractions",
    "halves",
    "lowest_rows",
    "peak_in_each",
    "reals",
    "shared_bytes",
    "whole",
    "whole_masks",
]


def constant(definition_file: str, name: str) -> Any:
    """The value of `NAME = literal` in the solution of the puzzle that `definition_file` defines."""
    entry = defined_in(Path(definition_file))
    if entry.is_cpp:
        return constants(entry.solution)[name]
    assignment = definitions(entry.solution)[name]
    assert isinstance(assignment, ast.Assign), f"{name} is not a constant"
    return ast.literal_eval(assignment.value)
