"""Calls a host function in Python."""

import ast
import inspect
import io
import sys
import textwrap
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, redirect_stdout, suppress
from traceback import walk_tb
from types import FrameType, FunctionType
from typing import Any

import numpy as np

from simt import cuda as simulated_cuda
from simt.course.answers import explain
from simt.course.catalog import Entry
from simt.course.host.functions import MOST_STEPS, OUT_OF_STEPS, HostFunction
from simt.course.host.runs import Run, Values
from simt.course.launches import Namespace
from simt.errors import SimtError
from simt.python.bridge.fingerprint import describe, syntax
from simt.python.bridge.references import used_globals
from simt.reports.findings import KernelFault
from simt.runtime.callers import callers_place, whole_line
from simt.runtime.device import DEVICE
from simt.runtime.digests import digest
from simt.source import Span


class _Endless(BaseException):
    """It gets past the function's own `except Exception`."""


class PythonFunction(HostFunction):
    def __init__(self, entry: Entry, namespace: Namespace) -> None:
        super().__init__(entry)
        name = self.host.function
        if name not in namespace:
            raise SimtError(f"There is no function called `{name}`. The grader looks for it by that name.")
        if not isinstance(namespace[name], FunctionType):
            raise SimtError(f"`{name}` runs on the host, so it must be a plain function, with no `@cuda.jit` above it.")
        self._function: FunctionType = namespace[name]

    def simulate(self, cases: Sequence[Values]) -> list[Run]:
        runs = []
        for values in cases:
            runs.append(run := Run(values, self.entry.puzzle.step_limit))
            with redirect_stdout(io.StringIO()) as printed, self._placed(values, simulated_cuda) as args:
                self._watch(run, args)
            run.printed = printed.getvalue()
            if run.error:
                break
        return runs

    def _watch(self, run: Run, args: list[Any]) -> None:
        try:
            with run.watching(), _step_budget(self._function.__globals__):
                self._function(*args)
        except _Endless as endless:
            run.error = endless.args[0]
        except SimtError as error:
            error.span = error.span or self._line_of(error)
            run.error = error
        except (Exception, SystemExit) as error:
            run.error = SimtError(explain(error, {self._function.__code__.co_filename}))
        try:
            DEVICE.synchronize()  # A write that NumPy hid is found only at the next wait.
        except KernelFault as fault:
            run.error = run.error or fault

    def _line_of(self, error: BaseException) -> Span | None:
        frames = [each for each in walk_tb(error.__traceback__) if each[0].f_globals is self._function.__globals__]
        return whole_line(frames[-1][0].f_code, frames[-1][1]) if frames else None

    def for_numba(self, cuda: Any) -> FunctionType:
        """The same code, on the real numba.cuda."""
        from simt.python.bridge.rebinding import HostToNumba

        return HostToNumba(cuda).function(self._function)

    def on_gpu(self, cases: Sequence[Values]) -> None:
        from simt.python.bridge import driver

        with driver.on_gpu() as cuda:
            function = self.for_numba(cuda)
            for values in cases:
                with self._placed(values, cuda) as args:
                    function(*args)

    @contextmanager
    def _placed(self, values: Values, cuda: Any) -> Iterator[list[Any]]:
        """The arguments, each in its kind of memory. Pinned results are read as they are when the function returns."""
        with suppress(KernelFault):  # It would be that of a notebook's own earlier work.
            cuda.synchronize()
        placed = values | {name: cuda.to_device(values[name]) for name in self.host.device}
        for name in self.host.pinned:
            placed[name] = cuda.pinned_array_like(values[name])
            placed[name][...] = values[name]
        yield list(placed.values())
        for name in self.host.pinned:
            values[name][...] = np.asarray(placed[name])
        cuda.synchronize()

    def fingerprint(self) -> str:
        function = self._function
        tree = ast.parse(textwrap.dedent(inspect.getsource(function)))
        return digest((syntax(tree), {name: describe(each, function) for name, each in used_globals(function).items()}))


@contextmanager
def _step_budget(namespace: Namespace) -> Iterator[None]:
    """Stops the learner's code after MOST_STEPS. It needs no clock, thread or signal, so it works in a browser."""
    steps = 0

    def count(frame: FrameType, *_: object) -> Callable[..., Any] | None:
        nonlocal steps
        if frame.f_globals is not namespace:
            return None
        frame.f_trace_opcodes = True  # Lines would not do: `while True: pass` never starts a new one.
        steps += 1
        if steps > MOST_STEPS:
            raise _Endless(SimtError(OUT_OF_STEPS, callers_place()()))
        return count

    earlier = sys.gettrace()
    sys._getframe().f_trace_opcodes = True  # Python 3.12 counts none unless some frame has asked before `settrace`.
    sys.settrace(count)
    try:
        yield
    finally:
        sys.settrace(earlier)
