"""The grader's verdict on one puzzle, as text, JSON and JUnit XML."""

import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any
from xml.etree import ElementTree

from simt.course.catalog import Entry, number_of
from simt.files import Output

JUNIT = Output("a JUnit report", rb"(<\?xml[^>]*>)?\s*<testsuite")
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    NOT_STARTED = "not started"


@dataclass
class Report:
    entry: Entry
    status: Status
    message: str = ""
    seed: int | None = None
    origin: str | None = None  # The file or notebook that held the answer.
    advice: tuple[str, ...] = ()
    # Where it failed: a position in the puzzle's cases for this seed, and in that case's launches.
    failed_case: int | None = None
    failed_launch: int | None = None
    schedule: Any = None  # The order of threads that it failed in, if not the default.
    seconds: float = 0.0

    @property
    def passed(self) -> bool:
        return self.status is Status.PASSED

    @property
    def headline(self) -> str:
        details = [detail for detail in (self.origin, self.seed is not None and f"seed {self.seed}") if detail]
        suffix = f" ({', '.join(details)})" if details else ""
        return f"{self.entry.number} {self.entry.name}: {self.status}{suffix}"

    def __str__(self) -> str:
        parts = [self.message, *(f"Advice, {advice}" for advice in self.advice)]
        body = "\n\n".join(part for part in parts if part)
        return f"{self.headline}\n{textwrap.indent(body, '  ')}".rstrip()

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.entry.name,
            "chapter": self.entry.chapter,
            "chapter_number": number_of(self.entry.folder),
            "number": self.entry.number,
            "title": self.entry.puzzle.title,
            "status": str(self.status),
            "passed": self.passed,
            "file": self.origin,
            "seed": self.seed,
            "message": self.message,
            "advice": list(self.advice),
        }


def summary(statuses: Iterable[Status]) -> str:
    counts = dict.fromkeys(Status, 0) | Counter(statuses)
    return ", ".join(f"{count} {status}" for status, count in counts.items() if count or status is Status.PASSED)


def junit_xml(reports: Sequence[Report]) -> bytes:
    """A puzzle that is not started counts as a failure, so that an empty hand-in cannot look like a good one."""
    counts = {"tests": len(reports), "failures": sum(not report.passed for report in reports), "errors": 0}
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(root, "testsuite", {"name": "simt"} | {key: str(counts[key]) for key in counts})
    for report in reports:
        entry = report.entry
        case = ElementTree.SubElement(
            suite, "testcase", classname=entry.chapter, name=entry.name, time=f"{report.seconds:.3f}"
        )
        if not report.passed:
            failure = ElementTree.SubElement(case, "failure", message=str(report.status))
            failure.text = NOT_IN_XML.sub("?", str(report))
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="utf-8", xml_declaration=True)
