"""Starts the browsers that are on PATH, and reads the viewer as a person would."""

import shutil
from contextlib import contextmanager

import pytest

PROGRAMS = {"chromium": ("chromium", "chromium-browser", "google-chrome"), "firefox": ("firefox-esr", "firefox")}
BROWSERS = ["chromium", pytest.param("firefox", marks=pytest.mark.slow)]
CHROMIUM_FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]
IS_IN_SIGHT = """element => {
  const { top, bottom, left, right, height } = element.getBoundingClientRect();
  const holds = (box) => top > box.top - 1 && bottom < box.bottom + 1 && left > box.left - 1 && right < box.right + 1;
  for (let node = element; (node = node.parentElement ?? node.parentNode.host) !== document.body; ) {
    if (getComputedStyle(node).overflowY !== "visible" && !holds(node.getBoundingClientRect())) return false;
  }
  return height > 0 && holds({ top: 0, left: 0, bottom: innerHeight, right: innerWidth });
}"""
LAPTOP = {"width": 1280, "height": 720}


@contextmanager
def started(name):
    """Skips the test if the browser is missing."""
    api = pytest.importorskip("playwright.sync_api")
    if not (program := next(filter(None, map(shutil.which, PROGRAMS[name])), None)):
        pytest.skip(f"there is no {name} on PATH")
    # Playwright's usual Firefox is a build of its own. This channel drives an ordinary one.
    options = {"args": CHROMIUM_FLAGS} if name == "chromium" else {"channel": "moz-firefox"}
    with api.sync_playwright() as playwright:
        browser = playwright[name].launch(executable_path=program, **options)
        yield browser
        browser.close()


class Screen:
    """One viewer. Its methods return the text that is drawn."""

    def __init__(self, within, number=0):
        self.root = within.locator(".viewer").nth(number)
        self.root.wait_for()

    def __call__(self, selector):
        return self.root.locator(selector)

    @property
    def step(self):
        return int(self(".position").inner_text().split()[1])

    @property
    def line(self):
        return int(self(".line.current").get_attribute("data-line"))

    def scrub(self, step):
        self.root.get_by_label("Step", exact=True).fill(str(step))

    def press(self, name):
        self.root.get_by_role("button", name=name, exact=True).click()

    def choose(self, menu, value):
        self.root.get_by_label(menu, exact=True).select_option(str(value))

    def _texts(self, selector, key):
        script = f"all => all.map(each => [+each.dataset.{key}, each.querySelector('text')?.textContent ?? ''])"
        return dict(self(selector).evaluate_all(script))

    def lanes(self, state=""):
        return self._texts(f".stage .lane{state and '.' + state}", "thread")

    def cells(self, array, state=""):
        return self._texts(f'.array[data-array="{array}"] .cell{state and "." + state}', "cell")

    def cell(self, array, number):
        return self(f'.array[data-array="{array}"] .cell[data-cell="{number}"]')

    def lane(self, thread):
        return self(f'.lane[data-thread="{thread}"]')

    def arrows(self, kind):
        return self(f".stage .arrow.{kind}").count()

    def claims(self):
        return self(".path .claim").all_inner_texts()

    def shows(self, *selectors):
        """Whether each element is whole in the window, and in every box that scrolls around it."""
        return all(self(selector).first.evaluate(IS_IN_SIGHT) for selector in selectors)
