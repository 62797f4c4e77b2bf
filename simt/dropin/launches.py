"""What `simt run` and `pytest --simt` share: how they run a program's launches, and how they word its errors."""

import atexit
import contextlib
import importlib.util
import pkgutil
import sys
import traceback
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from simt.dropin.options import Settings
from simt.dropin.tally import Fate, Tally, counted
from simt.errors import SimtError
from simt.machine.schedules import Random, Schedule, WarpByWarp
from simt.python.serving.workers import calling_in_workers
from simt.reports.findings import Finding, Outcome
from simt.reports.rules import WARN, Rule, Rules
from simt.runtime import hooks
from simt.runtime.kernel import Launch

_PACKAGE = Path(__file__).parents[1]
_SCHEDULES: dict[str, Callable[[int], Schedule | None]] = {
    "lockstep": lambda seed: None,
    "warp": lambda seed: WarpByWarp(),
    "random": Random,
}


class Launcher:
    """Runs each launch as the settings say, and keeps the tally. `tell` hears of each warning and advice once."""

    def __init__(self, settings: Settings, tell: Callable[[str], object] = lambda text: None) -> None:
        self.settings, self.tally, self._tell = settings, Tally(), tell
        self.schedule = _SCHEDULES[settings.schedule or "lockstep"](settings.seed or 0)
        self.rules = Rules([*map(Rule.parse, settings.ignore)], settings.warn, self._passed)

    @contextlib.contextmanager
    def in_charge(
        self, launch: hooks.Interceptor | None = None, review: hooks.Reviewer | None = None
    ) -> Iterator[None]:
        """Of this process, and of the workers that it starts. The arguments may wrap its own two methods."""
        with (
            _adapting(self.settings.adapters),
            hooks.obeying(self.rules),
            hooks.intercept(launch or self),
            hooks.reviewing(review or self.review),
            calling_in_workers(partial(take_charge, self.settings, quiet=True)),
        ):
            yield

    def __call__(self, launch: Launch, args: Sequence[Any]) -> Outcome:
        outcome = launch.run(args, self.schedule, rules=self.rules)
        self.tally.launches += 1
        return self.review(outcome, launch.kernel.name)

    def review(self, outcome: Outcome, kernel: str = "") -> Outcome:
        for advice in outcome.advice:
            if self.tally.note(Fate.ADVISED, "", advice):
                self._tell(f"advice: {advice}")
        for finding in outcome.findings:
            if self.rules.excuse_of(finding, kernel):
                finding.why += " No rule can let this one through."
        return outcome

    def _passed(self, kernel: str, finding: Finding) -> None:
        fate = Fate.WARNED if WARN in finding.excuse else Fate.IGNORED
        if self.tally.note(fate, kernel, finding) and fate is Fate.WARNED:
            self._tell(f"warning: {f'in kernel {kernel}, ' * bool(kernel)}{finding}")

    def take_tally(self) -> Tally:
        """All since the last was taken."""
        tally, self.tally = self.tally, Tally()
        tally.comments = [rule.text for rule in self.rules.comments_met]
        return tally


@contextlib.contextmanager
def _adapting(libraries: Sequence[str]) -> Iterator[None]:
    with contextlib.ExitStack() as undo:
        for name in libraries:
            if name == "torch" and not importlib.util.find_spec(name):
                raise SimtError("The adapter for torch needs PyTorch itself. Its build for the CPU will do.")
            undo.enter_context(importlib.import_module(f"simt.dropin.adapters.{name}").adapting())
        yield


def take_charge(settings: Settings, quiet: bool = False) -> Launcher:
    """For as long as the process lives, since its threads and exit handlers may launch kernels to the last."""
    launcher, until_exit = Launcher(settings, lambda text: print(f"{text}\n", file=sys.stderr)), contextlib.ExitStack()
    atexit.register(until_exit.close)
    if not quiet:
        until_exit.callback(_sum_up, launcher)
    until_exit.enter_context(launcher.in_charge())
    return launcher


def _sum_up(launcher: Launcher) -> None:
    tally = launcher.take_tally()
    warned = [f"went on after {counted(len(tally.of(Fate.WARNED)), 'fault')}"] * bool(tally.of(Fate.WARNED))
    for line in (*warned, *tally.on_rules(launcher.settings.ignore)):
        print(line if line.startswith(" ") else f"simt: {line}", file=sys.stderr)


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
