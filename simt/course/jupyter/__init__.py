"""Fits JupyterLab to the course: its default settings, and an address that opens at a puzzle."""

import contextlib
import json
import os
from pathlib import Path
from typing import Any

from jupyter_server.base.handlers import JupyterHandler
from jupyterlab_server.workspaces_handler import WORKSPACE_EXTENSION, slugify
from tornado.web import authenticated

from simt import files
from simt.course.catalog import Entry
from simt.course.workspace import START_PAGE
from simt.errors import SimtError

TABS = ".simt-lab"  # Each copy has its own open tabs, apart from those of the user's other work.


class ToPuzzle(JupyterHandler):
    """Jupyter appends its token to the first address, which therefore cannot have the `#` that names a cell."""

    @authenticated
    def get(self, chapter: str, name: str) -> None:
        self.redirect(f"{self.base_url}lab/tree/notebooks/{chapter}.ipynb#cell-id={name}-0")


default_handlers = [(r"/puzzle/((?:cpp/)?\w+)/(\w+)", ToPuzzle)]  # Jupyter's server loads this from an "extra service".


def add_default_settings() -> None:
    """They are in labconfig/, and give way to any settings of the user's."""
    searched = [os.environ.get("JUPYTER_CONFIG_PATH"), str(Path(__file__).parent)]
    os.environ["JUPYTER_CONFIG_PATH"] = os.pathsep.join(filter(None, searched))


def options_to_open(copy: Path, entry: Entry | None, cpp: bool = False) -> list[str]:
    """At a puzzle, or else at the start page."""
    within = "cpp/" if cpp else ""
    if entry:
        _put_in_front(
            copy / TABS / f"{slugify('default')}{WORKSPACE_EXTENSION}", f"notebooks/{within}{entry.folder}.ipynb"
        )
    first = (
        f"/puzzle/{within}{entry.folder}/{entry.name}" if entry else f"/lab/tree/notebooks/{within}{START_PAGE.name}"
    )
    return [
        f"--ServerApp.root_dir={copy}",
        f"--ServerApp.extra_services={__name__}",
        f"--LabApp.workspaces_dir={copy / TABS}",
        f"--LabApp.default_url={first}",
    ]


def _put_in_front(layout: Path, notebook: str) -> None:
    """JupyterLab scrolls to the cell that an address names only in the tab that it restores as the current one."""
    tab = f"notebook:{notebook}"
    data: dict[str, Any] = {}
    with contextlib.suppress(OSError, ValueError, KeyError, TypeError):
        data |= json.loads(layout.read_bytes())["data"]
    data[tab] = {"data": {"path": notebook, "factory": "Notebook"}}
    tabs = [name for name in data if name.startswith("notebook:")]
    dock = {"type": "tab-area", "currentIndex": tabs.index(tab), "widgets": tabs}
    data.setdefault("layout-restorer:data", {})["main"] = {"dock": dock, "current": tab}
    with contextlib.suppress(SimtError):
        files.write(layout, json.dumps({"data": data, "metadata": {"id": "default"}}))
