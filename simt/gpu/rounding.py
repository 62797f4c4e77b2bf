"""When two floats differ only as rounding can make them differ."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

ROUNDINGS_ALLOWED = 256


def is_inexact(array: np.ndarray) -> bool:
    return array.dtype.kind in "fc"


def _parts(array: np.ndarray) -> np.ndarray:
    """The real and imaginary parts, along a new first axis."""
    return np.stack([array.real, array.imag]) if array.dtype.kind == "c" else array[np.newaxis]


def identical(a: np.ndarray, b: np.ndarray) -> np.ndarray:
    """Cell by cell. The two zeros differ, and all NaNs are alike."""
    if not is_inexact(a):
        return np.asarray(a == b)
    a, b = _parts(a), _parts(b)
    return np.asarray((((a == b) & (np.signbit(a) == np.signbit(b))) | (np.isnan(a) & np.isnan(b))).all(axis=0))


def ulps_apart(a: np.ndarray, b: np.ndarray) -> int:
    """The most steps from one float to the next that separate two corresponding cells."""
    a, b = _parts(a), _parts(b)
    numbers = ~(np.isnan(a) | np.isnan(b))
    a, b = a[numbers], b[numbers]
    steps_a, steps_b = (np.abs(each).view(f"u{each.itemsize}").astype(np.uint64) for each in (a, b))
    same_side = np.maximum(steps_a, steps_b) - np.minimum(steps_a, steps_b)
    return int(np.where(np.signbit(a) == np.signbit(b), same_side, steps_a + steps_b).max(initial=0))


class Tolerance(NamedTuple):
    """A sum that cancels keeps the error of its terms, so a small result is allowed that of a `typical` value."""

    relative: float
    typical: float

    @classmethod
    def among(cls, arrays: Iterable[np.ndarray]) -> "Tolerance":
        """For a kernel that works on these: the coarsest of their types, and the largest of their median sizes."""
        floats = [array for array in arrays if is_inexact(array)]
        epsilon = max((float(np.finfo(array.dtype).eps) for array in floats), default=0.0)
        sizes = (np.abs(array[np.isfinite(array) & (array != 0)]).astype(np.float64) for array in floats)
        typical = max((float(np.median(size)) for size in sizes if size.size), default=0.0)
        return cls(min(ROUNDINGS_ALLOWED * epsilon, epsilon**0.5), typical)

    def covers(self, a: np.ndarray, b: np.ndarray) -> np.ndarray:
        """Cell by cell. Integers, infinities and NaN have to be identical."""
        if not is_inexact(a):
            return identical(a, b)
        with np.errstate(all="ignore"):
            gap = np.abs(a.astype(np.complex128) - b)
            close = gap <= self.relative * np.maximum(np.abs(a).astype(np.float64), self.typical)
        return identical(a, b) | (close & np.isfinite(a) & np.isfinite(b))
