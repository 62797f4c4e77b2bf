"""`simt lab [FOLDER]`: opens JupyterLab on the learner's copy, making it first if needed."""

import argparse
import contextlib
from pathlib import Path

from simt.cli import init
from simt.course import catalog


def configure(parser: argparse.ArgumentParser) -> None:
    init.configure(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="the port to serve on")
    parser.add_argument("--ip", help="the address to serve on; the default is localhost")
    parser.add_argument("--allow-root", action="store_true", help="run as root, as in a container")


def jupyter_options(args: argparse.Namespace, folder: Path) -> list[str]:
    first = f"notebooks/{catalog.folders()[0]}.ipynb"
    options = [f"--ServerApp.root_dir={folder}", f"--LabApp.default_url=/lab/tree/{first}"]
    options += [f"--{name}={value}" for name in ("port", "ip") if (value := getattr(args, name)) is not None]
    return options + [f"--{name.replace('_', '-')}" for name in ("no_browser", "allow_root") if getattr(args, name)]


def execute(args: argparse.Namespace) -> int:
    from jupyterlab.labapp import LabApp

    folder = init.prepare(args.folder).resolve()
    with contextlib.chdir(folder):
        LabApp.launch_instance(jupyter_options(args, folder))
    return 0
