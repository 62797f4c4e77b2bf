"""One call of a host function on the simulator, watched in the same way for either language."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any

import numpy as np

from simt.course.host.timeline import Kind, Timeline
from simt.python.host.arrays import ArgHint, In, Out
from simt.reports.findings import Finding, Outcome
from simt.reports.rules import Excuse, Rules
from simt.runtime import hooks
from simt.runtime.device import DEVICE
from simt.runtime.kernel import Launch
from simt.runtime.mirrors import mirrored

# A case's arguments by name. A call leaves its results in the arrays.
Values = dict[str, Any]


class _NoExcuses(Rules):
    def excuse(self, *_: Any, **__: Any) -> Excuse:
        return ()


class Run:
    """`findings` has every fault, even one whose exception the function caught."""

    def __init__(self, values: Values, step_limit: int) -> None:
        self.values, self._step_limit = values, step_limit
        self.timeline = Timeline()
        self.findings: list[Finding] = []
        self.advice: list[Finding] = []
        self.error: BaseException | None = None
        self.printed = ""

    @contextmanager
    def watching(self) -> Iterator[None]:
        with ExitStack() as stack:
            stack.enter_context(hooks.obeying(_NoExcuses()))
            stack.enter_context(hooks.intercept(self._launch))
            stack.enter_context(hooks.reviewing(self._noted))
            DEVICE.observers.append(self.timeline)
            stack.callback(DEVICE.observers.remove, self.timeline)
            yield

    def _launch(self, launch: Launch, args: Sequence[Any]) -> Outcome:
        with self.timeline.carrying([copy for arg in args for copy in _copies_of(arg)]):
            return self._noted(launch.run(args, step_limit=self._step_limit))

    def _noted(self, outcome: Outcome) -> Outcome:
        self.findings += outcome.findings
        self.advice += outcome.advice
        return outcome


def _copies_of(arg: Any) -> list[tuple[Kind, int, bool]]:
    """numba.cuda copies a host array in before a launch and out after it, unless it is wrapped to say otherwise."""
    array = arg.value if isinstance(arg, ArgHint) else arg
    if not isinstance(array, np.ndarray) or hasattr(array, "on_device"):
        return []
    kinds = [Kind.IN] if isinstance(arg, In) else [Kind.OUT] if isinstance(arg, Out) else [Kind.IN, Kind.OUT]
    return [(kind, array.nbytes, mirrored(array) is not None) for kind in kinds]
