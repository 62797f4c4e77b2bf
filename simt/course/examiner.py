"""Grades saved answers in a child process, so that one which exits, crashes or loops fails only its own puzzle."""

import multiprocessing
import os
import signal
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.report import Report, Status
from simt.errors import SimtError

TIME_LIMIT = 30.0


@dataclass
class Examiner:
    """Use it in a `with` block. The child starts when an answer first needs it, and again after one has ended it."""

    seed: int | None = None
    gpu: bool = False
    anyway: bool = False  # Grade untouched stubs too.
    time_limit: float = TIME_LIMIT
    _child: Any = field(default=None, init=False)
    _pipe: Any = field(default=None, init=False)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._stop()

    def grade_best(self, entry: Entry, answers: Iterable[Answer]) -> Report:
        """A puzzle may be answered in a file and in a notebook. One pass is enough."""
        reports = [self.grade(answer) for answer in answers if answer.entry == entry] or [
            Report(entry, Status.NOT_STARTED, "No answer to it was found.")
        ]
        best = min(reports, key=lambda report: list(Status).index(report.status))
        for other in reports:
            if other is not best and other.status is Status.FAILED:
                best.message += f"\nThere is another answer in {other.origin}, and it fails."
        return best

    def grade(self, answer: Answer) -> Report:
        if not (answer.started or self.anyway):
            offer = f"To grade the kernel as given: simt check {answer.entry.name} --anyway"
            advice = "Write the kernel and save it." if answer.entry.starts_blank else offer
            return Report(answer.entry, Status.NOT_STARTED, advice, origin=answer.origin)
        if self._child is None:
            self._start()
        try:
            self._pipe.send((answer, self.seed, self.gpu))
            reply = self._pipe.recv() if self._pipe.poll(self.time_limit) else None
            problem = f"The code was still running after {self.time_limit:g} seconds. Look for a loop that never ends."
        except (EOFError, OSError):
            reply, problem = None, "The code ended the Python process that was grading it."
        if isinstance(reply, SimtError):
            raise reply
        if reply is None:
            self._stop()
        return reply or Report(answer.entry, Status.FAILED, problem, origin=answer.origin)

    def _start(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        child = context.Process(target=_serve, args=(far_end,), daemon=True)
        child.start()
        self._child = child  # Only a child that has started can be stopped.
        far_end.close()
        self._pipe.recv()  # Starting up does not count against an answer's time.

    def _stop(self) -> None:
        if self._child is not None:
            self._child.kill()
            self._child.join()
            self._pipe.close()
            self._child = None


def _serve(pipe: Any) -> None:
    from simt.course.grader import grade_answer

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent, which then ends this process.
    os.dup2(2, 1)  # What an answer prints must not end up inside a JSON report.
    pipe.send("ready")
    while True:
        try:
            answer, seed, gpu = pipe.recv()
        except EOFError:
            return
        try:
            with _importing_from(answer.folder):
                reply: Report | SimtError = grade_answer(answer, seed, gpu)
        except SimtError as error:
            reply = SimtError(str(error))
        sys.stdout.flush()
        pipe.send(reply)


@contextmanager
def _importing_from(folder: str | None) -> Iterator[None]:
    """Lets an answer import the files beside it, and forgets them afterwards, since they may be edited."""
    path, modules = sys.path[:], set(sys.modules)
    sys.path += [folder] if folder else []
    sys.dont_write_bytecode = True
    try:
        yield
    finally:
        sys.path[:] = path
        for name in set(sys.modules) - modules:
            file = vars(sys.modules[name]).get("__file__")
            if folder and file and Path(file).parent == Path(folder).absolute():
                del sys.modules[name]
