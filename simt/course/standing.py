"""How far a learner has got: the verdicts given so far in their copy, and the table that shows them.

Nothing here grades, so that a notebook can use it where no other process can be started.
"""

import contextlib
import json
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from simt import files
from simt.course import catalog, workspace
from simt.course.catalog import Entry
from simt.course.report import Report, Status, summary
from simt.errors import SimtError

FILE = ".simt-progress.json"
MARKS = {Status.PASSED: "✓&nbsp;", Status.FAILED: "✗&nbsp;", Status.NOT_STARTED: ""}


def recorded(copy: Path) -> dict[str, Status]:
    """By the puzzle's name. A record that is lost or damaged reads as empty, and `simt list` makes it again."""
    try:
        return {name: Status(status) for name, status in json.loads((copy / FILE).read_bytes())["puzzles"].items()}
    except (OSError, ValueError, KeyError, TypeError, AttributeError):
        return {}


def record(copy: Path, reports: Iterable[Report], keep_passes: bool = False) -> None:
    """`keep_passes` is for one attempt among several, of which any that passes counts."""
    before = recorded(copy)
    kept = {name: status for name, status in before.items() if keep_passes and status is Status.PASSED}
    after = before | {report.entry.name: report.status for report in reports} | kept
    if after != before:
        with contextlib.suppress(SimtError):  # Grading works in a folder that is read-only too.
            files.write(copy / FILE, json.dumps({"format": workspace.FORMAT, "puzzles": after}))


@dataclass(frozen=True)
class Standing:
    """Shows as text in a terminal, and with links in a notebook. `notebooks` is the way to them from the reader."""

    statuses: Mapping[str, Status]
    notebooks: Path = Path()
    cpp: bool = False

    @classmethod
    def of(cls, copy: Path, seen_from: Path, cpp: bool = False) -> "Standing":
        return cls(recorded(copy), Path(os.path.relpath(copy / catalog.notebooks(cpp), seen_from)), cpp)

    def status(self, entry: Entry) -> Status:
        return self.statuses.get(entry.name, Status.NOT_STARTED)

    @property
    def next(self) -> Entry | None:
        return next((entry for entry in catalog.entries(self.cpp) if self.status(entry) is not Status.PASSED), None)

    def __repr__(self) -> str:
        width, lines = max(len(entry.name) for entry in catalog.entries(self.cpp)), []
        for folder in catalog.folders(self.cpp):
            lines.append(catalog.heading_of(folder))
            for entry in catalog.select(folder, self.cpp):
                lines.append(f"  {entry.number:<5}{entry.name:<{width}}  {self.status(entry):<13}{entry.puzzle.title}")
        return "\n".join([*lines, "", summary(map(self.status, catalog.entries(self.cpp)))])

    def _repr_markdown_(self) -> str:
        following = self.next
        lead = f"Next: {self._link(following, following.puzzle.title)}" if following else "You have finished"
        lines = [f"**{lead}.** Passed so far: {self._passed(catalog.entries(self.cpp))}.", ""]
        lines += ["| Chapter | Passed | Puzzles (✓ passed, ✗ failed) |", "|:--|:--|:--|"]
        for folder in catalog.folders(self.cpp):
            entries = catalog.select(folder, self.cpp)
            chapter = f"[{_unbroken(catalog.heading_of(folder))}]({self._address(folder)})"
            puzzles = " · ".join(MARKS[self.status(entry)] + self._link(entry) for entry in entries)
            lines.append(f"| {chapter} | {_unbroken(self._passed(entries))} | {puzzles} |")
        return "\n".join(lines)

    def _passed(self, entries: Iterable[Entry]) -> str:
        statuses = list(map(self.status, entries))
        return f"{statuses.count(Status.PASSED)} of {len(statuses)}"

    def _address(self, folder: str) -> str:
        return quote((self.notebooks / f"{folder}.ipynb").as_posix())

    def _link(self, entry: Entry, title: str = "") -> str:
        """A chapter's first puzzle is reached through the introduction above it."""
        text = f"{entry.number} {title}" if title else entry.name
        cell = "start" if catalog.number_of(entry.stem) == 1 else entry.name
        return f"[{text}]({self._address(entry.folder)}#cell-id={cell}-0)"


def _unbroken(text: str) -> str:
    return text.replace(" ", "&nbsp;")
