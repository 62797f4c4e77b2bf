"""`simt trace` and `simt demo`."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

from simt.cli import demo, main
from simt.tracing import load
from tests.viewer import scenes

SCRIPT = """\
import os
import sys
import numpy as np
from numba import cuda

@cuda.jit
def fill(out):
    out[cuda.grid(1)] = 7

@cuda.jit
def double(out):
    out[cuda.grid(1)] *= 2

out = np.zeros(4)
fill[1, 4](out)
for _ in range(3):
    double[2, 2](out)
print("result", out[0], sys.argv[1:])
os.chdir("..")
if "fault" in sys.argv:
    fill[1, 5](out)
"""
ASSERTION = """
@cuda.jit(debug=True, opt=False)
def check():
    assert cuda.grid(1) != 700, "too far"

check[100, 8]()
"""


@pytest.fixture
def simt_trace(tmp_path):
    (tmp_path / "my script.py").write_text(SCRIPT)

    def run(*after, before=()):
        command = [sys.executable, "-m", "simt", "trace", *before, "my script.py", *after]
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)

    return run


def test_alone_it_prints_the_steps_of_each_launch(simt_trace):
    done = simt_trace("--size", "3")
    assert done.returncode == 0
    assert done.stdout.count("step 0, line 12: out[cuda.grid(1)] *= 2") == 3
    assert done.stdout.endswith("result 56.0 ['--size', '3']\n")


def test_the_output_may_follow_the_script_and_its_other_arguments_pass(simt_trace, tmp_path):
    done = simt_trace("a", "-o", "run.html", "--", "-o", "b")
    assert (done.returncode, done.stdout) == (0, "result 56.0 ['a', '-o', 'b']\n")
    assert "<title>fill[1, 4] - simt</title>" in (tmp_path / "run.html").read_text("utf-8")


def test_options_may_follow_the_script_unless_it_has_them_itself(simt_trace, tmp_path):
    done = simt_trace("--blocks", "1", "x", "--output=run.json", "--kernel=double")
    assert (done.returncode, done.stdout) == (0, "result 56.0 ['x']\n")
    assert load(tmp_path / "run.json").blocks == [1]

    (tmp_path / "my script.py").write_text(SCRIPT + 'assert sys.argv[1] == "--blocks"')
    done = simt_trace("--blocks", "1", "-o", "run.json", "--kernel", "double")
    assert done.returncode == 0 and "--blocks goes to my script.py" in done.stderr
    assert load(tmp_path / "run.json").blocks == [0, 1]


@pytest.mark.parametrize("launches", ["1", "8"])
def test_a_failed_assertion_is_traced_and_replaces_the_old_file(simt_trace, tmp_path, launches):
    scenes.warp_reduction().save(tmp_path / "run.json")
    (tmp_path / "my script.py").write_text(SCRIPT + ASSERTION)
    done = simt_trace(before=["-o", "run.json", "--launches", launches])
    assert done.returncode == 1 and "AssertionError" in done.stderr
    run = load(tmp_path / "run.json", min(int(launches), 4))
    assert "too far" in run.error.text and run.error.lane == 700
    assert run.steps[run.error.step].text.startswith("assert") and 700 in run.steps[run.error.step].lanes


def test_a_faulty_launch_is_kept_even_past_the_limit_and_fails_the_command(simt_trace, tmp_path):
    done = simt_trace("fault", before=["-o", "run.json", "--kernel", "double", "--launches", "1", "--blocks", "1"])
    assert done.returncode == 1
    assert done.stderr.count("out-of-bounds") == 1 and "Traced 2 of the script's 5 launches" in done.stderr
    assert len(json.loads((tmp_path / "run.json").read_text())["launches"]) == 2
    first, faulty = (load(tmp_path / "run.json", launch) for launch in (0, 1))
    assert (first.title, first.blocks, first.findings) == ("double[2, 2]", [1], [])
    assert [finding.kind for finding in faulty.findings] == ["out-of-bounds"]
    assert faulty.arrays[0].initial.tolist() == [56] * 4


@pytest.mark.parametrize(
    ("before", "message"),
    [
        (["--kernel", "triple"], "no kernel named triple. It launched fill, double."),
        (["-o", "my script.py"], "neither"),
        (["--output="], "'' is neither"),
        (["--blocks", "1,9"], "no block 9, which --blocks names: the last in any traced launch is 1"),
        (["--threads", "32-47"], "no thread 32"),
    ],
)
def test_mistakes_are_named(simt_trace, tmp_path, before, message):
    done = simt_trace(before=before)
    assert done.returncode == 1 and message in done.stderr
    assert (tmp_path / "my script.py").read_text() == SCRIPT


def test_the_demo_passes_and_fits_a_terminal(capsys):
    assert main(["demo"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert max(map(len, lines)) <= 80
    assert sum(line.startswith("  PASS") for line in lines) == 2


def test_output_survives_a_pipe_with_a_windows_code_page():
    environment = os.environ | {"PYTHONIOENCODING": "cp1252"}
    printed = subprocess.check_output([sys.executable, "-m", "simt", "demo"], env=environment)
    assert printed.count(b"PASS") == 2
    assert printed.isascii()
    assert b"?" not in printed


def test_the_demo_shows_what_the_kernels_did_with_any_input(capsys):
    digits = np.random.default_rng(3).integers(0, 10, 32)
    assert demo.show_reduction(digits.astype(np.float32))
    rows = [line.split()[2:] for line in capsys.readouterr().out.splitlines() if line.startswith("  step ")]
    assert rows == [list(map(str, digits.reshape(-1, count).max(axis=0))) for count in (32, 16, 8, 4, 2, 1)]


def test_the_demo_fails_if_a_kernel_is_wrong(capsys, monkeypatch):
    traced = demo.trace
    monkeypatch.setattr(demo, "trace", lambda launch, *args: traced(launch, *args[:-1], not args[-1]))
    assert main(["demo"]) == 1
    assert capsys.readouterr().out.count("FAIL") == 2
