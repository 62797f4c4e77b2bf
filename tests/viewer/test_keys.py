"""The viewer without a mouse."""

from tests.viewer import scenes


def test_keys_step_and_seek(show, page):
    run = scenes.shared_reduction()
    screen = show(run)
    barriers = [step.number for step in run.steps if step.waits]
    journey = [
        ("ArrowRight", 1),
        ("ArrowLeft", 0),
        ("b", barriers[0]),
        ("b", barriers[1]),
        ("l", barriers[2]),
        ("Shift+B", barriers[1]),
        ("End", len(run.steps) - 1),
        ("Home", 0),
    ]
    for key, step in journey:
        page.keyboard.press(key)
        assert screen.step == step, key
    page.keyboard.press("t")
    page.keyboard.press("t")
    assert screen(".stage .lane.selected").get_attribute("data-thread") == "1"


def test_arrows_step_after_a_menu_or_a_cell_was_used(show, page):
    screen = show(scenes.shared_reduction())
    menu = screen.root.get_by_label("Block", exact=True)
    menu.focus()
    page.keyboard.press("ArrowRight")
    assert (screen.step, menu.input_value()) == (1, "0")
    screen.cell("a", 3).click()
    page.keyboard.press("ArrowRight")
    assert screen.step == 2


def test_tab_reaches_the_cells_and_the_arrows_move_among_them(show, page):
    screen = show(scenes.race())
    screen.root.get_by_label("Variable").focus()
    for _ in range(30):
        page.keyboard.press("Tab")
        if screen('[data-array="a"] .cell:focus').count():
            break
    for key in ("ArrowRight", "ArrowRight", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert (screen.step, screen.cells("a", "selected"), screen.claims()[-1]) == (2, {34: "134"}, "out[29] = 134")
    for key in ("Tab", "ArrowDown", "Enter"):
        page.keyboard.press(key)
    assert list(screen.lanes("selected")) == [32]
    for key in ("Escape", "ArrowLeft"):
        page.keyboard.press(key)
    assert (screen.step, screen.claims()) == (1, [])
