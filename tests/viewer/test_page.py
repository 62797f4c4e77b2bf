"""Drives the saved page in a browser, and holds what it draws against the trace."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.tracing import Action, Viewer
from tests.viewer import scenes
from tests.viewer.browsers import Screen
from tests.viewer.scenes import steps_on, texts


def test_stepping_shows_each_line_and_the_values_in_each_lane(show):
    run = scenes.warp_reduction()
    screen = show(run)
    for step in run.steps:
        assert (screen.step, screen.line) == (step.number, step.line)
        active = screen.lanes("active")
        assert list(active) == step.lanes.tolist()
        if step.assignments:
            assert active == texts(step.lanes, step.assignments[0].values)
        assert screen.arrows("shuffle") == 32 * len(step.shuffles)
        screen.press("Next step")
    assert screen.cells("out") == texts([0], [scenes.numbers(32, below=10).sum()])
    screen.press("Previous step")
    assert screen.cells("out", "unwritten") == {0: ""}


def test_scrubbing_either_way_shows_memory_as_it_was_then(show):
    run = scenes.bitonic_sort()
    screen = show(run)
    for number in (len(run.steps) - 1, 60, 250, 130):
        keys = {}
        for effect in (effect for step in run.steps[: number + 1] for effect in step.accesses):
            if effect.action is Action.STORE and effect.name == "keys":
                keys |= texts(effect.cells, effect.values)
        screen.scrub(number)
        assert screen.cells("keys") == keys
    screen.press("Last step")
    assert screen.cells("sorted_keys") == texts(range(64), range(64))


def test_clicking_the_map_or_a_line_goes_there(show):
    run = scenes.warp_reduction()
    screen = show(run)
    frame, whole = screen(".overview .frame").bounding_box(), screen(".overview").bounding_box()
    x = frame["x"] - whole["x"] + frame["width"] * 9.5 / len(run.steps)
    screen(".overview").click(position={"x": x, "y": 40})
    assert screen.step == 9
    shuffle = next(step for step in run.steps[10:] if step.shuffles)
    screen(f'.line[data-line="{shuffle.line}"] code').click()
    assert screen.step == shuffle.number


def test_playing_advances_until_it_is_paused(show, page):
    page.clock.install()
    screen = show(scenes.warp_reduction())
    screen.press("Play or pause")
    page.clock.run_for(2000)
    screen.press("Play or pause")
    reached = screen.step
    page.clock.run_for(2000)
    assert screen.step == reached >= 4


def test_any_block_and_any_variable(show):
    run = scenes.shared_reduction()
    screen = show(run)
    screen.scrub(steps_on(run, "partial[t] = a")[0].number)
    screen.choose("Block", 1)
    assert screen.cells("partial") == texts(range(32), scenes.numbers(64, below=10)[32:])
    screen.choose("Variable", "block_sum.t")
    assert screen.lanes() == texts(range(32), range(32))


def test_lanes_are_active_diverged_waiting_or_exited(show):
    @cuda.jit
    def kernel(out):
        t = cuda.threadIdx.x
        if t >= 96:
            return
        if t % 2:
            out[t] = 1
        cuda.syncthreads()

    run = simt.trace(kernel[1, 128], np.zeros(128), schedule=simt.WarpByWarp(reverse=True))
    screen = show(run)
    store = steps_on(run, "out[t] = 1")[1]
    screen.scrub(store.number)
    assert list(screen.lanes("active")) == list(range(33, 64, 2))
    assert list(screen.lanes("diverged")) == [*range(32), *range(32, 64, 2)]
    assert list(screen.lanes("waiting")) == list(range(64, 96))
    assert list(screen.lanes("exited")) == list(range(96, 128))
    at_barrier = screen(f'.line[data-line="{store.line + 1}"] .standing')
    assert (at_barrier.locator(".diverged").inner_text(), at_barrier.locator(".waiting").inner_text()) == ("16▷", "32‖")


def test_a_large_block_shows_one_warp_or_all(show):
    run = scenes.block_reduction()
    screen = show(run)
    step = steps_on(run, "value = cuda.shfl")[0]
    expected = texts(step.lanes, step.assignments[0].values)
    screen.scrub(step.number)
    screen('[data-warp="9"] .strip.active').click()
    assert screen.lanes() == {thread: expected[thread] for thread in range(288, 320)}
    screen.root.get_by_text("show all 512 threads").click()
    assert screen.lanes() == expected


def test_two_dimensional_tiles_and_their_arrows(show):
    run = scenes.matmul()
    screen = show(run)
    screen.scrub(steps_on(run, "total +=")[3].number)
    a, b = scenes.numbers(2, 16, 16, below=5)
    assert screen.cells("a_tile", "loaded") == texts(range(3, 64, 8), a[:8, 3])
    assert screen.cells("b_tile", "loaded") == texts(range(24, 32), b[3, :8])
    assert (screen.arrows("load"), screen.arrows("store")) == (64, 0)


def test_the_map_of_a_reduction_is_a_tree_and_that_of_a_sort_its_network(show):
    def lines(selector):
        return "".join(screen(selector).evaluate_all("all => all.map(each => each.getAttribute('d'))")).count("M")

    screen = show(scenes.warp_reduction())
    assert lines(".overview .link.matters") == 16 + 8 + 4 + 2 + 1
    screen = show(scenes.bitonic_sort())
    comparators = 21 * 32
    assert lines(".overview .bar:not([stroke-linecap])") == comparators


def test_a_race_shows_both_accesses(show):
    run = scenes.race()
    screen = show(run)
    write, read = run.site_steps[0]
    assert screen.step == read
    assert list(screen.lanes("guilty")) == sorted(site.thread.thread for site in run.findings[0].sites)
    assert list(screen.cells("staged", "guilty")) == list(run.findings[0].index)
    assert screen(".overview .mark circle").count() == 2
    screen.press("Next finding")
    assert screen.step == write


def test_a_fault_keeps_the_steps_up_to_it(show):
    @cuda.jit
    def kernel(out):
        t = cuda.threadIdx.x
        out[t] = t

    run = simt.trace(kernel[1, 8], np.zeros(6))
    screen = show(run)
    assert "out-of-bounds" in screen(".finding summary").inner_text()
    assert (screen.step, list(screen.lanes("guilty"))) == (1, [6])
    assert screen.cells("out", "stored") == texts(range(6), range(6))


def test_banks_and_sectors_of_the_chosen_access(show):
    @cuda.jit
    def kernel(a):
        s = cuda.shared.array(128, np.float32)
        t = cuda.threadIdx.x
        x = a[2 * t]
        s[4 * t] = x

    screen = show(simt.trace(kernel[1, 32], np.zeros(64, np.float32)))
    screen.press("8 sectors/request")
    assert screen(".sector").count() == 8
    assert "Cure: let neighbouring lanes" in screen(".traffic").inner_text()
    assert "uses 128 of the 256 bytes" in screen(".traffic").inner_text()
    screen.press("3 conflicts")
    assert screen(".traffic h3").inner_text().endswith("3 bank conflicts")
    assert "s[96] is in word 96, so in bank 96 % 32 = 0" in screen(".traffic").inner_text()
    assert "an odd number of cells apart" in screen(".traffic").inner_text()
    assert screen(".bank").nth(4).locator(".want text").all_text_contents() == ["1", "9", "17", "25"]
    assert screen(".bank").nth(5).locator(".want").count() == 0


def test_the_padding_that_the_bank_panel_offers_removes_the_conflicts(show):
    @cuda.jit
    def padded(out):
        tile = cuda.shared.array((16, 18), np.float32)
        x, y = cuda.threadIdx.x, cuda.threadIdx.y
        tile[x, y] = 1

    screen = show(scenes.tile())
    screen.press("56 conflicts")
    assert "pad each row of tile from 16 cells to 18" in screen(".traffic").inner_text()
    assert simt.costs(padded[1, (16, 16)], np.zeros(1)).total.bank_conflicts == 0


def test_a_large_launch_says_what_it_left_out(show):
    @cuda.jit
    def kernel(out, a):
        i = cuda.grid(1)
        for _ in range(20):
            out[i] += a[i]

    a = np.arange(64_000, dtype=np.int32) % 1000
    screen = show(simt.trace(kernel[1000, 64], np.zeros_like(a), a, blocks=[700], max_steps=5))
    blocks, steps = screen(".note").all_text_contents()
    assert "block 700 of 1,000" in blocks and "first 5 steps" in steps
    screen.press("Last step")
    assert screen.cells("out") == texts(range(44_800, 44_864), 2 * a[44_800:44_864])


@pytest.mark.parametrize(
    ("values", "shown"),
    [
        (np.array([2**63 - 1, -(2**53) - 1, 5]), ["9223372036854775807", "-9007199254740993", "5"]),
        (np.array([2**64 - 1], np.uint64), ["18446744073709551615"]),
        (np.float32([0.1, np.nan, -np.inf, -0.0]), ["0.1", "nan", "-inf", "-0"]),
        (np.float16([1.5, -65504, 2**-24]), ["1.5", "-65504", "5.9605e-8"]),
        (np.complex64([1 - 2j, 0.1j]), ["1-2j", "0+0.1j"]),
        (np.array([True, False]), ["true", "false"]),
    ],
)
def test_every_type_of_value_arrives_exactly(show, values, shown):
    @cuda.jit
    def copy(out, a):
        out[cuda.threadIdx.x] = a[cuda.threadIdx.x]

    screen = show(simt.trace(copy[1, values.size], np.zeros_like(values), values))
    titles = screen('[data-array="out"] .cell title').all_text_contents()
    assert titles == [f"out[{at}] = {text}" for at, text in enumerate(shown)]


def test_aliased_arguments_show_each_others_writes(show):
    @cuda.jit
    def kernel(whole, tail):
        tail[0] = 9

    whole = cuda.to_device(np.arange(4))
    screen = show(simt.trace(kernel[1, 1], whole, whole[2:]))
    assert list(screen.cells("whole").values()) == ["0", "1", "9", "3"]


def test_source_and_names_stay_text(show, page):
    @cuda.jit
    def größe(out):
        é = 1  # </script><img src=x onerror="document.title='run'"><!-- &amp; ${x}
        out[0] = é

    screen = show(simt.trace(größe[1, 1], np.zeros(1)))
    assert screen(".line.current code").text_content().strip() == simt.trace(größe[1, 1], np.zeros(1)).steps[0].text
    assert screen("img").count() == 0
    assert page.title() == "größe[1, 1] - simt"


def test_a_kernel_with_no_steps(show):
    @cuda.jit
    def idle():
        pass

    assert "0 steps" in show(simt.trace(idle[1, 1]))("header").inner_text()


def test_a_page_with_several_launches_opens_at_the_faulty_one(page, tmp_path):
    Viewer([scenes.warp_reduction(), scenes.race()]).save(tmp_path / "two.html")
    page.goto((tmp_path / "two.html").as_uri())
    screen = Screen(page)
    assert screen(".finding").count() == 1
    screen.choose("Launch", 0)
    assert (screen(".finding").count(), len(screen.lanes())) == (0, 32)


def fragment(runs):
    return Viewer(runs).content().fragment()


def in_frame(page, html, sandbox):
    page.set_content(f'<iframe sandbox="{sandbox}" width="980" height="2000"></iframe>')
    page.locator("iframe").evaluate("(frame, html) => frame.srcdoc = html", html)
    return page.frame_locator("iframe")


def test_two_viewers_in_a_sandboxed_frame_keep_their_own_steps(page):
    frame = in_frame(page, fragment([scenes.warp_reduction()]) + fragment([scenes.matmul()]), "allow-scripts")
    one, other = Screen(frame, 0), Screen(frame, 1)
    one.press("Next step")
    other.scrub(7)
    assert (one.step, other.step) == (1, 7)
    assert not frame.locator("img").first.is_visible()


def test_without_scripts_a_picture_shows(page):
    picture = in_frame(page, fragment([scenes.race()]), "").locator("img")
    picture.wait_for()
    assert picture.evaluate("image => image.naturalWidth") > 700


@pytest.mark.parametrize(("ink", "is_dark"), [("#111", False), ("#ddd", True)])
def test_it_follows_the_theme_of_the_page_around_it(page, ink, is_dark):
    page.set_content(f'<body style="color: {ink}">{fragment([scenes.warp_reduction()])}')
    paper = Screen(page).root.evaluate("viewer => getComputedStyle(viewer).backgroundColor")
    lightness = float(paper.removeprefix("oklch(").split()[0])
    assert (lightness < 0.5) == is_dark
