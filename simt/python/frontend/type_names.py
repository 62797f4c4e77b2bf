"""Where `cuda.float32` and its kin come from. Programs mix them with numba's, so they are numba's if it is there."""

from importlib import import_module
from typing import Any

from simt.python.frontend import bare_types

try:
    types: Any = import_module("numba.core.types")
    from_dtype = import_module("numba").from_dtype
except ModuleNotFoundError:
    types, from_dtype = bare_types, bare_types.from_dtype
