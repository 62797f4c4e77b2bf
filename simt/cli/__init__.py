"""The `simt` command. Each subcommand is a module here with `configure(parser)` and `execute(args) -> status`."""

import argparse
import importlib
import io
import os
import signal
import sys
from collections.abc import Sequence

from simt.errors import SimtError
from simt.loading import without_collecting

COMMANDS = {
    "demo": "step a warp reduction and a bitonic sort in the terminal",
    "run": "run a numba.cuda script or a CUDA C++ program on the simulator, with every check on",
    "trace": "run a script or a program and show the steps of its launches",
    "nvcc": "compile CUDA C++ for the simulator, in place of nvcc",
    "lab": "open JupyterLab on your copy of the course",
    "site": "build the course as a web site that needs no server",
    "init": "make your own copy of the course",
    "list": "list the puzzles and your progress",
    "hint": "show a hint for a puzzle",
    "check": "grade puzzles",
    "watch": "grade a puzzle whenever you save it",
    "crosscheck": "compare the simulator with a GPU, or with a recording of one",
}


def main(argv: Sequence[str] | None = None) -> int:
    try:
        return _execute([*(sys.argv[1:] if argv is None else argv)])  # In this package, `list` is a command's module.
    except KeyboardInterrupt:
        print("\nsimt: stopped.", file=sys.stderr)
        return 128 + signal.SIGINT


def _execute(words: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(prog="simt", description="GPU kernels, lane by lane, on a CPU.")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for name, purpose in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=purpose)
        if words[:1] == [name]:  # Importing only the chosen command keeps start-up short.
            with without_collecting():
                module = importlib.import_module(f"simt.cli.{name}")
            module.configure(command)
            command.set_defaults(execute=module.execute)
    args = parser.parse_args(words)
    # On Windows, a pipe or a file takes only the local code page. `simt run` leaves stdout as Python gives it.
    if isinstance(sys.stdout, io.TextIOWrapper) and words[0] != "run":
        sys.stdout.reconfigure(errors="replace")
    try:
        return int(args.execute(args))
    except SimtError as error:
        print(f"simt: {error}", file=sys.stderr)
        return 1
    except BrokenPipeError:  # The reader, such as `head`, has had enough. Python would flush to it again at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 1
