"""numba-cuda's scalar typing: which of the IR's operations each operator and function comes to."""

from simt.python.numerics.casts import bitcast, cast, converts
from simt.python.numerics.promotion import best_overload, unify
from simt.python.numerics.table import known, names, resolve

__all__ = ["best_overload", "bitcast", "cast", "converts", "known", "names", "resolve", "unify"]
