"""A slice of the programs on which `python -m tests.checks.agreement` holds the race check against the oracle."""

import pytest

from tests.checks import team_oracle
from tests.checks.agreement import compare
from tests.checks.verdicts import one_schedule


@one_schedule
@pytest.mark.parametrize("first", range(0, 90, 30))
def test_the_race_check_agrees_with_the_oracle(first):
    racy = sum(any(compare(seed)) for seed in range(first, first + 30))
    assert 5 <= racy <= 25


@one_schedule
def test_it_agrees_on_copies_gates_and_clusters():
    assert 5 <= sum(any(team_oracle.compare(seed)) for seed in range(25)) <= 23
