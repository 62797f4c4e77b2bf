"""What a beginner reads: the pictures, and the order in which words and rules come up."""

import base64
import re
from xml.etree import ElementTree

import numpy as np
import pytest

import simt
from simt import cuda
from simt.course import build, catalog, lessons
from simt.course.drawing import examples
from simt.course.drawing.figures import Figure, Row, arrows, row
from simt.course.drawing.svg import svg

every_chapter = pytest.mark.parametrize("folder", catalog.folders(cpp=None))
IMAGE = re.compile(r"!\[[^]]+\]\(data:image/svg\+xml;base64,([^)]+)\)")
FIRST_TAUGHT = {
    r"\b(loads?|stores)\b": "2.0",
    r"shared memory|barrier": "2.0",
    r"\btaps?\b": "2.4",
    r"\bsectors?\b": "3.2",
    r"\bregisters?\b": "3.6",
    r"shuffle": "4.0",
    r"\bvotes?\b|ballot": "4.6",
    r"syncwarp": "4.9",
    r"atomic|fence": "5.0",
    r"grid sync": "5.8",
}


def place(number):
    return [int(part) for part in number.split(".")]


def notebooks(folder):
    languages = {entry.is_cpp for entry in catalog.select(folder, cpp=None)}
    return [build.notebook(folder, cpp=cpp) for cpp in sorted(languages, reverse=True)]


def texts(folder):
    """The introduction and each lesson, by their numbers. They are in Python where they can be."""
    cells = {cell.id: cell.source for notebook in notebooks(folder) for cell in notebook.cells}
    by_number = {entry.number: cells[f"{entry.name}-0"] for entry in catalog.select(folder, cpp=None)}
    return {f"{catalog.number_of(folder)}.0": cells["start-0"].split("\n\n", 2)[2], **by_number}


@every_chapter
def test_every_lesson_has_a_picture_that_fits_the_page(folder):
    for number, text in texts(folder).items():
        images = IMAGE.findall(text)
        assert len(images) == 1 or number.endswith(".0"), number
        for image in images:
            assert int(ElementTree.fromstring(base64.b64decode(image)).get("width")) <= 800, number


@every_chapter
def test_no_example_or_code_is_wider_than_the_page(folder):
    for number, text in texts(folder).items():
        for block in re.findall(r"```\w+\n(.*?)```", text, re.DOTALL):
            assert max(map(len, block.splitlines())) <= lessons.WIDTH, f"{number}\n{block}"


@every_chapter
def test_nothing_is_in_sight_before_it_is_taught(folder):
    for number, text in texts(folder).items():
        in_sight = re.sub(r"<details>.*?</details>", "", IMAGE.sub("", text), flags=re.DOTALL)
        for word, first in FIRST_TAUGHT.items():
            assert place(number) >= place(first) or not re.search(word, in_sight, re.IGNORECASE), f"{number}: {word}"
        assert not re.search(r"(run (the|its|this)|notebook's) cell", in_sight, re.IGNORECASE), number


@every_chapter
def test_every_rule_is_stated_and_the_viewer_is_offered(folder):
    for entry in catalog.select(folder, cpp=None):
        rules = [limit.why for limit in entry.puzzle.limits] + [lessons.RULES[k] for k in entry.puzzle.forbidden_advice]
        for text in (texts(folder)[entry.number], build.stub_file(entry)):
            assert all(rule in " ".join(text.replace("\n//", "\n").split()) for rule in rules), entry.name
    assert any(cell.source.startswith("course.show(") for cell in notebooks(folder)[-1].cells)


def test_a_long_row_is_cut_at_half_a_warp():
    lines = lessons.assignment("out", np.arange(32)).splitlines()
    assert [len(re.findall(r"\d+", line)) for line in lines] == [16, 16]


@pytest.mark.parametrize(
    ("name", "label", "array"),
    [("dot_product", "stride 1", "out"), ("block_scan", "distance 4", "out"), ("grid_sync", "round 2", "ring")],
)
def test_a_picture_ends_at_the_example_s_result(name, label, array):
    entry = catalog.find(name)
    (last,) = (band for band in examples.figure_of(entry).bands if isinstance(band, Row) and band.label == label)
    expected = examples.Example(entry).result[array].ravel().tolist()
    assert [float(box.text) for box in last.boxes[: len(expected)]] == expected


def test_arrows_come_from_the_run():
    guard = examples.Example(catalog.find("guard"))
    assert sorted(guard.reads("a")) == [(0, 0), (1, 0), (1, 1), (2, 1), (2, 2), (3, 2), (3, 3), (4, 3)]
    rounds = examples.Example(catalog.find("warp_sum")).shuffles("total")
    assert [moves[0] for moves, _ in rounds] == [(16, 0), (8, 0), (4, 0), (2, 0), (1, 0)]
    assert rounds[-1][1][0] == 155


def test_words_stay_text_and_must_fit_their_box():
    drawing = ElementTree.fromstring(svg(Figure("", row("a<b", ["&"]), arrows(read=[(0, 0)]))))
    assert {"a<b", "&", "read"} == {text.text for text in drawing.findall("{*}text")}
    with pytest.raises(ValueError, match="does not fit"):
        svg(Figure("", row("a", ["far too long"])))


@cuda.jit
def widenings(out, a, n):
    x, y = a[0], a[1]
    out[0] = x * 0.5
    out[1] = x * np.float32(0.1) + y
    out[2] = x * 0.1
    out[3] = x * 0.5 + y
    out[4] = x * 0.1 + y
    out[5] = x * n


def test_the_float64_lesson_is_true_and_its_costs_are_a_table():
    costs = simt.costs(widenings[1, 1], np.zeros(6, np.float32), np.float32([3, 4]), 3)
    wide = [tally.float64_operations > 0 for line, tally in sorted(costs.lines.items()) if "out[" in costs.source[line]]
    assert wide == [False, False, True, True, True, True]
    table = ElementTree.fromstring(costs._repr_html_().replace("<br>", "")).find("table")
    assert {len(line) for line in table.iter("tr")} == {len(table.findall(".//th"))}
    assert "out[5] = x * n" in "".join(table.itertext())
