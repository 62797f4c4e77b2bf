"""What a notebook calls: `course.check("map")` and its kin. They find the learner's kernels among the caller's globals.

None of them raises for a mistake in an answer, so "Run All" always reaches the end.
"""

import functools
import sys
import textwrap
from collections.abc import Callable
from pathlib import Path
from typing import Any

import simt
from simt.course import answers, catalog, grader, launches, lessons, standing, stubs, workspace
from simt.course.catalog import Entry
from simt.course.launches import Call, Namespace
from simt.course.report import Report, Status
from simt.errors import SimtError
from simt.runtime.kernel import Kernel

COSTS_SHOWN = (
    "warp_instructions",
    "divergent_branches",
    "global_requests",
    "sectors",
    "shared_requests",
    "bank_conflicts",
    "barriers",
    "shuffles",
    "global_atomics",
    "shared_atomics",
    "atomic_collisions",
    "float64_operations",
)


# While a saved notebook is being graded, this takes the place of `check`, and the other calls do nothing.
examiner: Callable[[Entry, Namespace, bool], None] | None = None


def _on_callers_answer(function: Callable[..., None]) -> Callable[..., None]:
    """Lets `function(entry, namespace, ...)` be called with a puzzle's name."""

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def with_name(name: str, **options: Any) -> None:
        namespace = sys._getframe(1).f_globals
        if namespace.get("__name__") == answers.MODULE_NAME or (examiner and function.__name__ != "check"):
            return
        try:
            function(catalog.find(name), namespace, **options)
        except SimtError as error:
            print(error)

    del with_name.__wrapped__  # Or Jupyter's help would show the inner signature.
    return with_name


def _untouched(entry: Entry, namespace: Namespace) -> bool:
    """Whether all that the puzzle's stub defines is still as given, in whichever cells it was last defined."""
    given = answers.Answer.from_text(entry, entry.stub, f"puzzles/{entry.path.as_posix()}").load()
    return all(name in namespace and _is_same(namespace[name], given[name]) for name in stubs.definitions(entry.stub))


def _is_same(theirs: Any, given: Any) -> bool:
    if not isinstance(given, Kernel):
        return repr(theirs) == repr(given)
    try:
        return isinstance(theirs, Kernel) and stubs.is_untouched(_text(theirs), _text(given))
    except SimtError:  # Its source is lost, which the grader will say.
        return False


def _text(kernel: Kernel) -> str:
    return textwrap.dedent("\n".join(kernel.source.lines))


def verdict(entry: Entry, namespace: Namespace, seed: int | None, gpu: bool, anyway: bool) -> Report:
    if anyway or not _untouched(entry, namespace):
        return grader.grade(entry, namespace, seed, gpu)
    offer = f'To grade the kernel as given: course.check("{entry.name}", anyway=True)'
    return Report(entry, Status.NOT_STARTED, "Write the kernel and run its cell." if entry.starts_blank else offer)


def _calls(entry: Entry, namespace: Namespace, largest: bool) -> list[Call]:
    if entry.starts_blank and _untouched(entry, namespace):
        raise SimtError(f"{entry.name} is not started. Write its kernel and run that cell, then run this one again.")
    return launches.calls_of(entry, namespace, entry.puzzle.cases_for(0)[-1] if largest else entry.puzzle.example)


def _shell() -> Any:
    """IPython's shell, if this runs in one."""
    ipython = sys.modules.get("IPython")
    return ipython and ipython.get_ipython()


def _display(value: Any) -> None:
    if _shell():
        sys.modules["IPython"].display.display(value)
    else:
        print(value)


def _view(call: Call, schedule: Any = None) -> None:
    _display(simt.trace(call.launch, *call.args, schedule=schedule))


@_on_callers_answer
def check(entry: Entry, namespace: Namespace, seed: int | None = None, gpu: bool = False, anyway: bool = False) -> None:
    """Grades a puzzle. `seed=N` replays a run, `gpu=True` adds a real GPU, `anyway=True` grades an untouched stub."""
    if examiner:
        examiner(entry, namespace, anyway)
        return
    report = verdict(entry, namespace, seed, gpu, anyway)
    print(report)
    if copy := workspace.enclosing(Path.cwd()):
        standing.record(copy, [report], keep_passes=True)
    if report.failed_case is not None and report.seed is not None:
        print(f'\n  The same inputs again: course.check("{entry.name}", seed={report.seed})')
        if report.failed_launch is not None:
            case = entry.puzzle.cases_for(report.seed)[report.failed_case]
            _view(launches.calls_of(entry, namespace, case, report.failed_launch + 1)[-1], report.schedule)


@_on_callers_answer
def show(entry: Entry, namespace: Namespace, launch: int = 0, largest: bool = False) -> None:
    """Steps through your kernel on the example, or on the `largest` case. `launch=N` picks among several launches."""
    calls = _calls(entry, namespace, largest)
    if not -len(calls) <= launch < len(calls):
        raise SimtError(f"This case has launches 0 to {len(calls) - 1}, and no launch {launch}.")
    _view(calls[launch])


@_on_callers_answer
def costs(entry: Entry, namespace: Namespace) -> None:
    """Prints what your kernel costs on the puzzle's largest case."""
    calls = _calls(entry, namespace, largest=True)
    measured = [simt.costs(call.launch, *call.args) for call in calls]
    totals = [each.total for each in measured]
    print(lessons.launch_text(entry, entry.puzzle.cases_for(0)[-1]))
    for figure in COSTS_SHOWN:
        print(f"  {figure.replace('_', ' '):<20}{sum(getattr(total, figure) for total in totals):>10,}")
    if len(measured) == 1:
        print(f"\n{measured[0]}")


@_on_callers_answer
def crosscheck(entry: Entry, namespace: Namespace) -> None:
    """Runs your kernel on the puzzle's largest case on the simulator and on a GPU, and compares the two."""
    for call in _calls(entry, namespace, largest=True):
        _display(simt.crosscheck(call.launch, *call.args))


@_on_callers_answer
def measured(entry: Entry, namespace: Namespace) -> None:
    """Prints what a GPU does with the kernel as given and with our answer. With no GPU, that is a recording."""
    from simt.course import measurements

    print(measurements.report(entry))


@_on_callers_answer
def solution(entry: Entry, namespace: Namespace) -> None:
    """Prints our answer, with the reason why it works."""
    print(entry.solution)


def progress() -> None:
    """Shows the chapters, the puzzles that you have passed, and the next one."""
    if copy := workspace.enclosing(Path.cwd()):
        _display(standing.Standing.of(copy, Path.cwd()))
    else:
        print("Progress is kept in your copy of the course, and this folder is not in one. `simt lab` makes one.")
