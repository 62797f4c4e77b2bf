"""The still picture that shows where scripts do not run."""

from xml.etree import ElementTree

import numpy as np

import simt
from simt import cuda
from simt.tracing.picture import picture
from tests.viewer import scenes


def texts_in(run):
    return [text.text for text in ElementTree.fromstring(picture(run)).iter("{http://www.w3.org/2000/svg}text")]


def test_the_picture_has_the_lines_and_the_result():
    texts = texts_in(scenes.warp_reduction())
    assert texts[-3].endswith("out[0] = total")
    assert texts[-1] == f"{scenes.numbers(32, below=10).sum():g}"


def test_it_names_faults_and_says_when_it_leaves_steps_out():
    assert any(text.startswith("race: two threads use staged[63]") for text in texts_in(scenes.race()))
    run = scenes.bitonic_sort()
    assert f"32 of {len(run.steps)} steps" in texts_in(run)[1]


def test_source_stays_text():
    @cuda.jit
    def kernel(out):
        out[0] = 1 < 2  # </text>&

    assert any(text.endswith("out[0] = 1 < 2  # </text>&") for text in texts_in(simt.trace(kernel[1, 1], np.zeros(1))))
