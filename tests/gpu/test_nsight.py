"""simt.costs against the counters that Nsight Compute read on a GPU."""

import pytest

from benchmarks.nsight import OPTIMISED, PATTERNS, measured


@pytest.mark.parametrize("name", PATTERNS)
def test_requests_sectors_and_bank_conflicts_are_the_hardwares(name):
    assert PATTERNS[name].simulated() == measured(name)


@pytest.mark.parametrize("name", OPTIMISED)
def test_a_compiler_can_merge_accesses_that_simt_counts_apart(name):
    assert sum(OPTIMISED[name].simulated().values()) > sum(measured(name).values())
