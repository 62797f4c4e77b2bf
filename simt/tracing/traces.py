"""A recorded launch, and the ways to look at it."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from os import PathLike
from typing import Any, NamedTuple

from simt.checks.costs import Costs
from simt.ir.geometry import Geometry, as_written
from simt.reports.findings import Finding
from simt.reports.naming import ranges
from simt.source import Source
from simt.tracing.steps import Array, Effect, Step


class Replay(NamedTuple):
    """What the search for a race's witness found: a sentence, and the two runs that differ if there are any."""

    verdict: str
    runs: tuple["Trace", ...]
    differs: tuple[str, Sequence[int]] | None = None  # The array and the index of the cell that they leave different.


class Spelling(NamedTuple):
    """What a viewer needs of the kernel's language."""

    language: str = "python"  # As pygments knows it.
    between_indices: str = ", "


class Raised(NamedTuple):
    """The exception that ended a launch, such as a failed assertion's, and where, if that was recorded."""

    text: str
    step: int | None = None
    lane: int | None = None


@dataclass(eq=False, repr=False)
class Trace:
    """The steps are those of the recorded `blocks`. The findings, advice and costs are the whole launch's."""

    kernel: Source
    geometry: Geometry
    schedule: str
    blocks: list[int]
    steps: list[Step]
    complete: bool  # False if the recording stopped at a limit, while the launch went on.
    arrays: list[Array]
    input_sets: list[tuple[int, ...]]  # Places in `effects`.
    findings: list[Finding]
    advice: list[Finding]
    site_steps: list[tuple[int | None, ...]]  # For the findings, then the advice: the step of each site, if recorded.
    costs: Costs
    spelling: Spelling = field(default_factory=Spelling)
    error: Raised | None = None
    exception: Exception | None = None  # The error itself, which is not saved.
    find_replay: Callable[[], Replay] | None = None

    @cached_property
    def effects(self) -> list[Effect]:
        return [effect for step in self.steps for effect in step.effects]

    @cached_property
    def replay(self) -> Replay | None:
        """None unless there is a race. The search runs when this is first asked for."""
        return self.find_replay() if self.find_replay else None

    @property
    def title(self) -> str:
        """The launch as it is written, such as "add[4, (8, 8)]"."""
        return f"{self.kernel.function}[{as_written(self.geometry.grid)}, {as_written(self.geometry.block)}]"

    @property
    def length(self) -> str:
        return "1 step" if len(self.steps) == 1 else f"{len(self.steps):,} steps"

    @property
    def left_out(self) -> list[str]:
        """A sentence for each thing that was not recorded."""
        notes, total = [], self.geometry.blocks
        if len(self.blocks) < total:
            notes.append(
                f"Recorded block{'s' * (len(self.blocks) > 1)} {ranges(self.blocks)} of {total:,}. The others ran and "
                "were checked, but their steps are not shown. Choose blocks with blocks=[...], or with --blocks."
            )
        if not self.complete:
            notes.append(
                f"Recorded the first {len(self.steps):,} steps. The rest ran and was checked, but is not shown. "
                "To see more, raise max_steps or record fewer blocks."
            )
        return notes

    # These import on use, because the modules that present a trace all import this one.

    def text(self, threads: range | None = None, block: int | None = None, width: int | None = None) -> str:
        """The steps for a terminal, lanes across and steps down: by default the first threads that fit its width."""
        from simt.tracing.text import steps_text

        reports = [*map(str, self.findings), *(f"advice: {each}" for each in self.advice)]
        reports += [self.error.text] if self.error else []
        return "\n\n".join([steps_text(self, threads, block, width), *reports])

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a self-contained page (.html), or data that `simt.tracing.load` reads back (.json)."""
        from simt.tracing.viewers import Viewer

        Viewer([self]).save(path)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        from simt.tracing.viewers import Viewer

        return Viewer([self])._repr_mimebundle_()

    def __str__(self) -> str:
        return self.text()

    def __repr__(self) -> str:
        faults = "".join(f", {finding.kind}" for finding in self.findings)
        return f"<trace of {self.title}: {self.length}{faults}>"
