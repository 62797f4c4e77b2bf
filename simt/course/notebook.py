"""What a notebook calls: `course.check("map")` and its kin. They find the learner's kernels among the caller's globals.

None of them raises for a mistake in an answer, so "Run All" always reaches the end.
"""

import ast
import functools
import inspect
import sys
import textwrap
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace
from pathlib import Path
from types import FunctionType
from typing import Any

import simt
from simt.course import answers, archive, catalog, grader, launches, lessons, slips, standing, stubs, workspace
from simt.course.cases import Case
from simt.course.catalog import Entry
from simt.course.experiments import Bounded, Yours, require_cell_was_run
from simt.course.host import views as host_views
from simt.course.launches import Call, Namespace
from simt.course.report import Report, Status
from simt.course.trial import Trial
from simt.course.views import View
from simt.errors import SimtError, StepLimitError
from simt.python.bridge.fingerprint import syntax
from simt.runtime.kernel import Kernel
from simt.source import ipython_shell

COSTS_SHOWN = (
    "warp_instructions",
    "divergent_branches",
    "global_requests",
    "sectors",
    "shared_requests",
    "bank_conflicts",
    "barriers",
    "float64_operations",
)
# These are taught after the chapter on costs, and so are left out where a kernel has none.
LATER_COSTS = ("shuffles", "global_atomics", "shared_atomics", "atomic_collisions")
ROOFLINE_CHAPTER = 11


# While a saved notebook is being graded, this takes the place of `check`, and the other calls do nothing.
examiner: Callable[[Entry, Namespace, bool], None] | None = None


def _on_callers_answer(function: Callable[..., None]) -> Callable[..., None]:
    """Lets `function(entry, namespace, ...)` be called with a puzzle's name."""

    @functools.wraps(function, assigned=("__name__", "__qualname__", "__doc__"))
    def with_name(name: Any = None, *unnamed: Any, **options: Any) -> None:
        namespace = sys._getframe(1).f_globals
        if namespace.get("__name__") == answers.MODULE_NAME or (examiner and function.__name__ != "check"):
            return
        with _explained():
            entry = slips.puzzle_named(name, function.__name__)
            slips.check_options(function, entry, unnamed, options)
            function(_in_callers_language(entry, namespace), namespace, **options)

    del with_name.__wrapped__  # Or Jupyter's help would show the inner signature.
    return with_name


def _in_callers_language(entry: Entry, namespace: Namespace) -> Entry:
    """Until its kernel is defined, a puzzle is in C++ if the notebook is ready for that."""
    if entry.kernel_name not in namespace:
        return entry.written_in(cpp=_has_cpp_cells() and entry in catalog.entries(cpp=True))
    return launches.as_answered(entry, namespace)


def _has_cpp_cells() -> bool:
    return bool(ipython_shell()) and "simt" in ipython_shell().extension_manager.loaded


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except StepLimitError as error:
        print(f"{error}\nLook for a loop that never ends.")
    except Exception as error:  # Whatever a kernel raises, too.
        print(answers.explain(error))


def _untouched(entry: Entry, namespace: Namespace) -> bool:
    """Whether all that the puzzle's stub defines is still as given, in whichever cells it was last defined."""
    if entry.is_cpp:
        kernel: Any = namespace.get(entry.kernel_name)
        return kernel is not None and entry.is_untouched(kernel.module.file._text.decode(errors="replace"))
    return any(_defines_as(stub, entry, namespace) for stub in entry.all_stubs)


def _defines_as(stub: str, entry: Entry, namespace: Namespace) -> bool:
    given = answers.Answer.from_text(entry, stub, f"puzzles/{entry.path.as_posix()}").load()
    return all(name in namespace and _is_same(namespace[name], given[name]) for name in stubs.definitions(stub))


def _is_same(theirs: Any, given: Any) -> bool:
    if isinstance(given, FunctionType):
        return isinstance(theirs, FunctionType) and _meaning(theirs) == _meaning(given)
    if not isinstance(given, Kernel):
        return repr(theirs) == repr(given)
    try:
        return isinstance(theirs, Kernel) and stubs.is_untouched(_text(theirs), _text(given))
    except SimtError:  # Its source is lost, which the grader will say.
        return False


def _meaning(function: FunctionType) -> object:
    """A host function's code, less its comments and layout. One whose source is lost counts as changed."""
    try:
        return syntax(ast.parse(textwrap.dedent(inspect.getsource(function))))
    except (OSError, SyntaxError):
        return function


def _text(kernel: Kernel) -> str:
    return textwrap.dedent("\n".join(kernel.source.lines))


def verdict(entry: Entry, namespace: Namespace, seed: int | None, gpu: bool, anyway: bool) -> Report:
    if anyway or not _untouched(entry, namespace):
        return grader.grade(entry, namespace, seed, gpu)
    offer = f'To grade the code as given: course.check("{entry.name}", anyway=True)'
    boxes = "that box and this one" if entry.is_cpp else "that box"
    fill_in = f"Put your code in place of `{entry.to_fill_in}`, and run {boxes} again."
    return Report(entry, Status.NOT_STARTED, fill_in if entry.starts_blank else offer)


def _case(entry: Entry, namespace: Namespace, largest: bool) -> Case:
    require_cell_was_run(entry, namespace)
    if entry.starts_blank and _untouched(entry, namespace):
        raise SimtError(f"{entry.name} is not started. Write its code and run that box, then run this one again.")
    return entry.puzzle.cases_for(0)[-1] if largest else entry.puzzle.example


def _largest_calls(entry: Entry, namespace: Namespace) -> list[Call]:
    calls = launches.calls_of(entry, namespace, _case(entry, namespace, largest=True))
    return [replace(call, launch=Bounded.of(call.launch, entry)) for call in calls]


def _display(value: Any) -> None:
    if ipython_shell():
        sys.modules["IPython"].display.display(value)
    else:
        print(value)


@_on_callers_answer
def check(entry: Entry, namespace: Namespace, seed: int | None = None, gpu: bool = False, anyway: bool = False) -> None:
    """Grades a puzzle. `seed=N` replays a run, `gpu=True` adds a real GPU, `anyway=True` grades an untouched stub."""
    if examiner:
        examiner(entry, namespace, anyway)
        return
    require_cell_was_run(entry, namespace)
    report = verdict(entry, namespace, seed, gpu, anyway)
    print(report)
    if copy := workspace.enclosing(Path.cwd()):
        standing.record(copy, [report], keep_passes=True)
    if report.failed_case is not None and report.seed is not None:
        print(f'\n  The same inputs again: course.check("{entry.name}", seed={report.seed})')
        if report.failed_launch is not None:
            case = entry.puzzle.cases_for(report.seed)[report.failed_case]
            if entry.puzzle.host:
                _display(host_views.chart(entry, namespace, case))
                return
            view = View(Trial(entry, namespace, case, report.schedule))
            viewer = view.at_failure()
            if view.blame:
                print(f"  {view.blame}")
            _display(viewer)


@_on_callers_answer
def show(entry: Entry, namespace: Namespace, launch: int = 0, largest: bool = False) -> None:
    """Steps through your kernel on the example, or on the `largest` case. `launch=N` picks among several launches."""
    if entry.puzzle.host:
        account, chart = host_views.account(entry, namespace, _case(entry, namespace, largest))
        if account:
            print(account)
        _display(chart)
        return
    view = View(Trial(entry, namespace, _case(entry, namespace, largest)))
    count = len(view.launched)
    if not -count <= launch < count:
        launched = f"launches 0 to {count - 1}" if count > 1 else "only launch 0"
        raise SimtError(f"This case has {launched}{' up to its fault' * view.faulted}, and no launch {launch}.")
    if printed := view.trial.printed().strip():
        print(printed)
    _display(view.at_launch(launch))


@_on_callers_answer
def costs(entry: Entry, namespace: Namespace) -> None:
    """Prints what your kernel costs on the puzzle's largest case."""
    if entry.puzzle.host:
        print(host_views.costs(entry, namespace, _case(entry, namespace, largest=True)))
        return
    calls = _largest_calls(entry, namespace)
    measured = [simt.costs(call.launch, *call.args) for call in calls]
    totals = [each.total for each in measured]
    print(lessons.launch_text(entry, entry.puzzle.cases_for(0)[-1]))
    for figure in (*COSTS_SHOWN, *LATER_COSTS):
        count = sum(getattr(total, figure) for total in totals)
        if count or figure in COSTS_SHOWN:
            print(f"  {figure.replace('_', ' '):<20}{count:>10,}")
    if len(measured) == 1:
        print()
        is_taught = catalog.number_of(entry.folder) >= ROOFLINE_CHAPTER
        _display(measured[0] if is_taught else replace(measured[0], roofline=None))


@_on_callers_answer
def crosscheck(entry: Entry, namespace: Namespace) -> None:
    """Runs your kernel on the puzzle's largest case on the simulator and on a GPU, and compares the two."""
    if entry.puzzle.host:
        print(host_views.crosscheck(entry, namespace, _case(entry, namespace, largest=True)))
        return
    for call in _largest_calls(entry, namespace):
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


def experiment(name: str) -> AbstractContextManager[Yours]:
    """`with course.experiment("map") as yours:` gives `yours.square[1, 4]`, a launch that cannot hang.

    An error ends only the `with` block.
    """
    return _experiment(slips.puzzle_named(name, "experiment"), {} if examiner else sys._getframe(1).f_globals)


@contextmanager
def _experiment(entry: Entry, namespace: Namespace) -> Iterator[Yours]:
    with _explained():
        try:
            yield Yours(entry, namespace)
        except NameError as error:
            raise SimtError(f"{error}. Run the chapter's first box and the box of puzzle {entry.number}.") from error


def progress() -> None:
    """Shows the chapters, the puzzles that you have passed, and the next one."""
    if copy := workspace.enclosing(Path.cwd()):
        cpp = Path.cwd() == copy / catalog.notebooks(cpp=True) or _has_cpp_cells()
        _display(standing.Standing.of(copy, Path.cwd(), cpp))
    else:
        print("Progress is kept in your copy of the course, and this folder is not in one. `simt lab` makes one.")


def download() -> None:
    """Shows a link to all your saved work, as one file that `simt check` can grade."""
    if not examiner:
        with _explained():
            _display(archive.Link(workspace.current()))
