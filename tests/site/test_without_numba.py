"""What a browser lacks, taken away here. test_pyodide.py runs the real thing."""

import subprocess
import sys

import numpy as np
import pytest

from simt import cuda
from simt.errors import SimtError, StepLimitError

PROGRAM = """
import sys
sys.modules["numba"] = None
import numpy as np
from simt import cuda
from simt.cuda import random

@cuda.jit(cuda.float32(cuda.float32), device=True)
def halved(x):
    return x / 2

@cuda.jit((cuda.float32[::1], random.xoroshiro128p_type[:]))
def draw(out, states):
    tile = cuda.shared.array(1, cuda.float32)
    tile[0] = halved(random.xoroshiro128p_uniform_float32(states, cuda.int32(0)))
    out[0] = tile[0]

out = np.zeros(1, np.float32)
draw[1, 1](out, random.create_xoroshiro128p_states(1, seed=1))
print(out[0], draw.signatures, draw.specialize(out, random.create_xoroshiro128p_states(1, seed=1)).signatures)
"""


def test_a_program_gives_the_same_without_numba():
    without, usual = (
        subprocess.check_output([sys.executable, "-c", program], text=True)
        for program in (PROGRAM, PROGRAM.replace('sys.modules["numba"] = None', ""))
    )
    assert without == usual
    assert 0 < float(without.split()[0]) < 0.5


def test_a_launch_ends_at_the_time_limit(monkeypatch):
    @cuda.jit
    def count(a):
        while a[0] >= 0:
            a[0] += 1

    monkeypatch.setenv("SIMT_LAUNCH_SECONDS", "0.01")
    with pytest.raises(StepLimitError, match=r"(?s)after 0.01 seconds.*a\[0\]"):
        count[1, 1](np.zeros(1))
    monkeypatch.setenv("SIMT_LAUNCH_SECONDS", "soon")
    with pytest.raises(SimtError, match="must be a number of seconds"):
        count[1, 1](np.zeros(1))
