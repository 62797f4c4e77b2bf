"""A stable sort of integers. NumPy sorts plain values many times as fast as it finds their order."""

import numpy as np

_WORTH_PACKING = 512


def sorted_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat int64 keys in order, and where each came from. Equal ones keep their order."""
    bits = keys.size.bit_length()
    if keys.size < _WORTH_PACKING or int(keys.view(np.uint64).max()) >> 63 - bits:
        order = keys.argsort(kind="stable")
        return keys[order], order
    packed = keys << bits
    packed |= np.arange(keys.size)
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1
