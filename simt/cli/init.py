"""`simt init [FOLDER]`: makes a copy of the course, or adds what an existing copy lacks."""

import argparse
from pathlib import Path

from simt.course import workspace


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, help=f"the default is the copy you are in, else ./{workspace.DEFAULT_FOLDER}"
    )


def prepare(folder: Path | None) -> Path:
    folder = workspace.place_for(folder) if folder else workspace.nearby() or Path(workspace.DEFAULT_FOLDER)
    added, kept = workspace.create(folder)
    unchanged = f", and left the {len(kept)} already there as they were" if kept else ""
    print(f"The course is in {folder}: added {len(added)} file{'s' * (len(added) != 1)}{unchanged}.")
    return folder


def execute(args: argparse.Namespace) -> int:
    prepare(args.folder)
    print("In that folder, `simt lab` opens the notebooks. For your own editor, open puzzles/ and run `simt watch`.")
    return 0
