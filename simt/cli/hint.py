"""`simt hint NAME [NUMBER]`: a puzzle's hints, one at a time, and at last its solution."""

import argparse

from simt.course import catalog, lessons, workspace
from simt.course.cpp import choice
from simt.errors import SimtError

_OPTIONS = {None: "", True: " --cpp", False: " --python"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", help="the puzzle, as `simt list` names it")
    parser.add_argument("number", nargs="?", type=int, default=1, help="which hint; each gives more away")
    parser.add_argument("--solution", action="store_true", help="print our answer and why it works")
    choice.add_options(parser)


def execute(args: argparse.Namespace) -> int:
    entry = catalog.find(args.name)
    copy = workspace.nearby()
    if args.cpp or (choice.is_cpp(args, copy) and entry in catalog.entries(cpp=True)):
        entry = entry.written_in(cpp=True)
    elif args.cpp is False or workspace.lacks_cpp(copy):
        entry = entry.written_in(cpp=False)
    hints = entry.puzzle.hints
    if args.solution:
        print(entry.solution, end="")
        return 0
    if not 1 <= args.number <= len(hints):
        raise SimtError(f"{entry.name} has hints 1 to {len(hints)}. `simt hint {entry.name} --solution` tells all.")
    following = args.number + 1 if args.number < len(hints) else "--solution"
    print(f"Hint {args.number} of {len(hints)} for {entry.name}:\n\n{lessons.tidy(hints[args.number - 1])}\n")
    print(f"More: simt hint {entry.name} {following}{_OPTIONS[args.cpp]}")
    return 0
