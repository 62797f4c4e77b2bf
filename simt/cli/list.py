"""`simt list`: the puzzles, with the learner's progress if there is a copy of the course here."""

import argparse
import json
from pathlib import Path

from tqdm import tqdm

from simt.course import catalog, standing, verdicts, workspace
from simt.course.cpp import choice
from simt.course.report import Report, Status
from simt.course.sittings import TIME_LIMIT, Options


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print a list of objects, one for each puzzle")
    choice.add_options(parser)


def graded(folder: Path, time_limit: float = TIME_LIMIT) -> list[Report]:
    """Every puzzle as it is saved. That then is the progress that notebooks show."""
    each = verdicts.reports(folder, Options(time_limit=time_limit))
    reports = list(tqdm(each, "Grading", len(catalog.entries(cpp=None)), leave=False, delay=1, disable=None))
    standing.record(folder, reports)
    return reports


def execute(args: argparse.Namespace) -> int:
    folder = workspace.nearby()
    reports = graded(folder) if folder else [Report(entry, Status.NOT_STARTED) for entry in catalog.entries(None)]
    cpp = choice.is_cpp(args, folder)
    reports = [report for report in reports if report.entry in catalog.entries(cpp)]
    if args.json:
        print(json.dumps([report.to_json() for report in reports], indent=2))
        return 0

    table = standing.Standing({report.entry.name: report.status for report in reports}, cpp=cpp)
    print(table)
    if folder is None:
        print("There is no copy of the course here. `simt lab` or `simt init FOLDER` makes one.")
    elif following := table.next:
        notebook = catalog.notebooks(cpp) / f"{following.folder}.ipynb"
        print(f"Next: {following.name}, in puzzles/{following.path.as_posix()} or {notebook.as_posix()}")
    return 0
