"""simt catches the races that two production kernels shipped with, and passes them once they are mended."""

import numpy as np
import pytest

import simt
from tests.kernels.originals import cutorch_sort, mindspore_block_reduction


def sort_launch(length, mended=False):
    size = 1 << (length - 1).bit_length()
    a = np.random.default_rng(length).random((4, length), np.float32)
    return cutorch_sort(size, mended)[4, size // 2], (a, np.zeros_like(a), np.zeros(a.shape, np.int32))


@pytest.mark.parametrize("length", [3, 7, 32, 33, 64])
def test_the_sort_races_when_it_trusts_a_warp(length):
    launch, args = sort_launch(length)
    with pytest.raises(simt.KernelFault) as fault:
        launch(*args)
    assert "race" in {finding.kind for finding in fault.value.findings}


@pytest.mark.parametrize("length", [7, 64])
def test_a_witness_missorts(length):
    launch, args = sort_launch(length)
    witness = simt.witness(launch, *args)
    assert any(not np.array_equal(values, np.sort(a)) for a, values, _ in witness.outputs)


@pytest.mark.parametrize(("length", "mended"), [(2, False), (65, False), (128, False), (7, True), (64, True)])
def test_the_sort_is_clean_with_one_thread_or_with_barriers(length, mended):
    launch, (a, values, indices) = sort_launch(length, mended)
    launch(a, values, indices)
    np.testing.assert_array_equal(values, np.sort(a))


def reduce_two_rows(blocks, mended=False):
    a = np.random.default_rng(0).random((2, 600), np.float32)
    values, indices = np.zeros(2, np.float32), np.zeros(2, np.int32)
    mindspore_block_reduction(mended)[blocks, 512](a, values, indices)
    np.testing.assert_array_equal(indices, a.argmax(1))


def test_the_block_reduction_races_on_its_second_row():
    with pytest.raises(simt.KernelFault) as fault:
        reduce_two_rows(blocks=1)
    assert {finding.kind for finding in fault.value.findings} == {"race"}
    steps = {site.span.line_text.split("# ")[-1].strip() for site in fault.value.findings[0].sites}
    assert steps == {"reset", "gather"}


@pytest.mark.parametrize(("blocks", "mended"), [(2, False), (1, True)])
def test_the_block_reduction_is_clean_with_a_block_for_each_row_or_one_more_barrier(blocks, mended):
    reduce_two_rows(blocks, mended)
