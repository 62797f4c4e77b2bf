"""In a child process: runs a saved notebook through IPython, and grades the kernel as it stands at each check."""

import contextlib
import itertools
import os
import re
import sys
from collections import Counter
from pathlib import Path
from types import FrameType
from typing import Any

from IPython.core.compilerop import CachingCompiler
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.magic import no_var_expand
from IPython.utils.text import SList
from traitlets.config import Config

from simt.course import notebook
from simt.course.answers import explain, note_on_given_code
from simt.course.catalog import Entry
from simt.course.cells import Cell
from simt.course.child import Pipe
from simt.course.launches import Namespace, as_answered
from simt.course.report import Report, Status
from simt.course.scratch import ScratchSpace
from simt.course.sittings import Sitting, Step
from simt.errors import SimtError

_MOST_CHECKS = 5  # Of one puzzle in one statement, which may be an endless loop.
_ERRORS_SHOWN = 2
_MAGICS_OF_A_KERNEL = ("autosave", "clear", "connect_info", "edit", "less", "man", "more", "qtconsole", "subshell")
_NEW_PROCESS = {"subprocess.Popen", "os.exec", "os.forkpty", "os.posix_spawn", "os.spawn", "os.startfile"}


def serve(pipe: Pipe, folder: Path) -> None:
    pipe.send("ready")
    sitting: Sitting = pipe.receive()
    nowhere = os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    os.environ["IPYTHONDIR"] = str(folder)
    scratch = ScratchSpace(folder)
    with scratch.inside(sitting.folder, sitting.top):
        Rerun(sitting, pipe, scratch).run()
        pipe.send(None)


class Rerun:
    """Tells the parent of each step before taking it, so that the next run can leave out one that never ends."""

    def __init__(self, sitting: Sitting, pipe: Pipe, scratch: ScratchSpace) -> None:
        self.sitting, self.pipe, self.scratch = sitting, pipe, scratch
        self.unsolved = set(sitting.entries)
        self.errors: list[str] = []
        self.names: set[str] = set()
        self.shell = Shell.instance(self, config=Config(HistoryManager={"enabled": False}))
        notebook.examiner = self.check
        sys.addaudithook(self._refuse_programs)

    def run(self) -> None:
        checked = {entry for cell in self.sitting.cells for entry in cell.checks}
        for cell in self.sitting.cells:
            error = self._run_cell(cell)
            for entry in cell.puzzles & self.unsolved - self.checked_here:
                if error:
                    message = f"The code stopped before its kernel could be graded.\n{error}"
                    self._send(Report(entry, Status.FAILED, message))
                elif entry not in checked:  # The cell was made for this puzzle, and has lost its last line.
                    self.check(entry, self.shell.user_ns, anyway=False)
            if error:
                self.errors.append(f"Code cell {cell.position} had stopped with an error:\n{error}")
            if not self.unsolved:
                return

    def _run_cell(self, cell: Cell) -> str | None:
        """Returns the error that ended it."""
        self.cell, self.numbers, self.checked_here = cell, itertools.count(), set[Entry]()
        self.shell.compile.name = f"{self.sitting.origin}, code cell {cell.position}"
        self.names.add(self.shell.compile.name)
        self.shell.cell_names[len(self.shell.user_ns["_ih"])] = self.shell.compile.name
        self.refusals_before = self.scratch.refusals
        if not self.begin_statement():
            return None
        result = self.shell.run_cell(cell.source, store_history=True)
        error = result.error_before_exec or result.error_in_exec
        return explain(error, self.names) if error else None

    def begin_statement(self) -> bool:
        self.statement, self.checks = Step(self.cell.position, next(self.numbers)), Counter[Entry]()
        self.pipe.send(self.statement)
        if self.statement in self.sitting.left_out:
            self.scratch.refusals += 1
        return self.statement not in self.sitting.left_out

    def excuses(self, error: BaseException | None) -> bool:
        """Whether the learner's own run would have got past this: it had their keyboard, files and packages."""
        held_back = self.scratch.refusals > self.refusals_before
        return held_back or self.cell.ran_cleanly or isinstance(error, EOFError)

    def check(self, entry: Entry, namespace: Namespace, anyway: bool) -> None:
        """The seed and the GPU are the examiner's choice, not the cell's."""
        self.checked_here.add(entry)
        self.checks[entry] += 1
        step = self.statement._replace(grading=entry)
        if entry not in self.unsolved or step in self.sitting.left_out or self.checks[entry] > _MOST_CHECKS:
            return
        self.pipe.send(step)
        options = self.sitting.options
        try:
            entry = as_answered(entry, namespace)
            self._send(notebook.verdict(entry, namespace, options.seed, options.gpu, anyway or options.anyway))
        except SimtError as error:  # Not the answer's fault, but that of an option or of the GPU.
            self.pipe.send(SimtError(str(error)))
        self.pipe.send(self.statement)

    def _send(self, report: Report) -> None:
        if report.passed:
            self.unsolved.remove(report.entry)
        elif report.status is Status.FAILED:
            report.message += note_on_given_code(report.entry, self.shell.transform_cell(self.cell.source))
            if report.failed_launch is None:  # It never ran, perhaps for want of what another cell would have made.
                report.message = "\n\n".join([report.message, *self.errors[-_ERRORS_SHOWN:]])
        self.pipe.send(report)

    def _refuse_programs(self, event: str, args: tuple[Any, ...]) -> None:
        """A library may start a program of its own, as a compiler. The notebook and its magics may not."""
        if event in _NEW_PROCESS:
            frame: FrameType | None = sys._getframe(1)
            while frame and _package(frame) in sys.stdlib_module_names:
                frame = frame.f_back
            if not frame or _package(frame) in ("__main__", "IPython") or self.scratch.holds(frame.f_code.co_filename):
                self.scratch.refuse("run a program")


def _package(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__")).partition(".")[0]


class Compiler(CachingCompiler):
    """Calls a cell by its place in the file, since `In[3]` means nothing to someone who is not running it."""

    name = ""

    def get_code_name(self, raw_code: str, transformed_code: str, number: int) -> str:
        return self.name

    def format_code_name(self, name: str) -> None:
        return None


class Shell(InteractiveShell):
    """IPython with no screen, and no way to the system's shell."""

    def __init__(self, rerun: Rerun, **options: Any) -> None:
        self._rerun, self._in_statement = rerun, False
        self.cell_names: dict[int, str] = {}  # For reports, by each cell's place in the history.
        super().__init__(compiler_class=Compiler, **options)
        self.display_formatter.active_types = []  # type: ignore[union-attr]
        timeit: Any = self.find_line_magic("timeit")

        @no_var_expand
        def run_once(line: str, cell: str | None = None) -> Any:
            return timeit("-n1 -r1 " + re.sub(r"(^|\s)-[nr]\s*\d+", "", line), cell)

        self.register_magic_function(run_once, "line_cell", "timeit")
        for name in _MAGICS_OF_A_KERNEL:
            self.register_magic_function(lambda line: None, "line", name)

    async def run_code(self, code_obj: Any, result: Any = None, *, async_: bool = False) -> bool:
        """IPython calls this for each statement of a cell, and ends the cell on True."""
        outer = self._in_statement  # `%%capture` runs a cell within a statement.
        if not (outer or self._rerun.begin_statement()):
            return False
        self._in_statement = True
        try:
            failed = await super().run_code(code_obj, result, async_=async_)
        finally:
            self._in_statement = outer
        return failed and not self._rerun.excuses(result and result.error_in_exec)

    def system(self, cmd: str) -> None:
        self.user_ns["_exit_code"] = self._rerun.scratch.run_no_command(cmd)

    def getoutput(self, cmd: str, split: bool = True, depth: int = 0) -> Any:
        self.system(cmd)
        return SList() if split else ""

    def _tee(self, channel: Any) -> Any:
        return contextlib.nullcontext()  # IPython would keep all that an endless loop prints.

    def _do_nothing(self, *args: Any, **options: Any) -> None:
        pass

    ask_exit = enable_gui = showsyntaxerror = showtraceback = _do_nothing
