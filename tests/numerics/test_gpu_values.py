"""Every operation against the values that a GPU gave. Each known difference is written down here."""

import re
from itertools import groupby

import numpy as np
import pytest

from simt.python.numerics import names
from tests.numerics.recording import cases, load

CASES = {name: list(group) for name, group in groupby(sorted(cases(), key=lambda c: c.name), key=lambda c: c.name)}

# NVIDIA's math library and the CPU's are both accurate to a few units in the last place (ulps), but not alike.
LIBRARY_ULPS = 8
LIBRARY = re.compile(
    r"h?(a|arc)?(sin|cos|tan|sincos)(h|2|pi|h_approx)?f?|h?(exp|log)(2|10|m1|1p)?f?|(erfc?|normcdf)(inv)?f?"
    r"|([tl]?gamma|pow|hypot|r?cbrt|rsqrt)f?|fast_\w+|rect"
)
# Floats rounded up, down or towards zero. C++ calls the same operations, and tests/cpp/card holds them to a GPU's.
DIRECTED = re.compile(r"cuda\.libdevice\.([fd](add|sub|mul|div|rcp|sqrt)|fmaf?|\w+2(float|double))_r[zdu]")


def member(case):
    return case.name.rpartition(".")[2]


def allowed_error(case, expected):
    """How far a finite result may be from the GPU's. None where the two must be identical."""
    if expected.dtype.kind not in "fc":
        return None
    if case.args[0].kind == "c" or case.args[-1].kind == "c":
        if member(case) in ("add", "sub", "neg", "pos", "real", "imag", "conjugate", "complex") or "cast" in case.name:
            return None
        # The GPU fuses multiplies and adds, so the smaller part is only as accurate as the larger, or as 1.
        precision = max(np.finfo(dtype).eps for dtype in case.operations()[0].params)
        return 2 * LIBRARY_ULPS * precision * np.maximum(abs(expected), 1)
    if not LIBRARY.fullmatch(member(case)) or (member(case) == "pow" and case.operations()[0].params[1].kind != "f"):
        return None
    limits = np.finfo(expected.dtype)
    size, eps = np.minimum(abs(expected), limits.max / 2), limits.eps
    if member(case).startswith("fast_"):  # approximations in hardware
        return 1e-4 * np.maximum(size, 1)
    if member(case).startswith("lgamma"):  # near its zeros the error is absolute
        return 2 * LIBRARY_ULPS * eps * np.maximum(size, 1)
    if member(case).startswith("normcdf"):  # the far tail magnifies the rounding of x / sqrt(2)
        return 1024 * np.spacing(size)
    return LIBRARY_ULPS * np.spacing(size)


def is_lowest(x):
    return x == np.iinfo(x.dtype).min if x.dtype.kind == "i" else np.False_


def known_to_differ(case, inputs):
    """The lanes in which simt does not claim the GPU's result."""
    name, params = member(case), case.operations()[0].params
    first, last = inputs[0], inputs[-1]
    differs = np.zeros(len(first), bool)

    # numba raises an exception, which stops the thread before it stores anything.
    if name == "truediv" and params[0].kind == "c":
        differs |= last == 0
    if case.name == "cmath.log" and len(inputs) == 2:
        differs |= last == 1
    if name == "pow" and len(inputs) == 2 and last.dtype.itemsize >= 4 and not case.name.startswith("math."):
        differs |= is_lowest(last)
    if name == "round" and len(inputs) == 2:
        differs |= ~(last.astype(np.float64) > -(2.0**63))

    # The compiler assumes that negating a signed integer never overflows, and that the remainder of a float that
    # came from an unsigned integer is never negative.
    if name == "neg" and first.dtype == np.int16:
        differs |= is_lowest(first)
    if name in ("mod", "floordiv") and first.dtype.kind == "u" and case.literal == 0.1:
        differs |= True

    # Far corners of the math libraries.
    if case.name.startswith(("cmath.", "numpy.")) and first.dtype.kind == "c" and LIBRARY.fullmatch(name):
        differs |= ~np.isfinite(first)
    if name == "hypot" and first.dtype == np.float64:
        differs |= np.maximum(abs(first), abs(last)) == np.finfo(np.float64).max
    if name == "fast_powf":
        differs |= first == np.finfo(np.float32).max
    if name == "erfcinv":
        differs |= first == np.finfo(np.float64).smallest_subnormal
    if re.fullmatch(r"fast_(sin|cos|tan|sincos)f", name):
        differs |= abs(first) > np.pi
    return differs


def identical(a, b):
    """Equal, with zeros of the same sign. Any NaN is as good as another."""
    if a.dtype.kind == "c":
        return identical(a.real, b.real) & identical(a.imag, b.imag)
    if a.dtype.kind == "f":
        return ((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))
    return a == b


@pytest.mark.parametrize("name", [name for name in CASES if not DIRECTED.fullmatch(name)])
@np.errstate(all="ignore")
def test_values_are_the_gpus(name):
    for case in CASES[name]:
        inputs, recorded = case.inputs(), load()[str(case)]
        assert not isinstance(recorded, str), f"the GPU refused {case}: {recorded}"
        for result, expected in zip(case.simulate(*inputs), recorded, strict=True):
            assert result.dtype == expected.dtype, case
            result = np.broadcast_to(result, expected.shape)
            agrees = identical(result, expected) | known_to_differ(case, inputs)
            if (error := allowed_error(case, expected)) is not None:
                agrees |= np.isfinite(expected) & (abs(result - expected) <= error)
            wrong = [([x[i] for x in inputs], result[i], expected[i]) for i in np.flatnonzero(~agrees)]
            assert not wrong, f"{case}: (arguments, simt, GPU) {wrong[:3]}"


def test_every_name_is_recorded():
    assert set(names()) <= set(CASES)


@pytest.mark.parametrize("name", CASES)
@np.errstate(all="ignore")
def test_scalars_and_arrays_can_be_mixed(name):
    """A value that all lanes share is a scalar. That must change neither the type nor the value of a result."""
    for case in CASES[name]:
        inputs = case.inputs()
        for array in inputs:
            array.flags.writeable = False
        lanes = len(inputs[0])
        whole = [np.broadcast_to(result, lanes) for result in case.simulate(*inputs)]
        for lane in range(0, lanes, lanes // 5 + 1):
            for as_array in (None, *range(len(inputs))):
                values = [x[lane : lane + 1] if index == as_array else x[lane] for index, x in enumerate(inputs)]
                for result, expected in zip(case.simulate(*values), whole, strict=True):
                    assert result.dtype == expected.dtype, case
                    assert as_array is not None or isinstance(result, np.generic), case
                    error = allowed_error(case, expected[lane])
                    close = error is not None and abs(result - expected[lane]) <= error
                    assert close or identical(result, expected[lane]), (str(case), values)
