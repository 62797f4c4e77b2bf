"""The site as a learner meets it: in a new browser, below a host's root, with no other host in reach."""

import json
import threading
import time
from urllib.parse import quote, urlsplit

import pytest

from simt import cli
from simt.site import builder, server
from tests.viewer.browsers import CHROMIUM_FLAGS, Screen, started

pytestmark = pytest.mark.slow

PATIENCE = 240
MOST_BYTES = 40e6
ANSWER = """\
from simt import course, cuda

@cuda.jit("void(float32[:], float32[:])")
def square(out, a):
    mine = cuda.threadIdx.x
    out[mine] = cuda.float32(a[mine]) * a[mine]

course.check("map")"""
ENDLESS = """\
import os
import sys
import numpy as np
from simt import cuda

@cuda.jit
def count(a):
    n = 0
    while n >= 0:
        n += 1

print("limit", os.environ["SIMT_LAUNCH_SECONDS"])
os.environ["SIMT_LAUNCH_SECONDS"] = "3"
written, publish = [], sys.stderr.publish_stream_callback
sys.stderr.publish_stream_callback = lambda name, text: (written.append(text), publish(name, text))
count[1, 1](np.zeros(1))"""


class Visit:
    def __init__(self, page, address, sent):
        self.page, self.address, self.sent = page, address, sent
        self.notebook = page.locator(".jp-NotebookPanel:visible")

    def open(self, name):
        self.page.goto(f"{self.address}lab/index.html?path=notebooks/{name}.ipynb")
        self.wait_for_tab(name)

    def wait_for_tab(self, name):
        self.page.locator(".jp-mod-current .lm-TabBar-tabLabel", has_text=name).wait_for()

    def cell(self, containing):
        return self.notebook.locator(".jp-CodeCell", has=self.page.locator(".cm-content", has_text=containing)).first

    def run(self, containing, expecting, code=None):
        """Runs the cell that holds some text, with other code in it if that is given."""
        self.cell(containing).locator(".cm-line").first.click()
        if code:
            self.page.keyboard.press("Control+a")
            self.page.keyboard.insert_text(code)
        self.page.keyboard.press("Control+Enter")
        output = self.notebook.locator(".jp-CodeCell.jp-mod-active .jp-OutputArea")
        try:
            output.get_by_text(expecting).first.wait_for()
        except Exception as error:
            error.add_note(f"The cell shows: {output.all_inner_texts()}")
            raise
        return output

    def wait_until_saved(self):
        self.page.locator(".lm-TabBar-tab.jp-mod-dirty").first.wait_for(state="detached")


@pytest.fixture
def visit(site, monkeypatch):
    sent, asked = [], []
    copy = server.Files.copyfile
    monkeypatch.setattr(server.Files, "copyfile", lambda *args: (copy(*args), sent.append(args[1].tell())))
    flags = [*CHROMIUM_FLAGS, "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"]
    monkeypatch.setattr("tests.viewer.browsers.CHROMIUM_FLAGS", flags)
    with server.server_of(site.parents[1], 0) as host, started("chromium") as browser:
        threading.Thread(target=host.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{host.server_port}/{quote(site.relative_to(site.parents[1]).as_posix())}/"
        context = browser.new_context(viewport={"width": 1280, "height": 1400})
        context.set_default_timeout(PATIENCE * 1000)
        context.on("request", lambda request: asked.append(request.url))
        try:
            yield Visit(context.new_page(), address, sent)
        finally:
            host.shutdown()
    assert {urlsplit(url).hostname for url in asked if url.startswith("http")} == {"127.0.0.1"}


def test_a_learner_solves_steps_reloads_and_hands_in(visit, site, tmp_path, capsys):
    page, start = visit.page, time.monotonic()
    page.goto(visit.address)
    visit.notebook.get_by_role("cell", name="1. Threads").get_by_role("link").click()
    visit.wait_for_tab("ch1_threads")
    visit.run("def square", "1.1 map: passed", ANSWER)
    first, fetched, start = time.monotonic() - start, sum(visit.sent), time.monotonic()
    visit.run("def square", "1.1 map: failed", ANSWER.replace("* a[mine]", "+ 1"))
    later = time.monotonic() - start
    with capsys.disabled():
        print(f"\nfirst verdict: {first:.1f} s and {fetched / 1e6:.1f} MB; a later one: {later:.1f} s")
    assert fetched < MOST_BYTES

    screen = Screen(visit.notebook)
    screen.press("First step")
    first_step = screen.step
    screen.press("Next step")
    assert screen.step == first_step + 1
    screen.press("Last step")
    assert "out[mine] =" in visit.cell("def square").locator(".cm-line").nth(screen.line - 1).inner_text()
    visit.run("def square", "1.1 map: passed", ANSWER)
    visit.wait_until_saved()

    # The host now has what a later build would give.
    chapter = site / "files/notebooks/ch1_threads.ipynb"
    chapter.write_text(chapter.read_text().replace("def square", "def a_later_edition"))
    listing = site / "api/contents/notebooks/all.json"
    listing.write_text(listing.read_text().replace('"last_modified": "2', '"last_modified": "3'))
    page.reload()
    visit.cell("mine = cuda.threadIdx.x").wait_for()

    visit.open("start")
    visit.run("course.progress()", "Passed so far: 1 of")
    with page.expect_download() as download:
        visit.run("course.download()", "Download simt-course.zip").get_by_role("link").click()
    download.value.save_as(hand_in := tmp_path / download.value.suggested_filename)
    assert cli.main(["check", "map", "zip", "--json", str(hand_in)]) == 1
    assert [report["status"] for report in json.loads(capsys.readouterr().out)] == ["passed", "not started"]


def test_the_playground_and_what_a_tab_cannot_do(visit):
    visit.page.goto(visit.address)
    visit.run("course.download()", "Download simt-course.zip")  # This starts the start page's Python.
    visit.page.locator(".jp-DirListing-item", has_text="playground.ipynb").dblclick()
    visit.wait_for_tab("playground")
    visit.run("ALL_LANES", "The kernel finds 95.0 at 3. NumPy finds 95.0 at 3.")
    Screen(visit.notebook).press("Last step")

    stopped = visit.run("ALL_LANES", "still running after 3 seconds", ENDLESS).inner_text()
    assert f"limit {builder.LAUNCH_SECONDS}" in stopped
    assert "n += 1" in stopped or "while n >= 0" in stopped
    assert "Warning" not in stopped
    bar = "print('progress was', 'shown' if '0/1' in ''.join(written) else 'hidden')"
    assert "was shown" in visit.run("import os", "progress was", bar).inner_text()
    on_a_gpu = "import simt\nsimt.crosscheck(count[1, 1], np.zeros(1))"
    assert len(visit.run("progress was", "with an NVIDIA GPU", on_a_gpu).inner_text().strip().splitlines()) == 1
    visit.run("simt.crosscheck", "loaded", "%load_ext simt\nprint('loaded')")
    in_cpp = "%%cuda\n__global__ void k() {}"
    assert len(visit.run("%load_ext", "CUDA C++ needs", in_cpp).inner_text().strip().splitlines()) == 1
