"""What `simt run` and `pytest --simt` share: how they run a program's launches, and how they word its errors."""

import contextlib
import pkgutil
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from simt.errors import SimtError
from simt.reports.findings import Outcome
from simt.runtime.kernel import Launch

_PACKAGE = Path(__file__).parents[1]


class Launcher:
    """For `hooks.intercept`: runs each launch under one schedule, and passes on advice once per kind and place."""

    def __init__(self, advise: Callable[[str, str], object], schedule: Any = None) -> None:
        """`advise` is given a heading that identifies the advice, and its text."""
        self.advise = advise
        self.schedule = schedule
        self._advised: set[str] = set()

    def __call__(self, launch: Launch, args: Sequence[Any]) -> Any:
        return self.review(launch.run(args, schedule=self.schedule))

    def review(self, outcome: Outcome) -> Outcome:
        """For `hooks.reviewing`."""
        for advice in outcome.advice:
            heading = " ".join([advice.kind, *sorted({str(site.span) for site in advice.sites})])
            if heading not in self._advised:
                self._advised.add(heading)
                self.advise(heading, str(advice))
        return outcome


def _is_simt(filename: str) -> bool:
    return Path(filename).is_relative_to(_PACKAGE)


def is_plumbing(filename: str) -> bool:
    """Whether a frame belongs to simt, or to the parts of Python through which a program calls it."""
    through = filename.startswith("<frozen ") or filename in (contextlib.__file__, pkgutil.__file__)
    return through or _is_simt(filename)


def needs_no_traceback(error: BaseException) -> bool:
    """True for what simt raises on purpose, such as a kernel's failed assert. A crash inside simt keeps its frames."""
    innermost = traceback.extract_tb(error.__traceback__)[-1:]
    deliberate = any(_is_simt(frame.filename) and str(frame.line).startswith("raise ") for frame in innermost)
    return deliberate or isinstance(error, SimtError) or hasattr(error, "explains_itself")


def explain(error: BaseException, stack: traceback.StackSummary | None = None) -> str:
    """An error's own text and notes, then the user's line that led to it, in place of a traceback."""
    frames = traceback.extract_tb(error.__traceback__) if stack is None else stack
    callers = [frame for frame in frames if not is_plumbing(frame.filename)][-1:]
    quoted = str(getattr(error, "span", None))
    heading = ": ".join(filter(None, (type(error).__name__, str(error))))
    places = {f"{frame.filename}:{frame.lineno}": frame.line for frame in callers}
    called = [f"\nCalled from {place}\n    {line}" for place, line in places.items() if place != quoted]
    return "\n".join([heading, *getattr(error, "__notes__", ()), *called])
