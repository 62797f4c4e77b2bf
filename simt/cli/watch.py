"""`simt watch`: grades an answer whenever its file or notebook is saved with a change to it."""

import argparse
import contextlib
import time
from pathlib import Path

from simt.cli import check
from simt.course import catalog, sources, standing, workspace
from simt.course.answers import Answer
from simt.course.report import Status

SECONDS_BETWEEN_LOOKS = 0.25


class Watcher:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.stamps: dict[Path, tuple[int, int]] = {}
        self.answers: dict[Path, list[Answer]] = {}

    def changed_answers(self) -> list[Answer]:
        """Those that differ from the last look. Saving a notebook does not bring back the puzzles left alone."""
        changed = []
        for file in sources.files_under(self.folder):
            with contextlib.suppress(FileNotFoundError):  # Some editors save by replacing the file.
                status = file.stat()
                stamp = (status.st_mtime_ns, status.st_size)
                if self.stamps.get(file) != stamp:
                    answers = sources.answers_in(file, file.relative_to(self.folder).as_posix())
                    known = [_code(answer) for answer in self.answers.get(file, [])]
                    changed += [answer for answer in answers if file.suffix != ".ipynb" or _code(answer) not in known]
                    self.stamps[file], self.answers[file] = stamp, answers
        return changed


def _code(answer: Answer) -> tuple[str, str]:
    return answer.entry.name, answer.text


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", nargs="?", help="watch only this puzzle or chapter")
    check.add_grading_options(parser)


def execute(args: argparse.Namespace) -> int:
    cpp = False if args.name and workspace.lacks_cpp(workspace.nearby()) else None
    entries = catalog.select(args.name, cpp) if args.name else catalog.entries(cpp)
    watcher = Watcher(workspace.current())
    with check.examiner_for(args) as examiner, contextlib.suppress(KeyboardInterrupt):
        watcher.changed_answers()
        print(f"Watching {watcher.folder}. Save a puzzle to have it graded; Ctrl-C stops.", flush=True)
        while True:
            time.sleep(SECONDS_BETWEEN_LOOKS)
            answers = [answer for answer in watcher.changed_answers() if answer.entry in entries]
            changed = dict.fromkeys(answer.entry for answer in answers)
            for report in examiner.grade(changed, answers):
                standing.record(watcher.folder, [report], keep_passes=True)
                if len(changed) == 1 or report.status is not Status.NOT_STARTED:
                    print(f"\n{time.strftime('%X')}")
                    check.show(report)
    return 0
