"""A click on a value lights all that it was made from and all that was made from it."""

import numpy as np

import simt
from simt import cuda
from simt.tracing import Action
from tests.viewer import scenes
from tests.viewer.scenes import steps_on


def test_a_value_is_followed_through_a_whole_sort_from_either_end(show, page):
    run = scenes.bitonic_sort()
    value = int(run.arrays[0].initial[5])
    stores = [effect for effect in run.effects if effect.action is Action.STORE and effect.name == "keys"]
    homes = [int(cell) for store in stores for cell in store.cells[store.values == value]]
    screen = show(run)
    for array, cell in [("a", 5), ("sorted_keys", value)]:
        box = screen.cell(array, cell).bounding_box()
        page.mouse.click(box["x"] + 9, box["y"] + 9)  # Its own click would scroll Firefox to the top of the drawing.
        claims = screen.claims()
        assert (claims[0], claims[-1]) == (f"a[0, 5, 0] = {value}", f"sorted_keys[0, {value}, 0] = {value}")
        assert [claim for claim in claims if claim.startswith("keys")] == [f"keys[{at}] = {value}" for at in homes]
        assert set(screen.cells("keys", "on-path")) == set(homes)
        assert (list(screen.cells("a", "on-path")), list(screen.cells("sorted_keys", "on-path"))) == ([5], [value])
        assert screen(".overview .trail .cells").get_attribute("d").count("M") == 2 * len(homes) - 1
        assert screen.shows(".overview .trail .threads", ".path .start")
        lefts = screen(".path .claim").evaluate_all("all => all.map(each => each.getBoundingClientRect().left)")
        assert len(set(lefts)) == 1
        screen.press("Last step")
        assert screen.cells("keys", "holding") == {value: str(value)}
        screen(".stage").evaluate("stage => stage.scrollBy(0, stage.scrollHeight)")


def test_a_sum_lists_what_went_into_it_and_what_it_went_into(show):
    run = scenes.shared_reduction()
    a = scenes.numbers(64, below=10)
    screen = show(run)
    first, second = steps_on(run, "+= partial")[:2]
    screen.scrub(second.number)
    screen.cell("partial", 1).click()
    assert screen(".path .start .claim").inner_text() == f"partial[1] = {a[1:32:8].sum():g}"
    assert list(screen.cells("a", "on-path")) == [1, 9, 17, 25]
    assert screen.claims()[-1] == f"out[0] = {a[:32].sum():g}"
    screen(".path").get_by_role("button", name=f"step {first.number}", exact=True).click()
    assert screen.step == first.number
    assert screen(".path .current").inner_text().endswith("written by threads 1, 9")


def test_a_lanes_value_is_followed_through_shuffles(show):
    run = scenes.warp_reduction()
    a = scenes.numbers(32, below=10)
    screen = show(run)
    screen.scrub(steps_on(run, "shfl")[0].number)
    screen.lane(2).click()
    both = f"{a[2]:g}, {a[18]:g}"
    assert screen.claims()[:4] == [f"a[2, 18] = {both}", f"total = {both}", f"{a[18]:g}", f"total = {a[2] + a[18]:g}"]
    assert "shuffled from thread 18 to thread 2" in screen(".path").inner_text()
    assert screen.claims()[-1] == f"out[0] = {a.sum():g}"


def test_a_link_to_a_line_with_two_stores_opens_its_own(show):
    @cuda.jit
    def kernel(low, high, out):
        low[0], high[0] = 1, 2
        out[0] = high[0]

    screen = show(simt.trace(kernel[1, 1], *np.zeros((3, 1))))
    screen.press("Last step")
    screen.cell("out", 0).click()
    screen(".path .link").first.click()
    assert (screen.step, screen.lanes(), screen.cells("high", "selected")) == (0, {0: "2"}, {0: "2"})


def test_a_path_uses_the_names_on_the_line_not_their_aliases(show):
    @cuda.jit
    def kernel(out, a):
        x = a[0]
        alias = x  # noqa: F841
        zero = 0  # noqa: F841
        out[0] = x + 0

    screen = show(simt.trace(kernel[1, 1], np.zeros(1), np.array([7.5])))
    screen.press("Last step")
    screen.cell("out", 0).click()
    assert screen.claims() == ["a[0] = 7.5", "x = 7.5", "out[0] = 7.5"]


def test_an_atomic_passes_a_value_on_to_the_lanes_after_it(show):
    @cuda.jit
    def kernel(total, a, before):
        t = cuda.threadIdx.x
        before[t] = cuda.atomic.add(total, 0, a[t])

    screen = show(simt.trace(kernel[1, 4], np.zeros(1), np.arange(1.0, 5), np.zeros(4)))
    screen.cell("a", 1).click()
    assert list(screen.cells("before", "on-path")) == [2, 3]


def test_a_cell_that_is_still_empty_leads_to_its_value(show):
    run = scenes.warp_reduction()
    screen = show(run)
    screen.cell("out", 0).click()
    screen(".origin .link").click()
    assert (screen.step, len(screen.cells("a", "on-path"))) == (len(run.steps) - 1, 32)
