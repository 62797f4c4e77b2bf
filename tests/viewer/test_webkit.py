"""The saved page in WebKit, the engine of Safari. Playwright cannot drive an ordinary build of it, but Selenium can."""

import os
import shutil
import subprocess

import pytest

from tests.viewer import scenes
from tests.viewer.browsers import IS_IN_SIGHT, LAPTOP

pytestmark = pytest.mark.slow
webdriver = pytest.importorskip("selenium.webdriver")


@pytest.fixture(scope="module")
def webkit():
    if not (shutil.which("WebKitWebDriver") and shutil.which("Xvfb")):
        pytest.skip("WebKitWebDriver or Xvfb is not on PATH")
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-screen", "0", "1400x900x24"], stdout=subprocess.PIPE) as screen:
        try:
            environment = os.environ | {"DISPLAY": f":{int(screen.stdout.readline())}"}
            service = webdriver.WebKitGTKService(shutil.which("WebKitWebDriver"), env=environment)
            with webdriver.WebKitGTK(webdriver.WebKitGTKOptions(), service) as driver:
                driver.set_window_size(**LAPTOP)
                yield driver
        finally:
            screen.terminate()


@pytest.fixture
def show(webkit, tmp_path):
    """Opens a trace, and returns a function that finds the viewer's elements."""
    from selenium.webdriver.support.wait import WebDriverWait

    def find(selector):
        script = "return [...document.querySelector('.simt-viewer').shadowRoot?.querySelectorAll(arguments[0]) ?? []]"
        return webkit.execute_script(script, selector)

    def open_page(run):
        run.save(tmp_path / "run.html")
        webkit.get((tmp_path / "run.html").as_uri())
        WebDriverWait(webkit, 60).until(lambda _: find(".stage .lane"))
        return find

    return open_page


def texts(elements):
    return [element.get_property("textContent") for element in elements]


def test_a_race_is_on_one_screen_and_the_keys_step(show, webkit):
    find = show(scenes.race())
    for selector in (".line.current", ".stage .lane.guilty", ".stage .cell.guilty", ".controls"):
        assert webkit.execute_script(f"return ({IS_IN_SIGHT})(arguments[0])", find(selector)[0]), selector
    assert find(".viewer")[0].value_of_css_property("background-color").startswith("oklch(")
    webdriver.ActionChains(webkit).send_keys(webdriver.Keys.ARROW_LEFT).perform()
    assert texts(find(".position")) == ["step 1 / 2"]


def test_a_click_follows_a_value_through_a_sort(show, webkit):
    find = show(scenes.bitonic_sort())
    box = find('[data-array="a"] [data-cell="5"] rect')[0].rect
    pointer = webdriver.ActionChains(webkit)
    pointer.w3c_actions.pointer_action.move_to_location(int(box["x"]) + 8, int(box["y"]) + 8).click()
    pointer.perform()
    claims = texts(find(".path .claim"))
    assert (claims[0], claims[-1]) == ("a[0, 5, 0] = 23", "sorted_keys[0, 23, 0] = 23")
    assert webkit.execute_script("return arguments[0].getBBox().width", find(".overview .trail .cells")[0]) > 500


def test_a_failed_puzzle_shows_what_was_expected(show):
    find = show(scenes.failed_puzzle())
    assert (texts(find(".stage .cell.guilty text")), texts(find(".expected"))) == (["149"], ["148", "92"])
