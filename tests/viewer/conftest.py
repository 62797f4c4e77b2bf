"""A browser, and pages opened in it."""

import pytest

from tests.viewer.browsers import BROWSERS, LAPTOP, Screen, started

EVERYDAY = {"test_keys.py", "test_layout.py"}


def pytest_itemcollected(item):
    """Leaves most tests that need a browser to CI."""
    if "browser" in item.fixturenames and item.path.name not in EVERYDAY:
        item.add_marker(pytest.mark.slow)


@pytest.fixture(scope="module", params=BROWSERS)
def browser(request):
    with started(request.param) as browser:
        yield browser


@pytest.fixture
def page(browser):
    page = browser.new_page(viewport=LAPTOP)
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
