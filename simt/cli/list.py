"""`simt list`: the puzzles, with the learner's progress if there is a copy of the course here."""

import argparse
import json
from itertools import groupby

from tqdm import tqdm

from simt.course import catalog, verdicts, workspace
from simt.course.report import Report, Status, summary


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of objects, one for each puzzle")


def execute(args: argparse.Namespace) -> int:
    folder = workspace.nearby()
    entries = catalog.entries()
    graded = verdicts.reports(folder) if folder else (Report(entry, Status.NOT_STARTED) for entry in entries)
    reports = [*tqdm(graded, "Grading", len(entries), leave=False, delay=1, disable=None)]
    if args.json:
        print(json.dumps([report.to_json() for report in reports], indent=2))
        return 0

    name_width = max(len(report.entry.name) for report in reports)
    for chapter, in_chapter in groupby(reports, lambda report: report.entry.folder):
        print(f"{catalog.number_of(chapter)}. {catalog.chapter(chapter).title}")
        for report in in_chapter:
            entry = report.entry
            print(f"  {entry.number:<5}{entry.name:<{name_width}}  {report.status:<13}{entry.puzzle.title}")
    print(f"\n{summary(reports)}")
    if folder is None:
        print("There is no copy of the course here. `simt lab` or `simt init FOLDER` makes one.")
    elif following := next((report.entry for report in reports if not report.passed), None):
        print(f"Next: {following.name}, in puzzles/{following.path.as_posix()} or notebooks/{following.folder}.ipynb")
    return 0
