"""The machine is small, and starting simt loads nothing heavy. import-linter holds the layers."""

import subprocess
import sys
from pathlib import Path

import pytest

import simt

PACKAGE = Path(simt.__file__).parent
MOST_MACHINE_LINES = 3200


def test_the_machine_can_be_read_in_an_evening():
    lines = sum(len(path.read_bytes().splitlines()) for path in (PACKAGE / "machine").rglob("*.py"))
    assert lines < MOST_MACHINE_LINES


@pytest.mark.parametrize("statement", ["import simt", "from simt import cuda; cuda.jit", "import simt.kernels"])
def test_starting_loads_neither_numba_nor_jupyter(statement):
    script = f"{statement}; import sys; print(*{{name.partition('.')[0] for name in sys.modules}})"
    loaded = set(subprocess.check_output([sys.executable, "-c", script], text=True).split())
    assert "simt" in loaded
    assert not loaded & {"numba", "IPython", "ipykernel", "jupyterlab", "pytest", "tqdm", "pygments"}
