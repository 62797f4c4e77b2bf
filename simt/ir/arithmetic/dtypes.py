"""The types that a register can have, in groups."""

import numpy as np

Types = tuple[np.dtype, ...]

BOOL: np.dtype = np.dtype(np.bool_)
SIGNED: Types = tuple(map(np.dtype, ("int8", "int16", "int32", "int64")))
UNSIGNED: Types = tuple(map(np.dtype, ("uint8", "uint16", "uint32", "uint64")))
FLOAT16: np.dtype = np.dtype(np.float16)
# float16 stands apart: few functions take it, and the others widen it to float32.
FLOATS: Types = tuple(map(np.dtype, ("float32", "float64")))
COMPLEXES: Types = tuple(map(np.dtype, ("complex64", "complex128")))

INT8, INT16, INT32, INT64 = SIGNED
UINT8, UINT16, UINT32, UINT64 = UNSIGNED
FLOAT32, FLOAT64 = FLOATS
COMPLEX64, COMPLEX128 = COMPLEXES

INTEGERS = SIGNED + UNSIGNED
SCALARS = (BOOL, *INTEGERS, FLOAT16, *FLOATS, *COMPLEXES)


def component(dtype: np.dtype) -> np.dtype:
    """The type of `x.real`."""
    return np.dtype(f"f{dtype.itemsize // 2}") if dtype.kind == "c" else dtype


def unsigned(dtype: np.dtype) -> np.dtype:
    """The unsigned integer type of the same width."""
    return np.dtype(f"u{dtype.itemsize}")
