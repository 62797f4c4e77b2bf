"""Makes a kernel's lines and branches count in coverage.py, which sees only what Python itself runs.

While it measures, the front end marks each statement. After a launch, every step that some thread took from one line
to another is replayed by a function that does nothing on those two lines. So coverage.py applies its own settings.
"""

import ast
import sys
from functools import lru_cache
from types import CodeType, FunctionType
from typing import Any

import numpy as np

from simt.ir.instructions import Reached
from simt.machine.events import Batch, Observer, Step

_OUTSIDE = 0


def is_measuring() -> bool:
    coverage: Any = sys.modules.get("coverage")
    return hasattr(coverage, "Coverage") and coverage.Coverage.current() is not None


class LineWatcher(Observer):
    watches_steps = True

    def __init__(self) -> None:
        self._lines: dict[Batch, dict[object, np.ndarray]] = {}  # For each call of a function, each lane's last line.
        self._arcs: set[tuple[str, int, int, int]] = set()

    def begin_batch(self, batch: Batch) -> None:
        self._lines[batch] = {}

    def end_batch(self, batch: Batch) -> None:
        del self._lines[batch]

    def step(self, step: Step) -> None:
        if not isinstance(mark := step.instruction, Reached):
            return
        span, calls, lanes = mark.span, self._lines[step.batch], step.lanes.ids
        if (lines := calls.get(span.caller)) is None:
            lines = calls[span.caller] = np.zeros(step.batch.lanes.count, np.int32)
        line = _OUTSIDE if mark.leaves else span.line
        for last in np.unique(lines[lanes]).tolist():
            self._arcs.add((span.source.filename, mark.first_line, last, line))
        lines[lanes] = line

    def end(self) -> None:
        for arc in self._arcs:
            FunctionType(_replay(*arc), {"__file__": arc[0]})()


@lru_cache(maxsize=4096)
def _replay(filename: str, first_line: int, last: int, line: int) -> CodeType:
    """Unless the step leaves the function, it ends on the first line, from which no branch does."""
    numbers = [each for each in (last, line, first_line * (line != _OUTSIDE)) if each != _OUTSIDE]
    tree: Any = ast.increment_lineno(ast.parse("def kernel(): pass"), first_line - 1)
    tree.body[0].body = [ast.increment_lineno(ast.parse("_ = 0"), each - 1).body[0] for each in numbers or [first_line]]
    return next(each for each in compile(tree, filename, "exec").co_consts if isinstance(each, CodeType))
