"""Lets a tool such as `simt run` or `simt trace` step in between a plain launch and the machine."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from simt.reports.rules import Rules
from simt.runtime.callers import called_from, host_place, host_spelling

if TYPE_CHECKING:
    from simt.reports.findings import Outcome
    from simt.runtime.kernel import Launch

Interceptor = Callable[["Launch", Sequence[Any]], "Outcome"]
Reviewer = Callable[["Outcome"], "Outcome"]
_interceptors: list[Interceptor] = []
_reviewers: list[Reviewer] = []
rules = Rules()  # Those of the user's own calls. The grader asks for none.


@contextmanager
def obeying(chosen: Rules) -> Iterator[None]:
    global rules
    usual, rules = rules, chosen
    try:
        yield
    finally:
        rules = usual


@contextmanager
def intercept(interceptor: Interceptor) -> Iterator[None]:
    """Meanwhile every `kernel[grid, block](*args)`, in any thread, is run by the interceptor."""
    _interceptors.append(interceptor)
    try:
        yield
    finally:
        _interceptors.remove(interceptor)


def is_intercepted() -> bool:
    return bool(_interceptors)


def run(launch: "Launch", args: Sequence[Any]) -> "Outcome":
    if not _interceptors:
        return launch.run(args, rules=rules)
    with called_from(host_place(), host_spelling()):  # Or a report would name the interceptor's line.
        return _interceptors[-1](launch, args)


@contextmanager
def reviewing(reviewer: Reviewer) -> Iterator[None]:
    """Meanwhile the outcome of every call but a launch, such as a copy, passes through the reviewer."""
    _reviewers.append(reviewer)
    try:
        yield
    finally:
        _reviewers.remove(reviewer)


def review(outcome: "Outcome") -> "Outcome":
    outcome = rules.sift("", outcome)
    return _reviewers[-1](outcome) if _reviewers else outcome
