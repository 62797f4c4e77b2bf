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

    With `measure`, a function of the Costs, `figure` is just the words for what it computes.
    """

    figure: str
    _: KW_ONLY
    why: str
    at_most: Bound = None
    at_least: Bound = None
    measure: Callable[[Any], float] | None = None
    kernel: str | None = None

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
        bounds = zip(("at least", "at most"), self.bounds(facts), strict=True)
        return " and ".join(f"{words} {_number(bound)}" for words, bound in bounds if bound is not None)

    def breach(self, costs: Any, facts: Mapping[str, Any]) -> str | None:
        least, most = self.bounds(facts)
        value = self.measured(costs)
        if (least is None or value >= least) and (most is None or value <= most):
            return None
        return f"{self.name}: {_number(value)}, but this case allows {self.allowed(facts)}.\n  {self.why}"


def _number(value: float) -> str:
    return f"{value:,.2f}".rstrip("0").rstrip(".")


NO_SHARED_MEMORY = Limit(
    "total.shared_stores", at_most=0, why="Pass values from register to register, with no shared memory."
)
NO_ATOMICS = Limit(
    "atomics",
    measure=lambda costs: costs.total.global_atomics + costs.total.shared_atomics,
    at_most=0,
    why="Solve this one without atomics.",
)
# It leaves room for an answer that builds its cell in steps, such as a copy and then an update.
SHARED_WORK = Limit("busiest.global_stores", at_most=3, why="Share the work: give each cell a thread of its own.")
ONE_STORE_EACH = Limit(
    "busiest.global_stores", at_most=1, why="Share the work: each thread writes at most one cell of the result."
)
