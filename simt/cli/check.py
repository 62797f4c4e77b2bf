"""`simt check [NAME ...] [PATH]`: grades the learner's copy, a handed-in notebook or folder, or our solutions."""

import argparse
import copy
import json
from contextlib import ExitStack
from pathlib import Path

from simt.course import archive, catalog, sources, standing, workspace
from simt.course.answers import Answer, solution_of
from simt.course.catalog import Entry
from simt.course.cpp import choice
from simt.course.examiner import Examiner
from simt.course.report import JUNIT, Report, Status, junit_xml, summary
from simt.course.sittings import TIME_LIMIT, Options
from simt.errors import SimtError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "targets",
        nargs="*",
        metavar="NAME|PATH",
        help="puzzles or chapters (default: all), and a file, notebook, zip or folder of answers (default: your copy)",
    )
    parser.add_argument("--solutions", action="store_true", help="grade the course's own solutions")
    parser.add_argument("--anyway", action="store_true", help="grade an untouched stub too")
    parser.add_argument("--json", action="store_true", help="print the reports as JSON")
    parser.add_argument("--junit", type=Path, metavar="FILE", help="also write the reports as JUnit XML")
    choice.add_options(parser)
    add_grading_options(parser)
    # Options may stand between the targets. argparse allows that only through a call that a subcommand never gets.
    vars(parser)["parse_known_args"] = copy.copy(parser).parse_known_intermixed_args


def add_grading_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--seed", type=int, help="replay the inputs of an earlier run")
    parser.add_argument("--gpu", action="store_true", help="grade on a real GPU as well as on the simulator")
    parser.add_argument(
        "--time-limit", type=float, default=TIME_LIMIT, metavar="SECONDS", help="for one puzzle (default: %(default)g)"
    )


def examiner_for(args: argparse.Namespace, anyway: bool = False) -> Examiner:
    if not 0 < args.time_limit <= 86_400:
        raise SimtError(f"The time limit must be above 0 seconds and at most a day, not {args.time_limit:g}.")
    if args.gpu:
        from simt.python.bridge.driver import require_gpu

        require_gpu()
    return Examiner(Options(args.seed, args.gpu, anyway, args.time_limit))


def execute(args: argparse.Namespace) -> int:
    if args.junit:
        JUNIT.check(args.junit)
    if args.cpp:
        choice.require_compiler()
    reports = []
    with ExitStack() as stack:
        entries, answers = _what_to_grade(args.targets, args.solutions, args.cpp, stack)
        examiner = stack.enter_context(examiner_for(args, args.anyway))
        for report in examiner.grade(entries, [answer for answer in answers if answer.entry in entries]):
            reports.append(report)
            if not args.json:
                show(report, alone=len(entries) == 1)
    if not (args.solutions or any(map(_is_path, args.targets))):
        standing.record(workspace.current(), reports, keep_passes=args.cpp is not None)
    if args.json:
        print(json.dumps([report.to_json() for report in reports], indent=2))
    elif len(reports) > 1:
        print(f"\n{summary(report.status for report in reports)}")
    if args.junit:
        JUNIT.write(args.junit, junit_xml(reports))
    return 0 if all(report.passed for report in reports) else 1


def show(report: Report, alone: bool = True) -> None:
    failed = report.status is Status.FAILED
    print(report if alone or failed else report.headline, flush=True)
    if failed and report.seed is not None:
        print(f"\n  To get the same inputs again, add: --seed {report.seed}\n", flush=True)


def _what_to_grade(
    targets: list[str], solutions: bool, cpp: bool | None, stack: ExitStack
) -> tuple[list[Entry], list[Answer]]:
    """Answers in both languages count, unless `cpp` chooses one."""
    paths = [Path(target) for target in targets if _is_path(target)]
    names = [name for name in targets if not _is_path(name)]
    named = _named(names, bool(cpp) if solutions else cpp)
    if len(paths) + solutions > 1:
        raise SimtError("Give one place to find answers in: a file, a folder, or --solutions.")
    if solutions:
        entries = named or list(catalog.entries(bool(cpp)))
        return entries, [solution_of(entry) for entry in entries]

    path = paths[0] if paths else workspace.current()
    if not path.exists():
        raise SimtError(f"There is no file or folder {path}.")
    is_zip = path.suffix.lower() == ".zip" and path.is_file()
    place = stack.enter_context(archive.unpacked(path)) if is_zip else path
    answers = sources.answers_under(place)
    if not answers:
        raise SimtError(
            f"{path} holds no answers. A file must keep its puzzle's name, as in p3_guard.py, and a notebook "
            'must be valid, with a line such as course.check("guard") in each answer\'s cell.'
        )
    answers = [answer for answer in answers if cpp in (None, answer.entry.is_cpp)]
    if not answers:
        language, option = ("C++", "--cpp") if cpp else ("Python", "--python")
        raise SimtError(f"{path} holds no answers in {language}. `simt init {option}` adds its puzzles to a copy.")
    if not any(answer.entry.is_cpp for answer in answers):
        named = _named(names, cpp=False)
    return named or _expected_in(place, answers), answers


def _named(names: list[str], cpp: bool | None) -> list[Entry]:
    return list(dict.fromkeys(entry for name in names for entry in catalog.select(name, cpp)))


def _is_path(target: str) -> bool:
    """A bare word is a puzzle or a chapter if it can be, whatever folders lie around."""
    path = Path(target)
    if path.is_file() or path.name != target or path.suffix.lower() in (".ipynb", ".zip"):
        return True
    try:
        catalog.select(target, cpp=None)
    except SimtError:
        return path.is_dir()
    return False


def _expected_in(path: Path, answers: list[Answer]) -> list[Entry]:
    """A source file answers for one puzzle, and anything else for the whole of each chapter that it touches."""
    if path.suffix.lower() in (".py", ".cu"):
        return [answer.entry for answer in answers]
    whole_course = (path / workspace.MARKER).exists()
    chapters = {answer.entry.folder for answer in answers}
    languages = {answer.entry.is_cpp for answer in answers}
    cpp = languages.pop() if len(languages) == 1 else None
    return [entry for entry in catalog.entries(cpp) if whole_course or entry.folder in chapters]
