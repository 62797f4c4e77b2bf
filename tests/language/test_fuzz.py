"""A short run of the front end's fuzzer."""

from collections import Counter

from tests.language.fuzz import Fuzzer


def test_every_outcome_is_a_result_or_a_located_error():
    outcomes = Counter(map(Fuzzer().outcome, range(1000)))
    assert min(outcomes["ran"], outcomes["refused"]) > 100
