"""Where `cuda.float32` and its kin come from. Programs mix them with numba's, so they are numba's if it is there."""

# ruff: noqa: F401 (every import here is a re-export)

from typing import TYPE_CHECKING

try:
    from numba import from_dtype
    from numba.core import types
except ModuleNotFoundError:
    if not TYPE_CHECKING:
        from simt.python.frontend import bare_types as types
        from simt.python.frontend.bare_types import from_dtype
