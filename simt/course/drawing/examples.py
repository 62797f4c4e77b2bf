"""What a picture is drawn from: a puzzle's worked example, and what the threads do when it is run."""

import importlib.util
from collections.abc import Iterator
from functools import cached_property
from typing import Any

import numpy as np

from simt.course import launches
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.drawing.figures import Figure
from simt.tracing import Trace, trace
from simt.tracing.steps import Action

Pair = tuple[int, int]


def figure_of(entry: Entry) -> Figure | None:
    """A chapter's `pictures.py` has a function for each puzzle, under the puzzle's name."""
    draw = _function(entry.folder, entry.name)
    return draw and draw(Example(entry))


def introduction_of(folder: str) -> Figure | None:
    draw = _function(folder, "introduction")
    return draw and draw()


def _function(folder: str, name: str) -> Any:
    module = f"simt.course.chapters.{folder}.pictures"
    return importlib.util.find_spec(module) and getattr(importlib.import_module(module), f"draw_{name}", None)


class Example:
    """`given` and `result` hold its arguments by name. The run is the first launch of our solution in Python.

    So a puzzle in C++ only has no run to draw from, and building the course needs no compiler.
    """

    def __init__(self, entry: Entry) -> None:
        self.entry, self.case = entry, entry.puzzle.example
        self.given, self.result = self.case.fresh_values(), entry.puzzle.expected(self.case)

    @cached_property
    def _run(self) -> Trace:
        entry = self.entry.written_in(cpp=False)
        namespace = Answer.from_text(entry, entry.solution, f"<{entry.name}>").load()
        call = launches.calls_of(entry, namespace, self.case)[0]
        return trace(call.launch, *call.args)

    def _accesses(self, array: str, *actions: Action) -> list[Pair]:
        effects = [each for step in self._run.steps for each in step.accesses if each.action in actions]
        return [pair for each in effects if each.name == array for pair in _pairs(each.lanes, each.cells)]

    def reads(self, array: str) -> list[Pair]:
        """From cell to thread."""
        return [(cell, thread) for thread, cell in self._accesses(array, Action.LOAD)]

    def writes(self, array: str) -> list[Pair]:
        """From thread to cell."""
        return self._accesses(array, Action.STORE, Action.ATOMIC)

    def shuffles(self, variable: str) -> list[tuple[list[Pair], list[Any]]]:
        """For each shuffle of the first warp: its senders and receivers, and what the variable then comes to."""
        held: list[Any] = [None] * 32
        rounds = []
        for step in self._run.steps:
            for shuffle in step.shuffles:
                held = list(held)
                rounds.append((_pairs(shuffle.senders, shuffle.lanes), held))
            for assignment in step.assignments:
                for lane, value in _pairs(assignment.lanes, assignment.values) if assignment.name == variable else ():
                    held[lane] = value
        return rounds

    def phases(self, array: str) -> Iterator[tuple[list[list[int]], list[Any]]]:
        """For each stretch between barriers that writes a shared array: each thread's reads of it, and its cells."""
        cells: dict[int, Any] = {}
        reads: dict[int, set[int]] = {}
        has_written = False
        for step in self._run.steps:
            for access in (each for each in step.accesses if each.name == array):
                if access.action is Action.STORE:
                    cells.update(_pairs(access.cells, access.values))
                    has_written = True
                else:
                    for thread, cell in _pairs(access.lanes, access.cells):
                        reads.setdefault(thread, set()).add(cell)
            if has_written and (step.waits or step is self._run.steps[-1]):
                yield list(map(sorted, reads.values())), [cells[cell] for cell in sorted(cells)]
                reads, has_written = {}, False


def _pairs(firsts: np.ndarray | None, seconds: np.ndarray | None) -> list[Any]:
    assert firsts is not None and seconds is not None
    return list(zip(firsts.tolist(), seconds.tolist(), strict=True))
