"""The chapters in a real JupyterLab, in a laptop's window with the file browser open."""

import base64

import pytest

from simt.course import catalog, stubs
from tests.course.test_lab import NOTEBOOK, lab, type_answer, wait_for_cell
from tests.viewer.browsers import Screen, started
from tests.viewer.test_jupyterlab import command

pytestmark = pytest.mark.slow

CORNER = """async png => {
  const image = await createImageBitmap(await (await fetch(`data:image/png;base64,${png}`)).blob());
  const canvas = new OffscreenCanvas(8, 8).getContext("2d");
  canvas.drawImage(image, 0, 0);
  return canvas.getImageData(3, 3, 1, 1).data[0];
}"""
# Text has wrapped if it gets shorter when it may not. A table or a picture must not be wider than its place.
MISFITS = """cell => [
  ...[...cell.querySelectorAll(".jp-RenderedMarkdown pre > code")].filter(code => {
    const height = code.parentNode.offsetHeight;
    code.style.whiteSpace = "pre";
    return code.parentNode.offsetHeight !== height || code.parentNode.scrollWidth > code.parentNode.clientWidth;
  }),
  ...[...cell.querySelectorAll("table")].filter(table => table.offsetWidth > table.parentNode.clientWidth),
  ...[...cell.querySelectorAll("img[src]")].filter(image => !image.naturalWidth || image.width < image.naturalWidth),
].map(element => element.alt ?? element.textContent)"""


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def page(request, tmp_path_factory):
    with started(request.param) as browser, lab(browser, tmp_path_factory.mktemp("lab")) as page:
        wait_for_cell(page, "start-0")
        yield page


def open_notebook(page, name, with_kernel=True):
    """In place of the one that is open, whose changes are dropped."""
    page.evaluate("[...jupyterapp.shell.widgets('main')].forEach(widget => widget.dispose())")
    options = {"path": f"notebooks/{name}.ipynb", "kernelPreference": {"shouldStart": with_kernel}}
    page.evaluate("async options => { await jupyterapp.commands.execute('docmanager:open', options) }", options)
    wait_for_notebook(page, name, with_kernel)


def wait_for_notebook(page, name, with_kernel=True):
    widget = "jupyterapp.shell.currentWidget"
    page.wait_for_function(f"{widget}?.context?.path.endsWith('{name}.ipynb') && {NOTEBOOK}.widgets.length > 1")
    if with_kernel:
        page.wait_for_function(f"{widget}.sessionContext.kernelDisplayStatus === 'idle'")


def go_to(page, cell_id):
    """JupyterLab draws only the cells that are near the window."""
    script = f"""async id => {{
      const notebook = {NOTEBOOK};
      notebook.activeCellIndex = notebook.widgets.findIndex(cell => cell.model.id === id);
      await notebook.scrollToItem(notebook.activeCellIndex, "start");
    }}"""
    page.evaluate(script, cell_id)
    return page.locator(f"#{page.evaluate('jupyterapp.shell.currentWidget.id')} .jp-Cell.jp-mod-active")


def set_source(page, cell_id, source):
    go_to(page, cell_id)
    page.evaluate(f"source => {NOTEBOOK}.activeCell.model.sharedModel.setSource(source)", source)


def run(page, source):
    """In the chapter's first box, which imports what the others need."""
    set_source(page, "start-1", f"import numpy as np, simt\nfrom simt import course, cuda\n{source}")
    command(page, "notebook:run-cell")
    output = go_to(page, "start-1").locator(".jp-OutputArea")
    output.locator(".jp-OutputArea-output").first.wait_for()
    return output


def picture_in(cell):
    picture = cell.get_by_alt_text("A picture of")
    picture.evaluate("image => image.decode()")
    return picture


def test_a_picture_follows_the_theme_with_no_trust_and_no_kernel(page):
    open_notebook(page, "ch2_shared_memory", with_kernel=False)
    assert not page.evaluate(f"[...{NOTEBOOK}.model.cells].every(cell => cell.trusted)")
    for theme, paper in (("JupyterLab Dark", 0x11), ("JupyterLab Light", 0xFF)):
        page.evaluate("theme => { jupyterapp.commands.execute('apputils:change-theme', {theme}) }", theme)
        page.locator(f"body[data-jp-theme-name='{theme}']").wait_for(state="attached")
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        shot = picture_in(go_to(page, "start-0")).screenshot()
        assert page.evaluate(CORNER, base64.b64encode(shot).decode()) == paper


@pytest.mark.parametrize("folder", catalog.folders())
def test_every_lesson_shows_its_picture_and_nothing_wraps(page, folder):
    open_notebook(page, folder, with_kernel=False)
    for entry in catalog.select(folder):
        lesson = go_to(page, f"{entry.name}-0")
        assert picture_in(lesson).is_visible()
        assert lesson.evaluate(MISFITS) == [], entry.name


def test_each_slip_gets_its_fix(page):
    open_notebook(page, "ch4_warps")
    assert "Run the box of puzzle 4.1 first" in run(page, 'course.show("warp_broadcast")').inner_text()
    assert 'in quotes: course.check("warp_broadcast")' in run(page, "course.check(4.1)").inner_text()
    box = go_to(page, "warp_sum-1")
    command(page, "notebook:run-cell")
    box.get_by_text(f"Put your code in place of `{stubs.TO_FILL_IN}`").wait_for()


def test_prints_come_once_and_capped_and_the_viewer_keeps_to_what_is_taught(page):
    open_notebook(page, "ch1_threads")
    entry = catalog.find("blocks")
    chatter = stubs.rewrite(entry.solution, entry.kernel_name, "for _ in range(50):\n    print('hello')")
    printed = run(page, f'{chatter}\ncourse.check("blocks")').locator(".jp-RenderedText").all_inner_texts()
    assert "".join(printed).count("hello\n") == 64

    shown = Screen(run(page, f'{entry.solution}\ncourse.show("blocks")')).root.inner_text()
    assert "reverse_copy" in shown and not any(word in shown for word in ("warp", "lane", "sector", "global"))


def test_the_costs_are_tables_that_fit(page):
    open_notebook(page, "ch3_cost")
    for name in ("divergence", "transpose", "bank_conflicts", "float64"):
        output = run(page, f'{catalog.find(name).solution}\ncourse.costs("{name}")')
        output.get_by_text("whole launch").wait_for()
        assert output.locator("table").count() == 1 and output.evaluate(MISFITS) == [], name


def test_run_all_gets_past_endless_attempts(page):
    open_notebook(page, "ch8_detective")
    for entry in map(catalog.find, ("reused_tile", "lockstep", "start_value")):
        endless = stubs.rewrite(entry.solution, entry.kernel_name, "n = 0\nwhile n >= 0:\n    n += 1")
        set_source(page, f"{entry.name}-1", f'{endless}\ncourse.check("{entry.name}")')
    command(page, "notebook:run-all-cells")
    boxes = [cell for cell in page.evaluate(f"{NOTEBOOK}.model.toJSON().cells") if cell["cell_type"] == "code"]
    assert all(box["execution_count"] for box in boxes)
    assert not any(output["output_type"] == "error" for box in boxes for output in box["outputs"])
    assert "never ends" in str(boxes[-1]["outputs"])


def test_a_chapter_leads_to_the_next_and_progress_counts_a_pass(page):
    open_notebook(page, "ch5_atomics")
    type_answer(page, "tickets", catalog.find("tickets").solution)
    run(page, "course.progress()").get_by_text("Passed so far: 1 of").wait_for()
    go_to(page, "end-1").get_by_role("link", name="6. Reduction").click()
    wait_for_notebook(page, "ch6_reduction")
