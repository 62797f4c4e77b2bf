"""Works out where a barrier is missing: a warp's, a block's or the grid's."""

from collections.abc import Collection
from typing import NamedTuple

from simt.checks.races.check import Clash
from simt.ir.instructions import Instruction, Load, Store
from simt.reports.flow import Flow, Stop


class Gap(NamedTuple):
    """A stretch of a thread's path that needs a barrier. In a loop, `end` may stand before `start`."""

    start: Instruction
    end: Instruction


class Gaps:
    """For one kind of barrier: `call` is how it is spelt, and `members` are those who must reach it.

    No barrier can part two runs of one of the `colliding` stores.
    """

    def __init__(self, flow: Flow, colliding: Collection[Instruction], kind: Stop, call: str, members: str) -> None:
        self._flow, self._colliding, self._kind, self._call = flow, colliding, kind, call
        self.everyone = f"where every {members} reaches it"

    def of(self, clash: Clash) -> Gap | None:
        """From the access that ran first to the other, unless only the opposite path is free of barriers."""
        a, b = clash.first.instruction, clash.second.instruction
        if not (a is b and a in self._colliding):
            for start, end in ((a, b), (b, a)):
                if end in self._flow.after(start, self._kind):
                    return Gap(start, end)
        return None

    def overlap(self, one: Gap, other: Gap) -> Gap | None:
        """The part of both where one barrier would do."""
        place = self._flow.place
        wrapping = [gap for gap in (one, other) if place[gap.start] >= place[gap.end]]
        start, end = max(one.start, other.start, key=place.__getitem__), min(one.end, other.end, key=place.__getitem__)
        if len(wrapping) == 2:
            return Gap(start, end) if start in self._flow.after(end) and end in self._flow.after(start) else None
        apart = place[start] < place[end] and (start.span.line != end.span.line or one == other)
        return Gap(start, end) if not wrapping and apart else None

    def fix(self, bug: list[Clash]) -> str:
        gaps: list[Gap] = []
        for gap in filter(None, map(self.of, bug)):
            for number, other in enumerate(gaps):
                if both := self.overlap(gap, other):
                    gaps[number] = both
                    break
            else:
                gaps.append(gap)
        if not gaps:
            a, b = sorted((bug[0].first.instruction, bug[0].second.instruction), key=self._flow.place.__getitem__)
            return (
                f"{line_of(a).capitalize()} and {line_of(b)} are on different branches. Finish the one that must come "
                f"first, call {self._call} {self.everyone}, then do the other."
            )
        if any(self._flow.place[start] >= self._flow.place[end] for start, end in gaps):
            gaps = [gap for gap in gaps if not self._within_own_update(gap)]
        gaps.sort(key=lambda gap: self._flow.place[gap.start])
        return " ".join(dict.fromkeys(map(self._barrier_in, gaps)))

    def _within_own_update(self, gap: Gap) -> bool:
        """From reading a cell to writing it back. The cell is the thread's own for that trip of the loop."""
        start, end = gap
        forward = isinstance(start, Load) and self._flow.place[start] < self._flow.place[end]
        later = (store for store in self._flow.all(Store) if self._flow.place[store] >= self._flow.place[end])
        return forward and start in self._flow.after(end) and any(store.span.text == start.span.text for store in later)

    def _barrier_in(self, gap: Gap) -> str:
        start, end = gap
        if line_of(start) == line_of(end) and self._flow.place[start] < self._flow.place[end]:
            steps = "read into a variable" if isinstance(start, Load) else "make the first access"
            then = "write" if isinstance(end, Store) else "make the second"
            return f"Split {line_of(start)}: {steps}, call {self._call} {self.everyone}, then {then}."
        return f"Call {self._call} {where(gap)}, {self.everyone}."


def line_of(instruction: Instruction) -> str:
    return f"line {instruction.span.line}"


def where(gap: Gap) -> str:
    start, end = gap.start.span, gap.end.span
    if start.source.function != end.source.function:
        return f"between line {start.line} (in {start.source.function}) and line {end.line} (in {end.source.function})"
    if start.line < end.line:
        return f"between line {start.line} and line {end.line}"
    return f"after line {start.line}, before {'it' if start.line == end.line else f'line {end.line}'} runs again"
