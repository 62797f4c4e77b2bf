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
from simt.machine.lanes import Lanes

_OUTSIDE = 0


def is_measuring() -> bool:
    coverage: Any = sys.modules.get("coverage")
    return hasattr(coverage, "Coverage") and coverage.Coverage.current() is not None


class _LastLines:
    """Each lane's last line. That of the latest lanes to move is kept apart, since they mostly move again."""

    def __init__(self, lanes: Lanes) -> None:
        self._lines, self._lanes, self._line = np.zeros(lanes.count, np.int32), lanes, _OUTSIDE

    def move(self, lanes: Lanes, line: int) -> list[int]:
        """Returns the lines that they come from."""
        lasts = [self._line]
        if lanes is not self._lanes:
            self._lines[self._lanes.ids] = self._line
            lasts = np.flatnonzero(np.bincount(self._lines[lanes.ids])).tolist()
        self._lanes, self._line = lanes, line
        return lasts


class LineWatcher(Observer):
    watches_steps = True

    def __init__(self) -> None:
        self._lines: dict[Batch, dict[object, _LastLines]] = {}  # For each call of a function.
        self._arcs: set[tuple[str, int, int, int]] = set()

    def begin_batch(self, batch: Batch) -> None:
        self._lines[batch] = {}

    def end_batch(self, batch: Batch) -> None:
        del self._lines[batch]

    def step(self, step: Step) -> None:
        if not isinstance(mark := step.instruction, Reached):
            return
        span, calls = mark.span, self._lines[step.batch]
        if (lines := calls.get(span.caller)) is None:
            lines = calls[span.caller] = _LastLines(step.batch.lanes)
        line = _OUTSIDE if mark.leaves else span.line
        for last in lines.move(step.lanes, line):
            self._arcs.add((span.source.filename, mark.first_line, last, line))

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
