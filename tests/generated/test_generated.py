"""A slice of the generated kernels against what a GPU gave for them. `replay.py` runs them all."""

import pytest

from simt.gpu.recording import Recording, compare
from tests.generated.generator import Generated
from tests.generated.replay import RECORDING, on_simulator

SLICE = range(0, 3200, 21)


@pytest.fixture(scope="module")
def recording():
    return Recording.load(RECORDING)


@pytest.mark.parametrize("seed", SLICE)
def test_the_simulator_finds_no_fault_and_gives_the_gpus_bits(seed, recording):
    assert compare(on_simulator(seed), recording.results[str(seed)]) == "identical", Generated(seed).source


def test_the_slice_covers_the_language():
    sources = "".join(Generated(seed).source for seed in SLICE)
    features = ["while", "break", "continue", "shfl_up_sync(mask", "ballot_sync(mask", "syncwarp(mask", "match_any"]
    features += ["syncthreads_count", "atomic.cas", "atomic.xor(bins", "if not stays", "cuda.fma"]
    assert [feature for feature in features if feature not in sources] == []
