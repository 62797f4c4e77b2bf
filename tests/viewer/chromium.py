"""Starts the Chromium that is on PATH, and reads the viewer as a person would."""

import shutil
from contextlib import contextmanager

PROGRAM = next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run"),
    *("--disable-background-networking", "--disable-component-update", "--disable-sync"),
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=PROGRAM, args=FLAGS)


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
