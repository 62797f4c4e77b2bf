"""C++ kernels against what nvcc and an H100 gave for them. `card/replay.py` records them."""

import pytest

from simt.gpu.recording import Recording
from tests.cpp.card import generator
from tests.cpp.card.replay import GENERATED, MISCOMPILED, RECORDING, batch_named, differing, written
from tests.cpp.card.trials import on_simulator

SAMPLE = range(0, generator.KERNELS, 1000)


@pytest.fixture(scope="module")
def recording():
    return Recording.load(RECORDING)


@pytest.mark.parametrize("name", ["rounding_modes", "bfloat16"])
def test_a_sample_of_the_library_gives_the_gpus_results(name, recording):
    batch = batch_named(name)
    assert differing(on_simulator(batch.every(7)), recording) == {}


def test_a_sample_of_generated_kernels_gives_the_gpus_bits(recording):
    assert differing(on_simulator(generator.batch(SAMPLE)), recording) == {}


@pytest.mark.slow
@pytest.mark.parametrize("name", [*written(), *list(GENERATED)[::5]])
def test_the_library_and_a_fifth_of_the_generated_kernels_give_the_gpus_results(name, recording):
    results = on_simulator(batch_named(name))
    assert differing(results, recording) == dict.fromkeys(MISCOMPILED & results.keys(), "different")


def test_a_wrong_result_is_noticed(recording):
    batch = written()["approximate_mathematics"]
    exact, rounded = written()["operators"].trials[0], batch.trials[0]
    zeros = {each.name: each.result(each.outputs) for each in (exact, rounded)}
    assert differing(zeros, recording) == dict.fromkeys(zeros, "different")


def test_the_generator_covers_the_language():
    text = "".join(each.source for each in generator.batch(range(40)).trials)
    features = ["goto", "switch", "continue", "do {", "return;", "->apply", "functions[", "digit_sum", "Bytes(", "[=]"]
    features += ["uint4 v", "__shfl_up_sync", "__reduce_", "cg::reduce", "__syncthreads_or", "atomicXor", "half("]
    assert [feature for feature in features if feature not in text] == []
