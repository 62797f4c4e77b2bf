"""Builds the site: the learner's copy of the course as JupyterLite's files, and the settings that fit it."""

import json
import shutil
import subprocess
import sys
import tempfile
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import nbformat

from simt import files
from simt.course import catalog, workspace
from simt.errors import SimtError
from simt.site import distribution, playground

MARKER = "simt-site.json"
LAUNCH_SECONDS = 20  # A tab has no Ctrl-C.
KERNEL_PLUGIN = "@jupyterlite/pyodide-kernel-extension"
LAB_SETTINGS = catalog.PACKAGE / "jupyter" / "labconfig" / "default_setting_overrides.json"


def is_site(folder: Path) -> bool:
    return (folder / MARKER).is_file()


def build(folder: Path) -> None:
    """Writes over an earlier site, and deletes nothing: a tab that is open may still ask for the old files."""
    _check(folder)
    with tempfile.TemporaryDirectory() as scratch:
        source, built = Path(scratch, "source"), Path(scratch, "built")
        packages = distribution.assemble(source / "static" / "pyodide")
        _add_course(source / "files")
        for name, settings in _configuration(packages).items():
            files.write(source / name, json.dumps(settings))
        _run_jupyterlite(source, built)
        _add_script(built / "lab" / "index.html", Path(__file__).with_name("page.js").read_text("utf-8"))
        files.write(built / ".nojekyll", "")  # Or GitHub Pages leaves out names that begin with an underscore.
        files.write(folder / MARKER, json.dumps({"pyodide": distribution.PYODIDE}) + "\n")
        for path in built.rglob("*"):
            if path.is_file():
                files.write(folder / path.relative_to(built), path.read_bytes())


def _check(folder: Path) -> None:
    if not find_spec("jupyterlite_pyodide_kernel"):
        raise SimtError('The site needs JupyterLite. In the folder that simt came from, run: pip install ".[site]"')
    if folder.exists() and not folder.is_dir():
        raise SimtError(f"{folder} is a file. Give a folder for the site.")
    if not is_site(folder) and any(path.name not in (".git", "CNAME") for path in folder.glob("*")):
        raise SimtError(f"{folder} holds other files than a site that simt built. Give a new or empty folder.")


def _add_script(page: Path, script: str) -> None:
    files.write(page, page.read_text("utf-8").replace("<head>", f'<head><script type="module">{script}</script>', 1))


def _add_course(copy: Path) -> None:
    """Only the notebooks, since all else in a copy is for a terminal."""
    with tempfile.TemporaryDirectory() as whole:
        workspace.create(Path(whole))
        shutil.copytree(Path(whole, "notebooks"), copy / "notebooks")
        shutil.copy(Path(whole, workspace.MARKER), copy)
    files.write(copy / "notebooks" / playground.NAME, playground.text())
    for path in copy.glob("notebooks/*.ipynb"):  # JupyterLite does not join an output that is saved as a list of lines.
        files.write(path, json.dumps(nbformat.reads(path.read_bytes(), nbformat.NO_CONVERT)))


def _configuration(packages: list[str]) -> dict[str, Any]:
    options = {"packages": packages, "env": {"SIMT_LAUNCH_SECONDS": str(LAUNCH_SECONDS)}}
    kernel = {"disablePyPIFallback": True, "loadPyodideOptions": options}
    page = {
        "appName": "GPU programming, by puzzles",
        "exposeAppInBrowser": True,
        "litePluginSettings": {f"{KERNEL_PLUGIN}:kernel": kernel},
    }
    settings = json.loads(LAB_SETTINGS.read_bytes())
    settings["@jupyterlab/docmanager-extension:plugin"] = {"autosave": False}  # page.js does it.
    extension = next(path for path in distribution.kernels_files() if path.match(f"{KERNEL_PLUGIN}/package.json"))
    # Whatever else is installed here for JupyterLab stays out.
    only_the_kernel = {"ignore_sys_prefix": True, "federated_extensions": [str(extension.parent)]}
    return {
        "jupyter-lite.json": {"jupyter-lite-schema-version": 0, "jupyter-config-data": page},
        "overrides.json": settings,
        "jupyter_lite_config.json": {"LiteBuildConfig": only_the_kernel},
    }


def _run_jupyterlite(source: Path, built: Path) -> None:
    options = ["--apps=lab", "--no-sourcemaps", "--no-unused-shared-packages", f"--output-dir={built}"]
    command = [sys.executable, "-X", "utf8", "-m", "jupyterlite_core", "build", *options]
    done = subprocess.run(command, cwd=source, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise SimtError(f"JupyterLite could not build the site:\n{done.stderr.strip()}")
