"""A learner's progress. Passes are remembered, so that listing a finished course does not grade it all again."""

import contextlib
import hashlib
import json
from collections.abc import Iterable
from importlib.metadata import version
from pathlib import Path

from simt.course import sources, workspace
from simt.course.answers import Answer
from simt.course.catalog import Entry
from simt.course.examiner import Examiner
from simt.course.report import Report, Status

FILE = ".simt-passes.json"


def reports(folder: Path, entries: Iterable[Entry]) -> list[Report]:
    answers = sources.answers_under(folder)
    known, passes, found = _read(folder / FILE), {}, []
    with Examiner() as examiner:
        for entry in entries:
            own = [answer for answer in answers if answer.entry == entry]
            key = _key(entry, own)
            report = (
                Report(entry, Status.PASSED, origin=known[key]) if key in known else examiner.grade_best(entry, own)
            )
            if report.passed:
                passes[key] = report.origin
            found.append(report)
    if passes != known:
        with contextlib.suppress(OSError):  # In a folder that is read-only, listing is just slower.
            (folder / FILE).write_text(json.dumps({"format": workspace.FORMAT, "passes": passes}))
    return found


def _read(file: Path) -> dict[str, str]:
    try:
        saved = json.loads(file.read_bytes())
        return dict(saved["passes"]) if saved["format"] == workspace.FORMAT else {}
    except (OSError, ValueError, KeyError, TypeError):
        return {}


def _key(entry: Entry, answers: list[Answer]) -> str:
    """Changes with the answers, with the files that they could import, and with the version of simt."""
    beside = [file for answer in answers for file in sorted(Path(answer.folder or ".").glob("*.py"))]
    importable = [
        (file.name, file.stat().st_mtime_ns) for file in beside if file.is_file() and not sources.puzzle_of(file)
    ]
    state = (version("simt"), entry.name, [answer.pieces for answer in answers], importable)
    return hashlib.sha256(repr(state).encode()).hexdigest()
