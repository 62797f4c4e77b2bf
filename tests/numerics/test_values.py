"""The rules that surprise people, spelled out, and the quick paths against exact arithmetic."""

import math
import subprocess
import sys
from fractions import Fraction

import numpy as np
import pytest
from numpy import float16, float32, float64, int8, int32, int64, uint8, uint32, uint64

from simt.ir.arithmetic.dtypes import BOOL, COMPLEX64, FLOAT16, FLOAT32, FLOAT64, INT32, INT64, UINT32, UINT64
from simt.ir.arithmetic.fma import fma
from simt.python.numerics import best_overload, bitcast, cast, converts, known, resolve, unify
from tests.numerics.recording import Case

LOWEST = int64(-(2**63))


def evaluate(name, *values, literal=None):
    args = tuple(value.dtype for value in values) + (() if literal is None else (INT64,))
    (result,) = Case(name, args, literal).simulate(*values)
    return result


@pytest.mark.parametrize(
    ("name", "values", "expected"),
    [
        ("operator.mul", (int32(2**30), int32(8)), int64(2**33)),
        ("operator.add", (uint8(200), uint8(100)), uint64(300)),
        ("operator.add", (uint64(1), int32(-5)), int64(-4)),
        ("operator.sub", (uint32(1), uint32(2)), uint64(2**64 - 1)),
        ("operator.add", (float32(1), int32(1)), float64(2)),
        ("operator.add", (float16(1), int8(1)), float16(2)),
        ("operator.neg", (uint8(1),), uint64(255)),
        ("operator.floordiv", (int64(7), int64(0)), int64(0)),
        ("operator.floordiv", (LOWEST, int64(-1)), int64(0)),
        ("operator.mod", (int64(-7), int64(2)), int64(1)),
        ("operator.truediv", (int64(7), int64(0)), float64(math.inf)),
        ("operator.lshift", (int64(1), int64(70)), int64(0)),
        ("operator.rshift", (int64(-1), int64(70)), int64(-1)),
        ("operator.pow", (int64(2), int64(-1)), int64(0)),
        ("operator.pow", (float32(3), int64(2)), float32(9)),
        ("operator.eq", (int64(2**60), uint64(2**60 + 1)), np.True_),  # compared as float64
        ("builtins.max", (float32(math.nan), float32(1)), float32(1)),
        ("builtins.max", (float32(math.nan), float32(1), float32(2)), float32(math.nan)),
        ("builtins.round", (float32(2.5),), int64(2)),
        ("builtins.int", (int8(-3),), int8(-3)),
        ("math.floor", (float32(-1.5),), float32(-2)),
        ("math.sqrt", (int32(9),), float64(3)),
        ("cuda.clz", (int32(1),), int32(31)),
        ("cuda.ffs", (int64(8),), uint32(4)),
        ("cuda.brev", (uint32(1),), uint32(2**31)),
        ("cast.int32", (float32(-1e20),), int32(-(2**31))),
        ("cast.int32", (float32(math.nan),), int32(0)),
        ("cast.int64", (float32(math.nan),), LOWEST),
        ("cast.int32", (float16(1.75),), int32(2)),
        ("cast.uint32", (float64(-3),), uint32(0)),
    ],
    ids=repr,
)
def test_value_and_type(name, values, expected):
    np.testing.assert_array_equal(evaluate(name, *values), expected, strict=True)


def test_refusals():
    record = np.dtype([("x", FLOAT32)])
    assert resolve("operator.lshift", (FLOAT32, INT32)) is None
    assert resolve("operator.lt", (COMPLEX64, COMPLEX64)) is None
    assert resolve("operator.add", (record, record)) is None
    assert resolve("math.sin", (FLOAT32, FLOAT32)) is None
    assert resolve("math.sin", ()) is None
    assert resolve("numpy.sqrt", (FLOAT32,)) is None
    assert cast(FLOAT16, BOOL) is None
    assert cast(record, FLOAT32) is None
    assert bitcast(FLOAT32, INT64) is None
    assert not converts(COMPLEX64, FLOAT64)
    assert unify(record, FLOAT32) is None
    assert not any(map(known, ["math.gcd", "random.random", "sin", ""]))


def test_choices_between_types():
    assert unify(INT32, UINT32) == INT64
    assert unify(INT64, UINT64) == FLOAT64
    assert best_overload((UINT32,), [(INT32,), (FLOAT32,), (INT64,), (FLOAT64,)]) == (INT64,)


def test_equal_requests_share_their_operations():
    for literals in (None, (None, 8)):
        assert resolve("operator.mod", (INT32, INT64), literals) is resolve("operator.mod", (INT32, INT64), literals)


@pytest.mark.parametrize("divisor", [1, 2, 3, 32, 1000, 2**62, 2**63 - 1, -1, -8])
def test_division_of_many_lanes_by_one_value(divisor):
    values = np.random.default_rng(0).integers(-(2**63), 2**63, 2000)
    for name, python in (("operator.floordiv", int.__floordiv__), ("operator.mod", int.__mod__)):
        expected = [python(value, divisor) for value in values.tolist()]
        assert evaluate(name, values, int64(divisor)).tolist() == expected
        assert evaluate(name, values, literal=divisor).tolist() == expected


@pytest.mark.parametrize("dtype", [FLOAT16, FLOAT32, FLOAT64])
def test_fma_rounds_once(dtype):
    """Short factors put many products exactly on a tie, which a tiny addend must break."""
    generator, limits = np.random.default_rng(0), np.finfo(dtype)
    digits = limits.nmant // 2 + 2
    a, b = (generator.integers(-(2**digits), 2**digits, (2, 1500)) / 2**digits).astype(dtype)
    exponents = generator.integers(limits.minexp - limits.nmant, 2, 500)
    tiny = generator.normal(size=500) * 2.0 ** -(2 * limits.nmant + 4)
    c = np.concatenate([-(a * b)[:500], tiny, np.ldexp(generator.normal(size=500), exponents)]).astype(dtype)

    results = evaluate("cuda.fp16.hfma" if dtype == FLOAT16 else "cuda.fma", a, b, c)

    for x, y, z, result in zip(a.tolist(), b.tolist(), c.tolist(), results, strict=True):
        exact = Fraction(x) * Fraction(y) + Fraction(z)
        neighbours = [result, *np.nextafter(result, np.array([-np.inf, np.inf], dtype))]
        nearest = min(neighbours, key=lambda n: (abs(Fraction(float(n)) - exact), n.view(f"u{n.itemsize}") & 1))
        assert result == nearest, (x, y, z)


@pytest.mark.parametrize("lanes", [(), (32,), (3, 700)])
@pytest.mark.parametrize(
    ("a", "b", "c", "expected"),
    [
        (1 + 2.0**-12, 1 + 2.0**-12, 2.0**-80, 1 + 2.0**-11 + 2.0**-23),  # Just above a tie.
        (1 + 2.0**-12, 1 + 2.0**-12, 0, 1 + 2.0**-11),  # On it.
        (2.0**-75 * (1 + 2.0**-23), 2.0**-75 * (1 - 2.0**-23), 2.0**-130 + 2.0**-149, 2.0**-130 + 2.0**-149),
        (3, 4, 5, 17),
        (np.inf, 2, 1, np.inf),
    ],
)
def test_float32_fma_of_any_number_of_lanes(lanes, a, b, c, expected):
    a, b, c = np.float32([a, b, c])
    with np.errstate(all="ignore"):
        for args in [(np.full(lanes, a)[()], b, c), (np.full(lanes[-1:], a)[()], b, np.full(lanes, c)[()])]:
            result = fma(*args)
            assert result.dtype == FLOAT32 and result.shape == lanes and (result == expected).all()


def test_numba_is_not_imported():
    script = "import sys, simt.python.numerics; simt.python.numerics.names(); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
