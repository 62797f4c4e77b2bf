"""`simt lab [FOLDER]`: opens JupyterLab on the learner's copy, making it first if needed, where they left off."""

import argparse
import contextlib
import os
from pathlib import Path

from jupyter_server.base.handlers import JupyterHandler
from jupyterlab.labapp import LabApp
from tornado.web import authenticated

from simt.cli import init
from simt.cli.list import graded
from simt.course import catalog, start, workspace

# Defaults for JupyterLab, under any settings of the user's: reports name lines, and a hint should not turn into source.
SETTINGS = catalog.PACKAGE / "jupyter"
SECONDS_FOR_AN_ANSWER = 10  # The learner is waiting, and what is at stake is only a mark on the start page.


class ToPuzzle(JupyterHandler):
    """Jupyter appends its token to the first address, which therefore cannot have the `#` that names a cell."""

    @authenticated
    def get(self, folder: str, name: str) -> None:
        self.redirect(f"{self.base_url}lab/tree/notebooks/{folder}.ipynb#cell-id={name}-0")


default_handlers = [(r"/puzzle/(\w+)/(\w+)", ToPuzzle)]  # Jupyter's server loads this from an "extra service".


def configure(parser: argparse.ArgumentParser) -> None:
    init.configure(parser)
    parser.add_argument("--no-browser", action="store_true", help="only print the address")
    parser.add_argument("--port", type=int, help="the port to serve on")
    parser.add_argument("--ip", help="the address to serve on; the default is localhost")
    parser.add_argument("--allow-root", action="store_true", help="run as root, as in a container")


def jupyter_options(args: argparse.Namespace, folder: Path) -> list[str]:
    entry = start.left_off_at(folder)
    first = f"/puzzle/{entry.folder}/{entry.name}" if entry else f"/lab/tree/{workspace.START_PAGE.as_posix()}"
    options = [
        f"--ServerApp.root_dir={folder}",
        f"--LabApp.default_url={first}",
        f"--ServerApp.extra_services={__name__}",
    ]
    options += [f"--{name}={value}" for name in ("port", "ip") if (value := getattr(args, name)) is not None]
    return options + [f"--{name.replace('_', '-')}" for name in ("no_browser", "allow_root") if getattr(args, name)]


def execute(args: argparse.Namespace) -> int:
    folder = init.prepare(args.folder).resolve()
    graded(folder, SECONDS_FOR_AN_ANSWER)
    start.refresh(folder)
    searched = [os.environ.get("JUPYTER_CONFIG_PATH"), str(SETTINGS)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))
    with contextlib.chdir(folder):
        LabApp.launch_instance(jupyter_options(args, folder))
    return 0
