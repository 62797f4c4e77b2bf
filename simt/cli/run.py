"""`simt run`: an unmodified numba.cuda script, or a CUDA C++ program, on the simulator."""

import argparse
import os
import signal
from pathlib import Path

from simt.dropin.launches import Launcher, take_charge
from simt.dropin.options import add_options, settings_of
from simt.dropin.script import report, run_script
from simt.errors import SimtError

_CPP_SUFFIXES = (".cu", ".cpp", ".cc", ".cxx")
_PROGRAM_HEADS = (b"\x7fELF", b"\xcf\xfa\xed\xfe", b"MZx\0")  # As zig links them for Linux, macOS and Windows.


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--json", action="store_true", help="print an uncaught fault as one line of JSON on stdout")
    add_options(parser.add_argument, "--")
    parser.add_argument("-m", dest="as_module", action="store_true", help="SCRIPT is a module's name, as in python -m")
    for flag, value in (("-I", "FOLDER"), ("-D", "NAME[=VALUE]"), ("-std", "c++17|c++20")):
        parser.add_argument(flag, action="append", default=[], metavar=value, help="for a .cu file, as for nvcc")
    # One argument, because argparse would otherwise drop a `--` that follows the script.
    parser.add_argument(
        "command", nargs=argparse.PARSER, metavar="SCRIPT", help="the script or program, then its own arguments"
    )


def launcher_for(args: argparse.Namespace, script: str) -> Launcher:
    folders = [Path.cwd()] if args.as_module else [Path(script).resolve().parent, Path.cwd()]
    return take_charge(settings_of(args, folders))


def execute(args: argparse.Namespace) -> int:
    script, *words = args.command[1:] if args.command[0] == "--" else args.command
    launcher_for(args, script)
    return run_file(args, script, words)


def run_file(args: argparse.Namespace, script: str, words: list[str]) -> int:
    """Reports how it failed if it did, and returns its exit status."""
    options = [word for flag in ("I", "D", "std") for value in getattr(args, flag) for word in (f"-{flag}", value)]
    if args.as_module or not _is_cpp(Path(script)):
        if options:
            raise SimtError(f"{options[0]} is for CUDA C++, and {script} is not a .cu file.")
        return run_script(script, words, as_module=args.as_module, json_faults=args.json)
    if not Path(script).is_file():
        return run_script(script)  # For its words and its status.
    from simt.cpp import program

    try:
        return program.run(script, words, options, relay=args.json)
    except (SimtError, KeyboardInterrupt) as error:
        report(error, args.json)
        return 128 + signal.SIGINT if isinstance(error, KeyboardInterrupt) else 1


def _is_cpp(path: Path) -> bool:
    if path.suffix.lower() in _CPP_SUFFIXES:
        return not path.is_dir()
    if not (path.is_file() and os.access(path, os.R_OK)):
        return False
    with path.open("rb") as file:
        return file.read(4) in _PROGRAM_HEADS
