"""Short digests of data and of arrays, the same on every machine."""

import hashlib

import numpy as np


def digest(description: object) -> str:
    data = description if isinstance(description, bytes) else repr(description).encode()
    return hashlib.sha256(data).hexdigest()[:16]


def array_digest(array: np.ndarray) -> str:
    """Every bit counts, except which NaN a NaN is: a GPU and a CPU make different ones."""
    if array.dtype.kind in "fc":
        array = np.where(np.isnan(array), array.dtype.type(np.nan), array)
    return digest(f"{array.dtype.name}{array.shape}".encode() + array.tobytes())
