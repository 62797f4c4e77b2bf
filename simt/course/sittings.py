"""Grades a saved notebook by running it in child processes, without the statements that hang or end one."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from simt.course.catalog import Entry
from simt.course.cells import Cell, SavedNotebook
from simt.course.child import Child, Stopped
from simt.course.endless import is_endless
from simt.course.report import Report, Status
from simt.course.workspace import enclosing

TIME_LIMIT = 30.0
# A slow statement is seldom one that an answer needs, so at first each gets only this long.
SECONDS_AT_FIRST = 2.0
MOST_LEFT_OUT = 20


@dataclass(frozen=True)
class Options:
    seed: int | None = None
    gpu: bool = False
    anyway: bool = False  # Grade untouched stubs too.
    time_limit: float = TIME_LIMIT


class Step(NamedTuple):
    """A statement of a cell, or the grading that it calls for. Statement 0 is the reading of the cell."""

    cell: int
    statement: int
    grading: Entry | None = None


@dataclass(frozen=True)
class Sitting:
    """What a child is to do. The notebook is in `folder`, and may reach for files anywhere under `top`."""

    origin: str
    folder: Path
    top: Path
    cells: Sequence[Cell]
    entries: frozenset[Entry]
    left_out: frozenset[Step]
    options: Options


def grade(notebook: SavedNotebook, folder: Path, entries: Iterable[Entry], options: Options) -> dict[Entry, Report]:
    """For each puzzle, a check that passed, or else the last that failed."""
    whole = Sitting(notebook.origin, folder, enclosing(folder) or folder, (), frozenset(entries), frozenset(), options)
    quick = _Runs(notebook, whole, min(SECONDS_AT_FIRST, options.time_limit))
    doubtful = frozenset(entry for entry in whole.entries if quick.may_have_cut_short(entry))
    if not doubtful or quick.seconds == options.time_limit:
        return quick.reports
    return quick.reports | _Runs(notebook, replace(whole, entries=doubtful), options.time_limit).reports


class _Runs:
    """The runs of a notebook, in each of its orders, in which a statement gets `seconds`."""

    def __init__(self, notebook: SavedNotebook, sitting: Sitting, seconds: float) -> None:
        self.notebook, self.seconds = notebook, seconds
        self.left_out: dict[Step, Stopped] = {}
        self.reports: dict[Entry, Report] = {}
        in_order, *others = notebook.orders
        for report in self._attempts(replace(sitting, cells=in_order)):
            if report.status is not Status.NOT_STARTED or report.entry not in self.reports:
                self.reports[report.entry] = report
        for cells in others:
            for report in self._attempts(replace(sitting, cells=cells)):
                if report.passed:
                    self.reports[report.entry] = report
        for entry in sitting.entries:
            self._finish(entry)

    def _attempts(self, sitting: Sitting) -> Iterator[Report]:
        """Starts afresh, without the step to blame, whenever the child has to be stopped."""
        while len(self.left_out) < MOST_LEFT_OUT:
            unsolved = sitting.entries - {entry for entry, report in self.reports.items() if report.passed}
            if not unsolved:
                return
            step = Step(0, 0)  # Until the first cell, the child is copying the folder.
            with closing(Child("simt.course.rerun:serve", sitting.options.time_limit)) as child:
                child.send(replace(sitting, entries=unsolved, left_out=frozenset(self.left_out)))
                try:
                    while message := child.receive(self._seconds_for(step, sitting.options)):
                        if isinstance(message, Step):
                            step = message
                        else:
                            yield message
                    return
                except Stopped as stopped:
                    if step in self.left_out:  # Then something that an earlier statement started is to blame.
                        return
                    self.left_out[step] = stopped
                    if step.grading:
                        yield Report(step.grading, Status.FAILED, f"The kernel's grading {stopped}.")

    def _seconds_for(self, step: Step, options: Options) -> float:
        if not step.cell:
            return max(options.time_limit, TIME_LIMIT)
        return options.time_limit if step.grading else self.seconds

    def _finish(self, entry: Entry) -> None:
        status = Status.FAILED if self.left_out else Status.NOT_STARTED
        unchecked = Report(entry, status, f'Running the notebook never reached course.check("{entry.name}").')
        report = self.reports.setdefault(entry, unchecked)
        report.origin = self.notebook.origin
        if report.status is Status.FAILED:
            for step, stopped in self.left_out.items():
                if not step.grading:
                    report.message += f"\n\nA statement of code cell {step.cell} was left out: it {stopped}."
            if len(self.left_out) >= MOST_LEFT_OUT:
                report.message += f"\n\nGrading gives up on a notebook after {MOST_LEFT_OUT} of those."

    def may_have_cut_short(self, entry: Entry) -> bool:
        """Whether a statement that was left out as slow could be why the puzzle did not pass."""
        cells, status = self.notebook.cells, self.reports[entry].status
        stopped = [step for step, why in self.left_out.items() if why.seconds and not step.grading]
        slow = [cell for step in stopped if not is_endless((cell := cells[step.cell - 1]).source, step.statement)]
        if status is Status.NOT_STARTED:
            return any(name in cell.source for cell in slow for name in entry.puzzle.stub)
        return status is Status.FAILED and bool(slow)
