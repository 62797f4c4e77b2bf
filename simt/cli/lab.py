"""`simt lab [FOLDER]`: opens JupyterLab on the learner's copy, making it first if needed, where they left off."""

import argparse
import contextlib

from jupyterlab.labapp import LabApp

from simt.cli import init
from simt.cli.list import graded
from simt.course import jupyter, start
from simt.course.cpp import choice

SECONDS_FOR_AN_ANSWER = 10  # The learner is waiting, and what is at stake is only a mark on the start page.


def configure(parser: argparse.ArgumentParser) -> None:
    init.configure(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="the port to serve on")
    parser.add_argument("--ip", help="the address to serve on; the default is localhost")
    parser.add_argument("--allow-root", action="store_true", help="run as root, as in a container")


def execute(args: argparse.Namespace) -> int:
    folder = init.prepare(args).resolve()
    cpp = choice.is_cpp(args, folder)
    graded(folder, SECONDS_FOR_AN_ANSWER)
    start.refresh(folder, cpp)
    jupyter.add_default_settings()
    options = jupyter.options_to_open(folder, start.left_off_at(folder, cpp), cpp)
    options += [f"--{name}={value}" for name in ("port", "ip") if (value := getattr(args, name)) is not None]
    options += [f"--{name.replace('_', '-')}" for name in ("no_browser", "allow_root") if getattr(args, name)]
    with contextlib.chdir(folder):
        LabApp.launch_instance(options)
    return 0
