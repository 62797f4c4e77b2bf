"""Grades a learner's copy, remembering what has not failed, so that listing it again does not run it all again."""

import contextlib
import hashlib
import json
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from simt import files
from simt.course import catalog, sources, workspace
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.examiner import Examiner
from simt.course.report import Report, Status
from simt.course.sittings import Options
from simt.errors import SimtError

FILE = ".simt-passes.json"
_IMPORTABLE = (".py", ".h", ".hpp", ".cuh")
REMEMBERED = {Status.PASSED: "passes", Status.NOT_STARTED: "not started"}


def reports(folder: Path, options: Options) -> Iterator[Report]:
    """One for each puzzle of either language, in order."""
    answers, known = sources.answers_under(folder), _read(folder / FILE)
    keys = {entry: _key(entry, answers) for entry in catalog.entries(cpp=None)}
    unknown = [entry for entry, key in keys.items() if key not in known]
    found = {}
    with Examiner(options) as examiner:
        graded = examiner.grade(unknown, [answer for answer in answers if answer.entry in unknown])
        for entry, key in keys.items():
            found[key] = next(graded) if entry in unknown else Report(entry, known[key][0], origin=known[key][1])
            yield found[key]
    if unknown:
        with contextlib.suppress(SimtError):  # In a folder that is read-only, listing is just slower.
            _write(folder / FILE, found)


def _read(file: Path) -> dict[str, tuple[Status, str]]:
    try:
        saved = json.loads(file.read_bytes())
        origins = {status: saved.get(name, {}) for status, name in REMEMBERED.items()}
        known = {key: (status, origin) for status in origins for key, origin in origins[status].items()}
        return known if saved["format"] == workspace.FORMAT else {}
    except (OSError, ValueError, KeyError, AttributeError):
        return {}


def _write(file: Path, found: dict[str, Report]) -> None:
    origins = {
        name: {key: report.origin for key, report in found.items() if report.status is status}
        for status, name in REMEMBERED.items()
    }
    files.write(file, json.dumps({"format": workspace.FORMAT, **origins}))


@cache
def _last_change_to_simt() -> int:
    """Its version would not do: an install from a newer clone has the same one, and may have other cases."""
    return max(file.stat().st_mtime_ns for file in catalog.PACKAGE.parent.rglob("*.py"))


def _key(entry: Entry, answers: list[Answer]) -> str:
    """Changes with the puzzle's answers, with the files that they could import, and with simt itself."""
    own = [answer for answer in answers if answer.entry == entry]
    beside = [
        file
        for answer in own
        if answer.folder
        for file in sorted(answer.folder.glob("*"))
        if file.suffix in _IMPORTABLE
    ]
    importable = [
        (file.name, file.stat().st_mtime_ns) for file in beside if file.is_file() and not sources.puzzle_of(file)
    ]
    texts = [(each.origin, each.notebook or each.text) for each in own]
    state = (_last_change_to_simt(), entry.name, texts, importable)
    return hashlib.sha256(repr(state).encode()).hexdigest()
