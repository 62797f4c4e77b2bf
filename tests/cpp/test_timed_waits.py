"""A timed wait orders what it waits for, and gives false if that cannot come."""

from pathlib import Path

import numpy as np
import pytest

import simt

CELLS = np.arange(64, dtype=np.int32)


@pytest.fixture(scope="module")
def kernels():
    return simt.cpp(Path(__file__).parent / "modern" / "timed.cu")


@pytest.mark.parametrize("way", range(4))
@pytest.mark.parametrize(("missing", "expected"), [(0, CELLS[::-1]), (1, -1)])
def test_at_a_barrier(kernels, way, missing, expected):
    kernels.at_a_barrier[1, 64](out := np.zeros_like(CELLS), way, missing)
    assert (out == expected).all()


@pytest.mark.parametrize("way", range(2))
@pytest.mark.parametrize(("name", "expected"), [("in_a_block", CELLS[::-1]), ("in_a_thread", CELLS)])
def test_in_a_pipeline(kernels, way, name, expected):
    kernels[name][1, 64](out := np.zeros_like(CELLS), CELLS, way)
    assert (out == expected).all()
