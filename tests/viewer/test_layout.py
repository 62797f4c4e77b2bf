"""All that a step needs is on one small screen, can be read, and is explained."""

import numpy as np
import pytest

import simt
from simt import cuda
from tests.viewer import scenes

ESSENTIALS = (".line.current", '[aria-label="Next step"]', ".stage .lane.guilty")
# The marks are told apart by their classes. These are the ordinary look of a mark, or parts of a path.
PLAIN = {"initial", "matters", "stops", "cells", "crowded"}
MARKS = ".cell, .lane, .strip, .offer, .outside, path[class]:not(.head, [d=''])"


@cuda.jit
def racy_tile(out, a):
    tile = cuda.shared.array((32, 33), np.float32)
    x, y = cuda.threadIdx.x, cuda.threadIdx.y
    tile[y, x] = a[y, x]
    out[y, x] = tile[31 - x, 31 - y]


def large_race():
    return simt.trace(racy_tile[1, (32, 32)], *np.zeros((2, 32, 32), np.float32), max_steps=10)


@pytest.mark.parametrize("scene", [scenes.race, large_race])
def test_a_race_opens_with_its_line_lanes_cell_and_buttons_together(show, scene):
    screen = show(scene())
    assert screen.shows(*ESSENTIALS, ".stage .lane.guilty >> nth=1", ".stage .cell.guilty")


def test_a_bad_index_opens_at_that_end_of_its_array(show):
    screen = show(scenes.overrun())
    assert screen(".stage .outside text").text_content() == "a[10000] is outside"
    assert screen.shows(*ESSENTIALS, ".stage .outside", '[data-array="a"] [data-cell="9999"]')


def test_a_tile_is_shown_whole(show):
    screen = show(scenes.tile())
    screen.press("Last step")
    assert screen.cells("tile") == scenes.texts(range(256), scenes.numbers(16, 16).flat)
    assert screen.shows(".lane.active", *(f'[data-array="tile"] [data-cell="{cell}"]' for cell in (0, 255)))


def test_text_keeps_its_size_in_a_narrow_window(show, page):
    screen = show(scenes.race())
    page.set_viewport_size({"width": 768, "height": 720})
    screen(
        ".stage .axis",
    ).get_by_text("+16").first.wait_for()
    sizes = screen("svg text").evaluate_all(
        "all => all.map(e => parseFloat(getComputedStyle(e).fontSize) * e.getCTM().a)"
    )
    assert min(sizes) >= 10
    assert screen.shows(*ESSENTIALS, ".stage .cell.guilty", '.lane[data-thread="63"]')


@pytest.mark.slow
@pytest.mark.parametrize("scene", ["race", "block_reduction", "bitonic_sort", "overrun", "failed_puzzle", "atomics"])
def test_every_mark_is_in_the_legend(show, scene):
    def styles(within):
        return set(
            " ".join(screen(within).locator(MARKS).evaluate_all("all => all.map(e => e.className.baseVal)")).split()
        )

    screen = show(getattr(scenes, scene)())
    screen(".stage .cell").first.click()
    last, drawn = int(screen.root.get_by_label("Step", exact=True).get_attribute("max")), set()
    for step in {screen.step, *range(0, last, last // 5 + 1), last}:
        screen.scrub(step)
        drawn |= styles(".screen")
    assert drawn - styles(".legend") - PLAIN == set()
