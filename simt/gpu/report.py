"""What a cross-check found, as text, as HTML for a notebook, and as JSON."""

from dataclasses import dataclass, field
from enum import StrEnum
from html import escape
from typing import Any, NamedTuple

from simt.checks.writers import Write
from simt.reports.findings import Finding


class Verdict(StrEnum):
    IDENTICAL = "identical"
    ROUNDING = "within rounding"
    ORDER = "depends on order"
    DIFFERENT = "different"


class Difference(NamedTuple):
    """One cell, and the thread that wrote it last on the simulator."""

    cell: tuple[int, ...]
    simulated: str
    measured: str
    write: Write | None


@dataclass
class ArrayReport:
    name: str
    verdict: Verdict
    size: int
    differing: int = 0
    ulps: int | None = None
    why: str = ""
    example: Difference | None = None

    @property
    def details(self) -> str:
        if self.verdict is Verdict.IDENTICAL:
            return ""
        ulps = "" if self.ulps is None else f", by at most {self.ulps:,} ulp{'s' * (self.ulps != 1)}"
        lines = [f"{self.differing:,} of {self.size:,} cells differ{ulps}{': ' * bool(self.why)}{self.why}."]
        if self.example:
            index, simulated, measured, write = self.example
            cell = f"{self.name}{list(index) or ''}"
            lines.append(f"{cell} is {simulated} on the simulator and {measured} on the GPU.")
            lines.append(write.span.quote(f"{write.thread} wrote it") if write else "No simulated thread wrote it.")
        return "\n".join(lines)

    def to_json(self) -> dict[str, Any]:
        report = {**vars(self), "verdict": str(self.verdict)}
        if self.example:
            index, simulated, measured, write = self.example
            report["example"] = {"index": list(index), "simulator": simulated, "gpu": measured}
            if write:
                place = {"file": write.span.source.filename, "line": write.span.line}
                report["example"] |= {"block": write.thread.block, "thread": write.thread.thread, **place}
        return report


@dataclass
class Crosscheck:
    """A faulty kernel is launched many times. `arrays` then describes the first launch that deviated, if any did."""

    kernel: str
    card: str
    findings: list[Finding]
    arrays: dict[str, ArrayReport] = field(default_factory=dict)
    milliseconds: float | None = None
    launches: int = 0
    deviating_launches: int = 0
    distinct_results: int = 0

    @property
    def agrees(self) -> bool:
        """The kernel has no fault, and both machines gave results that it allows."""
        return not self.findings and all(array.verdict is not Verdict.DIFFERENT for array in self.arrays.values())

    def __bool__(self) -> bool:
        return self.agrees

    @property
    def summary(self) -> str:
        if not self.launches:
            return f"{self.kernel} was not launched on the {self.card}: this fault could hang or crash a GPU."
        time = f"It took {self.milliseconds:.4f} ms there."
        if not self.findings:
            return f"{self.kernel}: the simulator and the {self.card} {'agree' if self else 'DISAGREE'}. {time}"
        luck = "" if self.deviating_launches else " The fault stands: another card or compiler may expose it."
        return (
            f"{self.kernel} has a fault. On the {self.card}, {self.deviating_launches:,} of {self.launches:,} launches "
            f"differed from the simulator's lockstep run, with {self.distinct_results:,} distinct "
            f"result{'s' * (self.distinct_results > 1)} in all.{luck} {time}"
        )

    def __str__(self) -> str:
        width = max(map(len, self.arrays), default=0)
        lines = [self.summary]
        for array in self.arrays.values():
            lines.append(f"  {array.name:{width}}  {array.verdict}")
            lines += [f"    {line}" for line in array.details.splitlines()]
        return "\n\n".join(["\n".join(lines), *map(str, self.findings)])

    __repr__ = __str__

    def _repr_html_(self) -> str:
        def row(*cells: str) -> str:
            return "<tr>" + "".join(f'<td style="text-align:left">{cell}</td>' for cell in cells) + "</tr>"

        rows = "".join(
            row(f"<code>{escape(array.name)}</code>", f"<b>{array.verdict}</b>", f"<pre>{escape(array.details)}</pre>")
            for array in self.arrays.values()
        )
        findings = "".join(f"<pre>{escape(str(finding))}</pre>" for finding in self.findings)
        style = f"border-left:4px solid {'#2e8540' if self else '#c9372c'};padding-left:1em"
        return f'<div style="{style}"><p>{escape(self.summary)}</p><table>{rows}</table>{findings}</div>'

    def to_json(self) -> dict[str, Any]:
        return {
            **vars(self),
            "agrees": self.agrees,
            "findings": [finding.to_json() for finding in self.findings],
            "arrays": [array.to_json() for array in self.arrays.values()],
        }
