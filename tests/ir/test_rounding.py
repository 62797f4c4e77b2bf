"""Shortcuts in bfloat16 against the plain way, which tests/cpp/card holds to a GPU's results."""

from itertools import accumulate

import numpy as np

from simt.ir.arithmetic.rounding import bfloat16_sums, in_bfloat16, to_bfloat16


@np.errstate(all="ignore")
def test_running_sums_round_as_single_additions_do():
    rng = np.random.default_rng(0)
    for scale in (1, 2.0**-130, 2.0**126):  # Ties abound, and these reach subnormals and overflow.
        for _ in range(100):
            bits = to_bfloat16(rng.normal(size=20) * scale * 2.0 ** rng.integers(-9, 2, 20))
            one_by_one = list(accumulate(bits, lambda a, b: in_bfloat16("add", a, b)))
            assert bfloat16_sums(bits[:1], bits[1:]).tolist() == one_by_one[1:]
    assert bfloat16_sums(np.uint16([0x8000]), np.uint16([0x8000, 0])).tolist() == [0x8000, 0]
