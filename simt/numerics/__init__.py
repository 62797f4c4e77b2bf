"""numba-cuda's scalar typing and arithmetic, as a table of pure operations on NumPy values."""

from simt.numerics.casts import bitcast, cast, converts
from simt.numerics.promotion import best_overload, unify
from simt.numerics.table import known, names, resolve

__all__ = ["best_overload", "bitcast", "cast", "converts", "known", "names", "resolve", "unify"]
