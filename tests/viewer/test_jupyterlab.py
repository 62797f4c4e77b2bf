"""The viewer in a real JupyterLab, served on this computer."""

import json
import os
import secrets
import subprocess
import sys
import time

import pytest

from tests.viewer.browsers import LAPTOP, Screen

nbformat = pytest.importorskip("nbformat")

DEFINITION = """\
import numpy as np
import simt
from simt import cuda

@cuda.jit
def scale(out, factor):
    t = cuda.threadIdx.x
    out[t] = t * factor
"""
CELLS = [DEFINITION, "simt.trace(scale[1, 4], np.zeros(4), 3)", "simt.trace(scale[1, 4], np.zeros(4), 10)"]
SETTINGS = {
    "@jupyterlab/apputils-extension:notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/apputils-extension:themes": {"theme": "JupyterLab Dark"},
}
PATIENCE = 120


def wait_until(found):
    deadline = time.monotonic() + PATIENCE
    while not (result := found()):
        assert time.monotonic() < deadline
        time.sleep(0.1)
    return result


@pytest.fixture(scope="module")
def lab(browser, tmp_path_factory):
    """A folder for notebooks, and a function from a notebook's name to its address."""
    pytest.importorskip("jupyterlab")
    home, folder, token = tmp_path_factory.mktemp("jupyter"), tmp_path_factory.mktemp("notebooks"), secrets.token_hex()
    for plugin, settings in SETTINGS.items():
        path = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps(settings))
    places = ("JUPYTER_CONFIG", "JUPYTER_DATA", "JUPYTER_RUNTIME", "JUPYTERLAB_SETTINGS", "JUPYTERLAB_WORKSPACES")
    environment = {f"{place}_DIR": str(home / place.split("_")[1].lower()) for place in places}
    environment |= {"IPYTHONDIR": str(home / "ipython"), "JUPYTER_TOKEN": token}
    options = ["--no-browser", "--allow-root", "--ip=127.0.0.1", "--port=0", "--expose-app-in-browser"]
    offline = ["--LabApp.extension_manager=readonly", "--LabApp.news_url=None"]
    command = [sys.executable, "-m", "jupyterlab", *options, *offline]
    with subprocess.Popen(command, cwd=folder, env=os.environ | environment, stderr=subprocess.DEVNULL) as server:
        try:
            about = wait_until(lambda: "".join(path.read_text() for path in home.glob("runtime/jpserver-*.json")))
            yield folder, lambda name: f"{json.loads(about)['url']}lab/tree/{name}?reset&token={token}"
        finally:
            server.terminate()


def command(page, name):
    page.evaluate("async name => { await jupyterapp.commands.execute(name) }", name)


def notebook(cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel})


def last_values(screen):
    screen.press("Last step")
    return list(screen.cells("out").values())


def test_running_saving_and_reopening_a_notebook(browser, lab):
    folder, address = lab
    page = browser.new_page(viewport={"width": 1300, "height": 1800})
    page.set_default_timeout(PATIENCE * 1000)
    nbformat.write(notebook(list(map(nbformat.v4.new_code_cell, CELLS))), folder / "live.ipynb")
    page.goto(address("live.ipynb"))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")
    command(page, "notebook:run-all-cells")

    one, other = Screen(page, 0), Screen(page, 1)
    assert last_values(one) == ["0", "3", "6", "9"]
    assert other.step == 0
    for key in ("Home", "ArrowRight", "b", "a", "x"):  # To JupyterLab, the letters add and cut cells.
        page.keyboard.press(key)
    assert (one.step, page.locator(".jp-Notebook .jp-Cell").count()) == (1, len(CELLS))
    assert list(one.lanes().values()) == ["0", "1", "2", "3"]
    assert one.root.evaluate("viewer => getComputedStyle(viewer).backgroundColor").startswith("oklch(0.2 ")

    command(page, "docmanager:save")
    command(page, "notebook:shutdown-kernel")
    command(page, "application:close")
    page.locator(".viewer").first.wait_for(state="detached")
    options = {"path": "live.ipynb", "factory": "Notebook", "kernelPreference": {"shouldStart": False}}
    page.evaluate("async options => { await jupyterapp.commands.execute('docmanager:open', options) }", options)
    assert last_values(Screen(page, 1)) == ["0", "10", "20", "30"]
    assert page.evaluate("jupyterapp.shell.currentWidget.sessionContext.hasNoKernel")

    # Somebody else's notebook is not trusted, so JupyterLab removes its scripts.
    saved = nbformat.read(folder / "live.ipynb", 4)
    nbformat.write(notebook(saved.cells[1:]), folder / "untrusted.ipynb")
    command(page, "application:close")
    options["path"] = "untrusted.ipynb"
    page.evaluate("async options => { await jupyterapp.commands.execute('docmanager:open', options) }", options)
    picture = page.get_by_alt_text("The steps of scale[1, 4]").first
    picture.wait_for()
    assert picture.evaluate("async image => (await image.decode(), image.naturalWidth)") > 700
    assert page.locator(".viewer").count() == 0
    page.close()


RACE = """\
@cuda.jit
def reverse(out):
    staged = cuda.shared.array(256, np.int32)
    t = cuda.threadIdx.x
    staged[t] = t
    out[t] = staged[255 - t]

simt.trace(reverse[1, 256], np.zeros(256, np.int32))
"""


@pytest.mark.slow
def test_a_race_fits_a_laptops_notebook_and_leaves_it_its_own_keys(browser, lab):
    folder, address = lab
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(PATIENCE * 1000)
    path = folder / "race.ipynb"
    nbformat.write(notebook(list(map(nbformat.v4.new_code_cell, [DEFINITION + RACE]))), path)
    page.goto(address(path.name))
    page.wait_for_function("window.jupyterapp?.shell.currentWidget?.sessionContext?.kernelDisplayStatus === 'idle'")
    command(page, "notebook:run-all-cells")

    screen = Screen(page)
    screen.root.evaluate("viewer => viewer.scrollIntoView()")
    assert screen.shows(".line.current", ".controls", ".stage .lane.guilty", ".stage .cell.guilty")

    screen(".stage .cell.guilty").click()
    page.keyboard.press("ArrowLeft")
    assert screen.step == 1
    page.keyboard.press("Control+s")
    wait_until(lambda: "simt-viewer" in path.read_text("utf-8"))
    page.keyboard.press("Shift+Enter")
    page.locator(".jp-InputPrompt", has_text="[2]").wait_for(state="attached")
    page.close()
