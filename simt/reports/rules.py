"""Rules that let a known finding through: `KIND[:KERNEL[:ARRAY]]`, or a comment on one of its lines."""

import re
from collections.abc import Callable, Iterable, Sequence
from difflib import get_close_matches
from functools import lru_cache
from typing import NamedTuple

from simt.errors import SimtError
from simt.ir.program import Program
from simt.reports.findings import AdviceKind, Finding, Kind, Outcome
from simt.source import Source, Span

_COMMENT = re.compile(r"(?:#|//|/\*)\s*simt:\s*ignore\s*\[([^\]]*)\]", re.IGNORECASE)
_LONE_COLON = re.compile(r"(?<!:):(?!:)")  # A C++ kernel's name may have a namespace.


class Rule(NamedTuple):
    text: str  # As a summary names it.
    kind: str
    kernel: str = ""
    array: str = ""

    @classmethod
    def parse(cls, text: str) -> "Rule":
        kind, _, rest = text.partition(":")
        kind, names = kind.strip().lower(), [name.strip() for name in _LONE_COLON.split(rest)]
        kinds = [*(each for each in Kind if each is not Kind.DEADLOCK), *AdviceKind]
        if kind == Kind.DEADLOCK:
            raise SimtError(f"The rule {text!r} cannot be obeyed: a launch that is deadlocked cannot go on.")
        if kind not in (*kinds, "*"):
            choices = " or ".join(get_close_matches(kind, kinds, 1)) or f"one of {', '.join(kinds)}"
            raise SimtError(f"The rule {text!r} names no kind of finding. Start it with {choices}.")
        if len(names) > 2:
            raise SimtError(f"The rule {text!r} has too many parts. Write KIND, KIND:KERNEL or KIND:KERNEL:ARRAY.")
        return cls(text, kind, *names)

    def covers(self, kind: str, kernel: str, array: str | None) -> bool:
        plain = kernel.partition("<")[0]
        is_its_kernel = any(_fits(self.kernel, name) for name in (kernel, plain, plain.rpartition("::")[2]))
        return _fits(self.kind, kind) and is_its_kernel and _fits(self.array, array or "")


WARN = Rule("warn", "*")
Excuse = tuple[Rule, ...]  # All the rules that cover a finding.


@lru_cache(maxsize=1024)
def _fits(pattern: str, name: str) -> bool:
    """Only `*` is special, since names such as `pair[0]` have brackets."""
    return not pattern or bool(re.fullmatch(re.escape(pattern).replace(r"\*", ".*"), name))


def _comments_on(source: Source, line: int) -> list[Rule]:
    lists = _COMMENT.findall(source.lines[line - source.first_line])
    kinds = [kind.strip().lower() for listed in lists for kind in listed.split(",")]
    return [Rule(f"ignore[{kind}] at {source.filename}:{line}", kind) for kind in kinds]


def comments_for(kind: str, spans: Iterable[Span]) -> Excuse:
    """A comment on a call covers what happens in the function."""
    lines = {(place.source, place.line): None for span in spans for place in (span, *span.callers)}
    return tuple(rule for line in lines for rule in _comments_on(*line) if rule.kind == kind)


def comments_in(program: Program) -> list[Rule]:
    """Those on the lines that it has code for."""
    spans = {instruction.span for instruction in program.instructions()}
    lines = {(place.source, place.line) for span in spans for place in (span, *span.callers)}
    return sorted({rule for line in lines for rule in _comments_on(*line)})


class Rules:
    """Comments always count. `passed` hears of each finding that is let through, with its kernel's name.

    With `warn`, a fault that nothing else covers is let through by the rule WARN.
    """

    def __init__(
        self, listed: Sequence[Rule] = (), warn: bool = False, passed: Callable[[str, Finding], object] | None = None
    ) -> None:
        self._listed, self._warn, self._passed = listed, warn, passed
        self.has_general = bool(listed or warn)  # Whether a kernel with no comment can be affected.
        self.comments_met: dict[Rule, None] = {}

    def excuse(self, kind: Kind | AdviceKind, kernel: str, array: str | None, spans: Iterable[Span]) -> Excuse:
        found = (*(rule for rule in self._listed if rule.covers(kind, kernel, array)), *comments_for(kind, spans))
        return found or ((WARN,) if self._warn and isinstance(kind, Kind) else ())

    def excuse_of(self, finding: Finding, kernel: str) -> Excuse:
        return self.excuse(finding.kind, kernel, finding.array, (site.span for site in finding.sites))

    def sift(self, kernel: str, outcome: Outcome) -> Outcome:
        """What is left once those with an excuse are taken out. Faults were given theirs before any were merged."""
        for advice in outcome.advice:
            advice.excuse = self.excuse_of(advice, kernel)
        for finding in (*outcome.findings, *outcome.advice):
            if finding.excuse and self._passed:
                self._passed(kernel, finding)
        return Outcome(*([finding for finding in part if not finding.excuse] for part in outcome))
