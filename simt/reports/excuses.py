"""Holds the rules against one launch's evidence as it comes, before the evidence of one bug is merged.

Held against whole findings they would come too late: the launch would have been cut short, and a finding that is let
through would take others with it.
"""

from collections.abc import Sequence
from typing import Any

from simt.checks.checker import Pardon, Topic
from simt.checks.races.check import Clash
from simt.checks.races.neighbours import Absence
from simt.ir.instructions import Indexed, Locate
from simt.machine.events import Origin, Setup
from simt.reports.findings import Kind
from simt.reports.language import Language
from simt.reports.naming import Scene
from simt.reports.rules import Excuse, Rules, comments_for
from simt.reports.trouble import kind_of_stall
from simt.source import Span


class Excuses(Pardon):
    def __init__(self, rules: Rules, kernel: str, language: Language, has_comments: bool) -> None:
        self._rules, self._kernel, self._language, self.has_comments = rules, kernel, language, has_comments
        self._known: dict[tuple[Any, ...], Excuse] = {}

    def _excuse(self, kind: Kind, array: str | None, *spans: Span) -> Excuse:
        key = kind, array, spans
        if key not in self._known:
            self._known[key] = self._rules.excuse(kind, self._kernel, array, spans)
        return self._known[key]

    def of_fault(self, setup: Setup, topic: Topic, event: Any) -> Excuse:
        if topic is Topic.STALL:
            spans = (place.instruction.span for place in event.places)
            return self._excuse(kind_of_stall(event), None, *spans) if event.can_go_on else ()
        if topic is Topic.UNDEFINED:
            return self.of_origin(setup, event.origin, [event.instruction.span])
        kind = Kind.MISALIGNED if topic is Topic.MISALIGNED else Kind.OUT_OF_BOUNDS
        return self._excuse(kind, event.instruction.array, event.instruction.span)

    def of_origin(self, setup: Setup, origin: Origin, uses: Sequence[Span] = ()) -> Excuse:
        source, array = origin.instruction, None
        if isinstance(source, Locate):
            return self._excuse(Kind.OUT_OF_BOUNDS, source.array, source.span)
        if isinstance(source, Indexed) and origin.buffer is not None:
            array = Scene(setup, self._language).element(origin.buffer, origin.detail, source)[0].name
        return self._excuse(Kind.UNINITIALIZED, array, source.span, *uses)

    def of_race(self, setup: Setup, clash: Clash) -> Excuse:
        first, second = clash.first.instruction, clash.second.instruction
        array = Scene(setup, self._language).element(clash.buffer, clash.byte, first)[0]
        return self._excuse(Kind.RACE, array.name, first.span, second.span)

    def of_absence(self, absence: Absence) -> Excuse:
        return self._excuse(Kind.RACE, absence.instruction.array, absence.instruction.span)

    def may_race(self, instruction: Indexed) -> bool:
        return bool(comments_for(Kind.RACE, [instruction.span]))
