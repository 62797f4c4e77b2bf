"""Functions of the C math library that NumPy lacks. Like C's, and unlike Python's, they never raise."""

import math

import numpy as np

from simt.ir.arithmetic.lanewise import lane_by_lane, patch
from simt.ir.values import LaneValues

erf = lane_by_lane(math.erf)
erfc = lane_by_lane(math.erfc)


@lane_by_lane
def gamma(x: float) -> float:
    try:
        return math.gamma(x)
    except OverflowError:
        return math.copysign(math.inf, x)
    except ValueError:  # a pole
        return math.copysign(math.inf, x) if x == 0 else math.nan


@lane_by_lane
def lgamma(x: float) -> float:
    try:
        return math.lgamma(x)
    except (OverflowError, ValueError):
        return math.inf


@lane_by_lane
def remainder(a: float, b: float) -> float:
    try:
        return math.remainder(a, b)
    except ValueError:
        return math.nan


def mantissa(x: LaneValues) -> LaneValues:
    return np.frexp(x)[0]


def exponent(x: LaneValues) -> LaneValues:
    """What `frexp` gives. C leaves it open for infinities and NaN, and platforms differ."""
    return patch(np.frexp(x)[1], ~np.isfinite(x), 0)


def fraction(x: LaneValues) -> LaneValues:
    return np.modf(x)[0]
