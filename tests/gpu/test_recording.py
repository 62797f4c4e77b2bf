"""Recordings: what makes one stale, and that `simt crosscheck` passes only on agreement."""

import runpy

import numpy as np
import pytest

from simt.cli import crosscheck, main
from simt.errors import RecordingError
from simt.gpu.recording import Case, Recording, Result, compare, measure
from simt.gpu.targets import Target
from tests.gpu.examples import double, floats, square_plus

ORIGIN = {"card": "Test card", "date": "2001-02-03", "numba": "0"}
SOURCE = '''
import numpy as np
from simt import cuda

SCALE, TABLE, UNUSED = 2, np.arange(4), 0

@cuda.jit(device=True)
def scaled(x):
    return x * SCALE

def make(shift):
    @cuda.jit
    def kernel(out):
        """Some words."""
        out[0] = scaled(TABLE[1]) + shift  # More words.
    return kernel

kernel = make(1)
'''


def digest_of(source, path):
    path.write_bytes(source.encode())
    return runpy.run_path(str(path))["kernel"].fingerprint()


@pytest.mark.parametrize(
    ("old", "new", "stale"),
    [
        ("words", "other wörds", False),
        ("\n", "\r\n\r\n", False),
        ("def kernel(out)", "def kernel(out: np.ndarray)", False),
        ("(4), 0", "(4), 1", False),
        ("+ shift", "- shift", True),
        ("x * SCALE", "x + SCALE", True),
        ("= 2,", "= 2.0,", True),
        ("arange(4)", "ones(4, int)", True),
        ("make(1)", "make(2)", True),
        ("    @cuda.jit\n", "    @cuda.jit(fastmath=True)\n", True),
    ],
)
def test_a_digest_changes_just_when_the_kernel_does(old, new, stale, tmp_path):
    assert old in SOURCE
    before, after = digest_of(SOURCE, tmp_path / "a.py"), digest_of(SOURCE.replace(old, new), tmp_path / "b.py")
    assert (before != after) == stale


def result_of(launch=double[2, 32], a=None, rounds=False):
    return measure(
        Case.of_launch("case", launch, floats()[0], floats()[1] if a is None else a, rounds=rounds), Target()
    )


def test_another_kernel_grid_or_input_is_stale_even_with_the_same_output():
    recorded = result_of()
    assert compare(result_of(), recorded) == "identical"
    for changed in (result_of(double[1, 64]), result_of(square_plus[2, 32]), result_of(a=floats()[0])):
        assert compare(Result(changed.fingerprint, recorded.outputs), recorded) == "stale"


@pytest.mark.parametrize(("factor", "status"), [(1, "identical"), (1.000001, "within rounding"), (1.01, "different")])
def test_floats_that_may_round_are_kept_whole(factor, status, tmp_path):
    result = result_of(rounds=True)
    altered = Result(result.fingerprint, [output * np.float32(factor) for output in result.outputs])
    Recording(ORIGIN, {"case": altered}).save(tmp_path / "r.json")
    assert compare(result, Recording.load(tmp_path / "r.json").results["case"]) == status


@pytest.mark.parametrize("text", ["", "[]", '{"format": 1}', '{"format": 99, "origin": {}, "cases": {}}'])
def test_a_damaged_or_newer_recording_is_refused(text, tmp_path):
    (tmp_path / "r.json").write_text(text)
    with pytest.raises(RecordingError, match="Cannot read the recording"):
        Recording.load(tmp_path / "r.json")


def one_case():
    return [Case.of_launch("doubling", double[2, 32], *floats())]


@pytest.mark.parametrize(
    ("spoil", "status", "word"),
    [
        (lambda result: {"doubling": result}, 0, "identical"),
        (lambda result: {"doubling": result._replace(outputs="0")}, 1, "DIFFERENT"),
        (lambda result: {"doubling": result._replace(fingerprint="0")}, 1, "STALE"),
        (lambda result: {}, 1, "NOT RECORDED"),
    ],
)
def test_the_command_exits_0_only_if_all_agree(spoil, status, word, tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(crosscheck, "SUITES", {"one": f"{__name__}:one_case"})
    Recording(ORIGIN, spoil(result_of())).save(tmp_path / "one.json")
    assert main(["crosscheck", "--replay", "--folder", str(tmp_path)]) == status
    printed = capsys.readouterr().out
    assert "RECORDING of the Test card on 2001-02-03 (numba 0)" in printed and word in printed


@pytest.mark.parametrize("suite", ["kernels", "solutions", pytest.param("cpp-solutions", marks=pytest.mark.slow)])
def test_the_simulator_agrees_with_the_shipped_recordings(suite, capsys):
    assert main(["crosscheck", "--replay", "--suite", suite]) == 0, capsys.readouterr().out
