"""Which language a command of the course is about."""

import argparse
from pathlib import Path

from simt.course import workspace


def add_options(parser: argparse.ArgumentParser) -> None:
    either = parser.add_mutually_exclusive_group()
    either.add_argument("--cpp", action="store_true", default=None, help="the course in CUDA C++")
    either.add_argument(
        "--python",
        action="store_false",
        dest="cpp",
        default=None,
        help="the course in Python; with neither, the language that your copy was first made in",
    )


def is_cpp(args: argparse.Namespace, copy: Path | None) -> bool:
    return workspace.is_in_cpp(copy) if args.cpp is None else args.cpp


def require_compiler() -> None:
    from simt.cpp import toolchain

    toolchain.zig()
