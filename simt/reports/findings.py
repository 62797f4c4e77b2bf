"""What the checks report: faults, which fail a launch, and advice, which does not."""

from dataclasses import dataclass, field
from enum import StrEnum
from html import escape
from typing import Any, NamedTuple

from simt.errors import SimtError
from simt.ir.geometry import Thread
from simt.source import Span


class Kind(StrEnum):
    OUT_OF_BOUNDS = "out-of-bounds"
    RACE = "race"
    UNINITIALIZED = "uninitialized"
    BARRIER = "barrier"
    WARP_SYNC = "warp-sync"
    DEADLOCK = "deadlock"
    MISALIGNED = "misaligned"
    API = "api"


class AdviceKind(StrEnum):
    SKIPPED_BARRIER = "skipped-barrier"
    SAME_VALUE_STORE = "same-value-store"
    WAITS_FOR_LATER_BLOCK = "waits-for-later-block"
    WRAPPED_INDEX = "wrapped-index"
    DIVISION_BY_ZERO = "division-by-zero"
    FLOAT64_LITERAL = "float64-literal"
    UNWRITTEN = "unwritten"
    UNCOVERED = "uncovered"
    SILENT_STOP = "silent-stop"
    LARGE_SHARED_MEMORY = "large-shared-memory"
    LIKELY_TYPO = "likely-typo"


@dataclass(frozen=True)
class Site:
    """A place that a finding points at. `time` is the machine's clock when `thread` was there."""

    span: Span
    label: str
    thread: Thread | None = None
    time: int | None = None
    many: bool = False  # The label names a group of threads, of which `thread` is the first.

    @property
    def caption(self) -> str:
        return f"{self.thread} {self.label}" if self.thread and not self.many else self.label


@dataclass
class Finding:
    """One bug, shown by one example and counted over the whole launch."""

    kind: Kind | AdviceKind
    summary: str
    sites: tuple[Site, ...]
    why: str
    fix: str
    count: int = 1
    array: str | None = None
    index: tuple[int, ...] | None = None
    more_lines: set[int] = field(default_factory=set)
    stops_a_gpu: bool = False  # Most faults go unnoticed there.
    excuse: tuple[Any, ...] = ()  # The rules that let it through.

    @property
    def lines(self) -> list[int]:
        return sorted({site.span.line for site in self.sites} | self.more_lines)

    def __str__(self) -> str:
        times = f" ({self.count:,} times)" if self.count > 1 else ""
        parts = [f"{self.kind}: {self.summary}{times}"]
        parts += [site.span.quote(site.caption) for site in self.sites]
        if others := sorted(self.more_lines - {site.span.line for site in self.sites}):
            parts.append(f"  Also on line{'s' * (len(others) > 1)} {', '.join(map(str, others))}.")
        return "\n".join([*parts, f"  Why: {self.why}", f"  Fix: {self.fix}"])

    def _repr_html_(self) -> str:
        colour = "#d33" if isinstance(self.kind, Kind) else "#c80"
        times = f" ({self.count:,} times)" if self.count > 1 else ""
        return (
            f'<div style="border-left:4px solid {colour};padding:2px 10px;margin:8px 0">'
            f"<p><b>{self.kind}</b>: {escape(self.summary)}{times}</p>{''.join(map(_site_html, self.sites))}"
            f"<p><b>Why:</b> {escape(self.why)}<br><b>Fix:</b> {escape(self.fix)}</p></div>"
        )

    def to_json(self) -> dict[str, Any]:
        return {
            "kind": str(self.kind),
            "summary": self.summary,
            "count": self.count,
            "lines": self.lines,
            "array": self.array,
            "index": self.index and list(self.index),
            "sites": [_site_json(site) for site in self.sites],
            "why": self.why,
            "fix": self.fix,
        }


class Outcome(NamedTuple):
    findings: list[Finding]
    advice: list[Finding]


def _site_html(site: Site) -> str:
    span = site.span
    before, after = span.line_text[: span.start].lstrip(), span.line_text[span.end :]
    return (
        f'<pre style="margin:4px 0 0">{span.line} | '
        f"{escape(before)}<mark>{escape(span.text)}</mark>{escape(after)}</pre>"
        f'<div style="margin-left:2em">{escape(site.caption)} <small>({escape(str(span) + span.calls)})</small></div>'
    )


def _site_json(site: Site) -> dict[str, Any]:
    span, thread = site.span, site.thread
    place = {"file": span.source.filename, "line": span.line, "start": span.start, "end": span.end}
    who = thread and {"block": thread.block, "thread": thread.thread, "warp": thread.warp, "lane": thread.lane}
    calls = [{"file": call.source.filename, "line": call.line} for call in span.callers]
    return {**place, "source": span.line_text, "called_from": calls, "label": site.label, **(who or {})}


class KernelFault(SimtError):
    """A launch, or a call of the host's, did something whose result a GPU does not define."""

    def __init__(self, kernel: str, findings: list[Finding], advice: list[Finding]) -> None:
        faults = f"{len(findings)} fault{'s' * (len(findings) > 1)}"
        where = f"kernel {kernel}" if kernel else "the host's calls"
        super().__init__("\n\n".join([f"{faults} in {where}", *map(str, findings)]))
        self.kernel = kernel
        self.findings = findings
        self.advice = advice

    def _repr_html_(self) -> str:
        return "".join(finding._repr_html_() for finding in [*self.findings, *self.advice])

    def __reduce__(self) -> tuple[Any, ...]:
        return KernelFault, (self.kernel, self.findings, self.advice)

    def to_json(self) -> dict[str, Any]:
        return {
            "kernel": self.kernel,
            "findings": [finding.to_json() for finding in self.findings],
            "advice": [finding.to_json() for finding in self.advice],
        }
