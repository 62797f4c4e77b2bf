"""What the page says is so, also where it rounds, or where the recording leaves something out."""

from pathlib import Path

import numpy as np

import simt
from simt import cuda
from simt.tracing import Mismatch, Topic, Viewer, load
from simt.tracing.run import trace_on
from simt.tracing.traces import Spelling
from tests.viewer import scenes
from tests.viewer.scenes import steps_on, texts


@cuda.jit
def copy(out, a):
    out[cuda.grid(1)] = a[cuda.grid(1)]


def test_cells_show_the_digits_that_fit_and_mark_what_is_rounded(show):
    shown = {
        9892.8: "9892.8",
        17107.9: "≈17108",
        1 / 3: "≈.3333",
        -0.0625: "-.0625",
        1234567.0: "≈123e4",
        3e7: "3e7",
        2e-9: "2e-9",
        99999.9: "≈1e5",
    }
    a = np.resize(np.float32(list(shown)), 32)
    drawn = list(show(simt.trace(copy[1, 32], np.zeros_like(a), a)).cells("a").values())[: len(shown)]
    assert drawn == list(shown.values())


def test_lanes_with_nothing_left_to_run_have_finished(show):
    run = simt.trace(scenes.add[1, 8], *np.zeros((3, 6)))
    screen = show(run)
    screen.press("Last step")
    assert (list(screen.lanes("exited")), screen.lanes("diverged")) == ([6, 7], {})


def test_an_atomic_shows_what_each_lane_got(show):
    screen = show(scenes.atomics())
    assert screen.lanes() == texts(range(64), range(64))
    assert "to 640; the threads get back 0, 1, 2, 3" in screen(".inspector").inner_text()


def test_an_if_says_who_took_it(show):
    run = scenes.shared_reduction()
    screen = show(run)
    test = steps_on(run, "if t < half")[1]
    screen.scrub(test.number)
    assert screen(".branch").all_inner_texts() == [
        f"branch taken by threads 0\N{EN DASH}7, on to line {test.line + 1}",
        f"not taken by threads 8\N{EN DASH}31, on to line {test.line + 2}",
    ]
    assert list(screen.lanes("declines")) == list(range(8, 32))


def test_updates_by_blocks_that_were_not_recorded_are_counted(show):
    screen = show(scenes.atomics())
    screen.cell("counter", 0).click()
    text = screen(".origin").inner_text()
    assert "writes it 640 times, 384 of them in blocks that were not recorded" in text
    assert "3, besides blocks that were not recorded" in text


def test_a_cell_that_only_such_a_block_wrote_says_so(show):
    @cuda.jit
    def kernel(box, out):
        b = cuda.blockIdx.x
        if b == 0:
            box[0], box[1] = 5, 6
        cuda.cg.this_grid().sync()
        out[b] = box[0]

    screen = show(simt.trace(kernel[2, 1], np.zeros(3), np.zeros(2), blocks=1))
    assert screen.cells("box") == {0: "0", 1: "0", 2: "0"}
    screen.press("Last step")
    assert screen.cells("box", "foreign") == {0: "5", 1: "6"}
    for array, cell, words in [
        ("out", 1, "box[0] = 5 written by a block that was not recorded"),
        ("box", 1, "box[1] = 6 written by a block that was not recorded"),
        ("box", 2, "box[2] = 0 as it was when the launch began"),
    ]:
        screen.cell(array, cell).click()
        assert screen(".path li").first.inner_text().endswith(words)


def test_a_replay_ends_as_promised(show):
    run = scenes.race()
    screen = show(run)
    assert "out[0] is 163 with all threads in step, but undefined with a warp" in screen(".replay").inner_text()
    for replay, end in zip(run.replay.runs, ["163", "?"], strict=True):
        screen.press(f"Replay: {replay.schedule}")
        screen.press("Last step")
        assert screen.cells("out", "guilty") == {0: end}


def test_a_failed_assertion_opens_at_its_thread(show):
    @cuda.jit(debug=True, opt=False)
    def kernel(out):
        t = cuda.threadIdx.x
        assert t != 5, "not five"
        out[t] = 1

    screen = show(trace_on(kernel[1, 8], [np.zeros(8)]))
    assert "not five" in screen(".failure").inner_text() and "no faults" not in screen("header").inner_text()
    assert (list(screen.lanes("guilty")), "assert" in screen(".line.current").inner_text()) == ([5], True)


def test_the_kernels_language_gives_the_spelling(show):
    run = scenes.tile()
    run.spelling = Spelling("cuda", "][")
    screen = show(run)
    assert screen.cell("a", 17).locator("title").text_content().startswith("a[1][1] = ")
    assert "def" not in screen(".token-keyword").all_inner_texts()


def test_a_trace_saved_in_the_first_format_is_drawn(show):
    screen = show(load(Path(__file__).parents[1] / "tracing" / "saved" / "version1.json"))
    assert (screen.line, len(screen.lanes("guilty")), screen(".replay button").count()) == (12, 2, 2)


def test_cells_that_do_not_fill_a_box_are_listed(show):
    @cuda.jit
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[7 - t] = a[t, t]

    screen = show(simt.trace(kernel[1, 8], np.zeros(8), np.zeros((8, 8))))
    screen.press("Last step")
    read, written = screen(".deeds code").all_inner_texts()
    assert (read, written) == ("a[0, 0], a[1, 1], a[2, 2], … a[7, 7]", "out[7], out[6], out[5], … out[0]")


def test_stepping_goes_on_into_the_next_block(show):
    run = simt.trace(scenes.add[2, 32], *np.ones((3, 64)), schedule=simt.WarpByWarp())
    screen = show(run)
    for _ in run.steps:
        screen.press("Next step")
    assert (screen.step, screen.cells("out")) == (len(run.steps) - 1, texts(range(64), [2] * 64))
    assert "block 1" in screen(".lanes .heading").text_content()


def test_a_failed_puzzle_opens_at_its_first_wrong_cell(show):
    screen = show(scenes.failed_puzzle())
    assert screen("header option:checked").inner_text() == "2. add[1, 11]"
    assert screen(".origin .wrong").inner_text() == "out[2] should be 148, but ends as 149"
    assert screen.cells("out", "wrong") == {2: "149", 11: ""}
    assert screen(".expected").all_text_contents() == ["148", "92"]
    assert screen.shows(".cell.guilty", ".expected", ".line.current", ".lane.active")
    assert screen.cell("out", 11).locator("title").text_content() == "out[11]: never written"
    screen.choose("Launch", 0)
    assert "no faults" not in screen("header").inner_text()
    screen.press("Go to the first wrong cell")
    assert screen.cells("out", "selected") == {2: "149"}


def test_a_wrong_cell_that_nothing_wrote_is_found_far_into_an_array(show):
    a, out = np.ones(1000), np.full(1000, np.nan)
    run = simt.trace(copy[2, 400], out, a)
    screen = show(Viewer([run], mismatch=Mismatch("out", out, a, out != a), is_poison=np.isnan))
    assert screen(".origin .wrong").inner_text() == "out[800] should be 1, but never gets a value"
    assert screen.shows('.cell.guilty[data-cell="800"]')


def test_a_wrong_cell_that_was_only_read_opens_at_its_reader(show):
    a = np.arange(8.0)
    run = simt.trace(copy[2, 4], np.zeros(8), a)
    screen = show(Viewer([run], mismatch=Mismatch("a", a, a + 1, a == 6)))
    assert screen(".origin .wrong").inner_text() == "a[6] should be 7, but ends as 6"
    assert "block 1" in screen(".lanes .heading").text_content()


def test_a_chapter_shows_only_what_it_has_taught(show):
    @cuda.jit
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[t] = a[t + 1] * 0.1

    run = simt.trace(kernel[1, 64], *np.zeros((2, 64), np.float32))
    words = ["warp", "lane", "sector", "global", "float64"]
    for taught, expected in [(frozenset(Topic), words), ((), [])]:
        screen = show(Viewer([run], taught=taught))
        screen.lane(3).click()
        page = screen.root.text_content().lower()
        assert [word for word in words if word in page] == expected


def test_a_failure_hides_unrelated_advice(show):
    @cuda.jit
    def kernel(out):
        out[0] = out[0] * 0.1

    run = simt.trace(kernel[1, 1], np.ones(1, np.float32))
    assert show(Viewer([run], failure="Too slow."))(".finding").count() == 0
    assert show(Viewer([run], failure="Too slow.", advice=["float64-literal"]))(".finding").count() == 1
