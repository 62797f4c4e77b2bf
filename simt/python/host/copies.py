"""What numba-cuda asks of the two ends of a copy, and how it converts between them."""

import numpy as np

from simt.errors import ArgumentError
from simt.python.host.layout import without_repeats
from simt.python.numerics import cast


def dense_core(array: np.ndarray) -> np.ndarray:
    """The array without its broadcast axes, which must be one unbroken stretch of memory."""
    core = without_repeats(array)
    if not core.flags.forc:
        raise ArgumentError(
            "Array contains non-contiguous buffer, so it cannot be copied in one piece. Use np.ascontiguousarray()."
        )
    return core


def require_compatible(device: np.ndarray, other: np.ndarray) -> None:
    """A copy moves bytes, so both ends need one layout, apart from axes of length 1."""
    if device.dtype != other.dtype:
        raise ArgumentError(f"incompatible dtype: {device.dtype} vs. {other.dtype}")
    if device.squeeze().shape != other.squeeze().shape:
        raise ArgumentError(f"incompatible shape: {device.shape} vs. {other.shape}")
    if device.size and device.squeeze().strides != other.squeeze().strides:
        raise ArgumentError(f"incompatible strides: {device.strides} vs. {other.strides}")


def converted(values: np.ndarray, dtype: np.dtype) -> np.ndarray:
    """numba.cuda assigns with a kernel, so values are converted as a kernel's store converts them."""
    if values.dtype == dtype:
        return values
    if (conversion := cast(values.dtype, dtype)) is None:
        raise ArgumentError(f"Cannot store {values.dtype} in a device array of {dtype}.")
    with np.errstate(all="ignore"):
        return np.asarray(conversion.function(values))
