"""Plain numba.cuda programs give what they gave on an H100, bit for bit, or are refused as they were there."""

import numpy as np
import pytest

from simt import KernelFault
from simt.dropin import serving
from simt.errors import SimtError
from simt.gpu.recording import Recording
from simt.gpu.rounding import Tolerance, identical
from simt.python.quirks.first_tests import python_repeats_tests
from tests.hardware.record import RECORDING, fingerprint, outputs, programs

RECORDED = Recording.load(RECORDING).results
# docs/gpu.md lists each of these.
KNOWN_DIFFERENCES = {
    "a_float_beyond_a_byte": "the card keeps 16 bits in a uint8",
    "the_greatest_of_no_cells": "the thread stops on the card, and simt reports a fault",
}
if not python_repeats_tests():
    KNOWN_DIFFERENCES["a_while_loop_has_a_first_test_of_its_own"] = "recorded under a Python that compiles it twice"


@pytest.fixture(scope="module")
def on_simt():
    with serving():
        yield programs()


def expectation(name):
    reason = KNOWN_DIFFERENCES.get(name)
    return pytest.param(name, marks=[pytest.mark.xfail(reason=reason, strict=True)] if reason else [])


def test_the_recording_is_of_these_programs(on_simt):
    recorded = {name: result.fingerprint for name, result in RECORDED.items()}
    assert {name: fingerprint(program) for name, program in on_simt.items()} == recorded


@pytest.mark.parametrize("name", list(map(expectation, RECORDED)))
def test_program(name, on_simt):
    program, measured = on_simt[name], RECORDED[name].outputs
    if isinstance(measured, str):
        with pytest.raises(SimtError) as refusal:
            outputs(program)
        assert not isinstance(refusal.value, KernelFault)
        return
    agree = Tolerance.among(measured).covers if hasattr(program.func, "rounds") else identical
    for ours, theirs in zip(outputs(program), measured, strict=True):
        assert (ours.dtype, ours.shape) == (theirs.dtype, theirs.shape)
        differs = ~agree(ours, theirs)
        assert not differs.any(), f"At {np.argwhere(differs)[:5].tolist()}: {ours[differs]}, not {theirs[differs]}"
