"""cases.json holds what each well-defined program here returned on an H100, with numba-cuda 0.30.4."""

import functools
import json
from pathlib import Path

import numpy as np

RECORDED = json.loads(Path(__file__).with_name("cases.json").read_text())


def as_recorded(rtol=0):
    """Marks a test whose body returns arrays. `rtol` allows for fused multiply-adds and the math library."""

    def mark(program):
        @functools.wraps(program)
        def test():
            result = program()
            wanted = RECORDED[program.__name__.removeprefix("test_")]
            for got, recorded in zip(result if isinstance(result, tuple) else [result], wanted, strict=True):
                want = np.array(recorded["values"], recorded["dtype"])
                if rtol:
                    np.testing.assert_allclose(got, want, rtol, atol=rtol, strict=True)
                else:
                    np.testing.assert_array_equal(got, want, strict=True)

        return test

    return mark


def noise(shape, dtype=np.float32, seed=1):
    return np.random.RandomState(seed).uniform(-4, 4, shape).astype(dtype)


def ints(shape, high=100, dtype=np.int32, seed=1):
    return np.random.RandomState(seed).randint(0, high, shape).astype(dtype)
