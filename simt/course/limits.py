"""Limits on a launch's measured costs. They enforce a lesson without looking at the text of an answer."""

from collections.abc import Callable, Mapping
from dataclasses import KW_ONLY, dataclass
from operator import attrgetter
from typing import Any

from simt.course.cases import call_by_name

# A number, or a function of a case's facts that gives a number, or None to leave that case alone.
Bound = float | Callable[..., float | None] | None

SCOPES = {"total": "{}", "busiest": "{} by the busiest thread"}


@dataclass(frozen=True)
class Limit:
    """A bound on one figure of `simt.costs`, such as "busiest.global_loads" or "total.bank_conflicts".

    With `measure`, a function of the launch's Conduct, `figure` is just the words for what it computes.
    With `counter` too, a class of Observer for what only this puzzle needs to know, `measure` gets one of those.
    `taught_in` is the puzzle that explains what it counts. Earlier lessons keep the limit out of a beginner's way.
    """

    figure: str
    _: KW_ONLY
    why: str
    at_most: Bound = None
    at_least: Bound = None
    measure: Callable[[Any], float] | None = None
    counter: Callable[[], Any] | None = None
    kernel: str | None = None
    taught_in: str = "1.1"

    @property
    def name(self) -> str:
        if self.measure:
            return self.figure
        scope, field = self.figure.split(".")
        return SCOPES[scope].format(field.replace("_", " "))

    def measured(self, costs: Any) -> float:
        return (self.measure or attrgetter(self.figure))(costs)

    def bounds(self, facts: Mapping[str, Any]) -> tuple[float | None, float | None]:
        least, most = (
            call_by_name(bound, facts) if callable(bound) else bound for bound in (self.at_least, self.at_most)
        )
        return least, most

    def allowed(self, facts: Mapping[str, Any]) -> str:
        """The bounds for one case, in words; empty if the limit leaves that case alone."""
        least, most = self.bounds(facts)
        if most == 0:
            return "none"
        if least is not None and least == most:
            return f"exactly {_number(least)}"
        bounds = (("at least", least), ("at most", most))
        return " and ".join(f"{words} {_number(bound)}" for words, bound in bounds if bound is not None)

    def breach(self, costs: Any, facts: Mapping[str, Any]) -> str | None:
        least, most = self.bounds(facts)
        value = self.measured(costs)
        if least is not None and value < least:
            bound = f"needs at least {_number(least)}."
        elif most is not None and value > most:
            bound = f"allows at most {_number(most)}.{self._costliest_line(costs)}"
        else:
            return None
        return f"{self.name}: {_number(value)}, but this case {bound}\n  {self.why}"

    def _costliest_line(self, costs: Any) -> str:
        """Only a total is counted line by line."""
        if self.measure or not self.figure.startswith("total."):
            return ""
        count = attrgetter(self.figure.removeprefix("total."))
        place = max(costs.lines, key=lambda place: count(costs.lines[place]))
        return f"\n  Line {place[1]} has {_number(count(costs.lines[place]))}: {costs.source[place].strip()}"


def _number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


def array_writes(at_most: Bound, why: str) -> Limit:
    """Global stores, in the words of chapter 1."""
    measure = attrgetter("busiest.global_stores")
    return Limit("array writes by the busiest thread", measure=measure, at_most=at_most, why=why)


NO_SHARED_MEMORY = Limit("total.shared_stores", at_most=0, why="Pass values from lane to lane, with no shared memory.")
NO_ATOMICS = Limit(
    "atomics",
    measure=lambda costs: costs.total.global_atomics + costs.total.shared_atomics,
    at_most=0,
    why="Solve this one without atomics.",
    taught_in="5.1",
)
NO_GRID_SYNC = Limit(
    "grid syncs",
    measure=attrgetter("grid_syncs"),
    at_most=0,
    why="Blocks must not wait for each other, since a large grid does not all run at once.",
    taught_in="5.8",
)
# It leaves room for an answer that builds its cell in steps, such as a copy and then an update.
SHARED_WORK = array_writes(3, "Share the work: give each cell a thread of its own.")
ONE_STORE_EACH = Limit(
    "busiest.global_stores", at_most=1, why="Share the work: each thread writes at most one cell of the result."
)


def shared_bytes(at_most: int, why: str) -> Limit:
    """For a puzzle on using shared memory again, which an array as large as the largest case would get round."""
    return Limit("bytes of shared memory", measure=attrgetter("shared_bytes"), at_most=at_most, why=why)


def whole_masks(why: str) -> Limit:
    """For a puzzle on keeping a warp together. Elsewhere a mask may name lanes that have exited, as CUDA allows."""
    measure = attrgetter("short_handed_calls")
    return Limit("calls whose mask names a lane that has left", measure=measure, at_most=0, why=why)
