"""A browser, and pages opened in it."""

import pytest

from tests.viewer.chromium import PROGRAM, Screen, chromium


@pytest.fixture(scope="module")
def browser():
    pytest.importorskip("playwright", reason="playwright is not installed")
    if PROGRAM is None:
        pytest.skip("there is no Chromium on PATH")
    with chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport={"width": 1000, "height": 1200})
    yield page
    page.close()


@pytest.fixture
def show(page, tmp_path):
    """Saves a trace and opens the file. Any script error, or request for anything else, fails the test."""
    trouble = []
    page.on("pageerror", lambda error: trouble.append(error.stack))
    page.on("request", lambda request: request.url.startswith(("file:", "data:", "blob:")) or trouble.append(request))

    def open_page(run):
        path = tmp_path / "the run é.html"
        run.save(path)
        page.goto(path.as_uri())
        return Screen(page)

    yield open_page
    assert not trouble
