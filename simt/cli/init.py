"""`simt init [FOLDER]`: makes a copy of the course, or adds what an existing copy lacks."""

import argparse
from pathlib import Path

from simt.course import workspace
from simt.course.cpp import choice


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, help=f"the default is the copy you are in, else ./{workspace.DEFAULT_FOLDER}"
    )
    choice.add_options(parser)


def prepare(args: argparse.Namespace) -> Path:
    folder = args.folder
    folder = workspace.place_for(folder) if folder else workspace.nearby() or Path(workspace.DEFAULT_FOLDER)
    if cpp := choice.is_cpp(args, folder):
        choice.require_compiler()
    added, kept = workspace.create(folder, cpp)
    unchanged = f", and left the {len(kept)} already there as they were" if kept else ""
    print(f"The course is in {folder}: added {len(added)} file{'s' * (len(added) != 1)}{unchanged}.")
    return folder


def execute(args: argparse.Namespace) -> int:
    folder = prepare(args)
    cpp = choice.is_cpp(args, folder)
    lab = "simt lab" if cpp == workspace.is_in_cpp(folder) else f"simt lab --{'cpp' if cpp else 'python'}"
    print(f"In that folder, `{lab}` opens the notebooks. For your own editor, open puzzles/ and run `simt watch`.")
    return 0
