"""What a puzzle and a chapter are made of. docs/teaching.md says how to write one."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from simt.course.cases import Case, call_by_name
from simt.course.limits import Limit


@dataclass(frozen=True)
class Text:
    """A Markdown cell of a notebook."""

    source: str


@dataclass(frozen=True)
class Code:
    """A code cell of a notebook. It must run whether or not the puzzles before it are solved."""

    source: str


@dataclass(frozen=True, kw_only=True)
class Chapter:
    title: str
    intro: str
    closing: Sequence[Text | Code] = ()


@dataclass(frozen=True)
class Host:
    """Makes the answer a host function, which is called with a case's arguments. It launches the given kernels itself.

    `pinned` and `device` name the arrays that are not in ordinary memory. `judge` may also ask for the `timeline`.
    """

    function: str
    pinned: Sequence[str] = ()
    device: Sequence[str] = ()
    judge: Callable[..., str | None] | None = None


@dataclass(frozen=True, kw_only=True)
class Puzzle:
    # What the learner reads.
    title: str
    lesson: str
    task: str
    hints: Sequence[str]
    picture: str = ""
    cuda_c: Mapping[str, str] = field(default_factory=dict)
    experiments: Sequence[Text | Code] = ()

    # What the learner starts from: the first text of each function or constant that is theirs to write.
    stub: Mapping[str, str]
    # The same for a released stub that differs, so that it still reads "not started" in a learner's copy.
    earlier_stub: Mapping[str, str] = field(default_factory=dict)

    # How an answer is graded.
    spec: Callable[..., Any]
    example: Case
    cases: Callable[[np.random.Generator], Iterable[Case]]
    limits: Sequence[Limit] = ()
    tolerance: float = 1e-5
    repeatable: bool = False
    normalise: Callable[..., Any] | None = None
    judge: Callable[..., str | None] | None = None
    driver: Callable[..., None] | None = None
    host: Host | None = None
    forbidden_advice: Sequence[str] = ()
    step_limit: int = 20_000

    def cases_for(self, seed: int) -> list[Case]:
        """The worked example and this seed's cases, smallest first."""
        return sorted([self.example, *self.cases(np.random.default_rng(seed))], key=lambda case: case.size)

    def expected(self, case: Case) -> dict[str, np.ndarray]:
        """What the spec says each output must hold, in that output's type and shape."""
        facts = case.facts()
        with np.errstate(invalid="ignore"):  # A matrix product with an infinity warns on some processors.
            results = by_output(case, call_by_name(self.spec, facts))
        return {name: result.astype(facts[name].dtype).reshape(facts[name].shape) for name, result in results.items()}


def by_output(case: Case, results: Any) -> dict[str, np.ndarray]:
    """Names what a spec returns: one array, or a tuple with one for each output."""
    arrays = results if isinstance(results, tuple) else (results,)
    return {name: np.asanyarray(array) for name, array in zip(case.outputs, arrays, strict=True)}
