"""Traces as JSON and as text."""

import json
from pathlib import Path

import numpy as np
import pytest

import simt
from simt import cuda
from simt.errors import SimtError
from simt.tracing import load
from tests.viewer import scenes


@pytest.mark.parametrize("scene", [scenes.race, scenes.block_reduction, scenes.matmul, scenes.atomics])
def test_a_saved_trace_loads_as_it_was(scene, tmp_path):
    run = scene()
    run.save(tmp_path / "run.json")
    loaded = load(tmp_path / "run.json")
    assert (str(loaded), str(loaded.costs)) == (str(run), str(run.costs))
    for ours, theirs in zip(run.effects, loaded.effects, strict=True):
        assert np.array_equal(ours.lanes, theirs.lanes) and np.array_equal(ours.values, theirs.values)
    assert loaded._repr_mimebundle_() == run._repr_mimebundle_()


@pytest.mark.parametrize("dtype", ["M8[s]", "m8[ns]", [("when", "M8[D]")]])
def test_times_are_shown_as_their_counts(dtype):
    @cuda.jit
    def copy(out, a):
        out[0] = a[1]

    run = simt.trace(copy[1, 1], np.zeros(2, dtype), np.array([5, 7]).view(dtype))
    assert [(array.dtype, array.initial.tolist()) for array in run.arrays] == [("i8", [0, 0]), ("i8", [5, 7])]
    assert [effect.array for effect in run.steps[0].accesses] == run.arrays[::-1]


def test_opaque_cells_are_shown_as_their_words(tmp_path):
    pytest.importorskip("ziglang")
    module = simt.cpp("__device__ __int128 wide[3]; __global__ void k(void *a) { wide[1] = *(short *)a; }")
    simt.trace(module.k[1, 1], np.int16([5, 7]).view("V2")).save(tmp_path / "run.json")
    a, wide, *_ = load(tmp_path / "run.json").arrays
    assert (a.dtype, a.initial.tolist(), wide.dtype, wide.shape) == ("u2", [5, 7], "u8", (3, 2))


def test_a_trace_saved_in_the_first_format_still_opens_whole():
    run = load(Path(__file__).with_name("saved") / "version1.json")
    assert [step.line for step in run.steps] == [10, 11, 12]
    assert run.steps[-1].accesses[-1].values.tolist() == list(range(31, -1, -1))
    assert [(finding.kind, finding.lines) for finding in run.findings] == [("race", [11, 12])]
    assert run.costs.total.shared_loads == 32 and len(run.replay.runs) == 2


def test_other_files_and_versions_are_refused(tmp_path):
    path, run = tmp_path / "run.json", scenes.warp_reduction()
    with pytest.raises(SimtError, match="Cannot read"):
        load(path)
    run.save(path)
    document = json.loads(path.read_text())
    for text, message in [(json.dumps(document | {"version": 99}), "format 99"), ("[]", "not a trace"), ("<", "not a")]:
        path.write_text(text)
        with pytest.raises(SimtError, match=message):
            load(path)
    with pytest.raises(SimtError, match="neither"):
        run.save(tmp_path / "kernel.py")
    with pytest.raises(SimtError, match="no folder"):
        run.save(tmp_path / "absent" / "run.html")


def test_the_terminal_has_lanes_across_and_steps_down():
    @cuda.jit
    def kernel(out):
        t = cuda.threadIdx.x
        if t == 3:
            return
        if t != 1:
            out[t + 1] = t / 2

    lines = str(simt.trace(kernel[1, 4], np.zeros(4))).splitlines()
    assert lines[3].split() == ["thread", "0", "1", "2", "3"]
    assert lines[-3].endswith(": out[t + 1] = t / 2")
    assert [line.split() for line in lines[-2:]] == [["write", "out[i]", "1", "3"], ["value", "0", "1"]]


def test_the_terminal_marks_rounded_values_and_says_who_took_a_branch():
    rows = [line.split() for line in scenes.long_numbers().text(width=200).splitlines()]
    assert ["taken", *"TTTTTTFF"] in rows
    assert rows[-1] == ["value", "~17108", "2.5", "~1.33", "~-1.23e6", "~3e-9", "1e6"]


def test_it_fits_the_width_and_says_which_threads_it_shows():
    run = scenes.block_reduction()
    lines = run.text(width=80).splitlines()
    assert lines[1].startswith("Showing threads 0-")
    assert max(len(line) for line in lines if not line.startswith("step")) <= 80
    assert run.text(threads=range(40, 43)).splitlines()[4].split() == ["thread", "40", "41", "42"]
    with pytest.raises(SimtError, match="threads 0 to 511"):
        run.text(threads=range(500, 600))
    with pytest.raises(SimtError, match="not recorded"):
        run.text(block=1)
