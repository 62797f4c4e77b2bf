"""Grades saved answers in child processes, so that one which exits, crashes or loops fails only its own puzzle."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import nullcontext, suppress
from pathlib import Path
from typing import Self

from simt.course import sittings
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.child import Child, Pipe, Stopped
from simt.course.report import Report, Status
from simt.course.scratch import ScratchSpace
from simt.course.sittings import Options
from simt.errors import SimtError


class Examiner:
    """Use it in a `with` block. Files share a child, which starts when needed. Each notebook gets its own."""

    def __init__(self, options: Options | None = None) -> None:
        self.options = options or Options()
        self._child: Child | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def grade(self, entries: Iterable[Entry], answers: Sequence[Answer]) -> Iterator[Report]:
        """A report for each puzzle. It may be answered in a file and in a notebook, and one pass is enough.

        A notebook is run once, for all of its puzzles among `answers`.
        """
        known: dict[tuple[str, Entry], Report] = {}
        for entry in entries:
            own = [answer for answer in answers if answer.entry == entry]
            for answer in own:
                if (answer.origin, entry) not in known:
                    known |= {(answer.origin, each.entry): each for each in self._grade(answer, answers)}
            yield _best(entry, [known[answer.origin, entry] for answer in own])

    def _grade(self, answer: Answer, answers: Sequence[Answer]) -> Iterable[Report]:
        if not (answer.started or self.options.anyway):
            return [_not_started(answer)]
        together = [each for each in answers if each.origin == answer.origin]
        if any(each.entry.is_cpp and each.entry.puzzle.host for each in together):
            from simt.cpp import build

            with suppress(SimtError):  # The answer's own report will say what is missing.
                build.prepare_libraries()
        if not (answer.notebook and answer.folder):
            return [self._grade_file(answer)]
        beside = {each.entry: each for each in answers if each.notebook is answer.notebook}
        return sittings.grade(answer.notebook, answer.folder, beside, self.options).values()

    def _grade_file(self, answer: Answer) -> Report:
        if not self._child or self._child.ended.is_set():
            self._stop()
            self._child = Child("simt.course.examiner:serve", self.options.time_limit)
        try:
            self._child.send((answer, self.options))
            return self._child.receive(self.options.time_limit)
        except Stopped as stopped:
            self._stop()
            advice = " Look for a loop that never ends." if stopped.seconds else ""
            return Report(answer.entry, Status.FAILED, f"The code {stopped}.{advice}", origin=answer.origin)

    def _stop(self) -> None:
        if self._child:
            self._child.close()
            self._child = None


def _not_started(answer: Answer) -> Report:
    offer = f"To grade the code as given: simt check {answer.entry.name} --anyway"
    advice = "Write the code and save it." if answer.entry.starts_blank else offer
    return Report(answer.entry, Status.NOT_STARTED, advice, origin=answer.origin)


def _best(entry: Entry, reports: list[Report]) -> Report:
    missing = Report(entry, Status.NOT_STARTED, "No answer to it was found.")
    best = min(reports, key=lambda report: list(Status).index(report.status), default=missing)
    for other in reports:
        if other is not best and other.status is Status.FAILED:
            best.message += f"\nThere is another answer in {other.origin}, and it fails."
    return best


def serve(pipe: Pipe, folder: Path) -> None:
    from simt.course.grader import grade_answer

    scratch = ScratchSpace(folder)
    pipe.send("ready")
    while True:
        answer, options = pipe.receive()
        try:
            with scratch.inside(answer.folder, answer.folder) if answer.folder else nullcontext():
                reply: Report | SimtError = grade_answer(answer, options.seed, options.gpu)
        except SimtError as error:
            reply = SimtError(str(error))
        sys.stdout.flush()
        pipe.send(reply)
