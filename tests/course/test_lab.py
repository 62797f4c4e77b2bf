"""`simt lab`, in a browser, as a learner meets it."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from simt.course import catalog
from tests.viewer.browsers import LAPTOP, Screen, started
from tests.viewer.test_jupyterlab import PATIENCE, command, wait_until

OFFLINE = {"expose_app_in_browser": True, "extension_manager": "readonly", "news_url": None}
NOTEBOOK = "jupyterapp.shell.currentWidget.content"


@contextmanager
def lab(browser, folder):
    """A page at the address that `simt lab` prints."""
    home = folder / "home"
    home.mkdir(exist_ok=True)
    (home / "jupyter_lab_config.json").write_text(json.dumps({"LabApp": OFFLINE}))
    places = dict.fromkeys(["JUPYTER_CONFIG_DIR", "JUPYTER_DATA_DIR", "JUPYTER_RUNTIME_DIR", "IPYTHONDIR"], str(home))
    words = ["lab", folder / "course", "--no-browser", "--allow-root", "--ip", "127.0.0.1", "--port", "0"]
    page = browser.new_page(viewport=LAPTOP)
    page.set_default_timeout(PATIENCE * 1000)
    with subprocess.Popen([sys.executable, "-m", "simt", *words], env=os.environ | places) as server:
        try:
            opener = wait_until(lambda: next((path for path in home.glob("*-open.html") if path.stat().st_size), None))
            page.goto(opener.read_text().split('href="')[1].split('"')[0])
            yield page
        finally:
            page.close()
            server.terminate()


def wait_for_cell(page, cell_id):
    widget = "window.jupyterapp?.shell.currentWidget"
    idle = f"{widget}?.sessionContext?.kernelDisplayStatus === 'idle'"
    page.wait_for_function(f"{idle} && {NOTEBOOK}.activeCell?.model.id === '{cell_id}'")


def type_answer(page, name, source):
    """Puts the source in the puzzle's cell, and runs that."""
    script = f"""([id, source]) => {{
      {NOTEBOOK}.activeCellIndex = {NOTEBOOK}.widgets.findIndex(cell => cell.model.id === id);
      {NOTEBOOK}.activeCell.model.sharedModel.setSource(source);
    }}"""
    page.evaluate(script, [f"{name}-1", f'from simt import course\n{source}\ncourse.check("{name}", seed=0)'])
    command(page, "notebook:run-cell")


@pytest.mark.slow
@pytest.mark.parametrize("name", ["chromium", "firefox"])
def test_a_first_sitting_and_the_next(name, tmp_path):
    solution = catalog.find("guard").solution
    with started(name) as browser:
        with lab(browser, tmp_path) as page:
            wait_for_cell(page, "start-0")
            page.get_by_text("Passed so far: 0 of").wait_for()
            page.get_by_role("link", name="guard", exact=True).click()
            wait_for_cell(page, "guard-0")

            hint = page.locator(".jp-Cell", has_text="Hint 1").nth(2)
            hint.locator("summary").dblclick()
            hint.locator("summary").click()
            assert page.locator(".jp-Cell details[open]").count() == 1
            assert page.evaluate(f"{NOTEBOOK}.widgets.every(cell => cell.rendered !== false)")

            type_answer(page, "guard", solution.replace("a[i + 1] - a[i]", "a[i] - a[i + 1]"))
            assert page.locator(".jp-mod-active .cm-lineNumbers:visible").count() == 1
            assert "out and the spec differ in" in Screen(page).root.inner_text()
            type_answer(page, "guard", solution)
            command(page, "docmanager:save")

        with lab(browser, tmp_path) as page:
            wait_for_cell(page, "guard-0")
            page.evaluate("jupyterapp.commands.execute('docmanager:open', {path: 'notebooks/start.ipynb'}) && 0")
            page.get_by_text("Passed so far: 1 of").wait_for()
