"""Sorting and searching many integers, in the ways that cost NumPy least."""

from functools import cached_property

import numpy as np

_WORTH_PACKING = 512
_WORTH_BUCKETS = 1024  # Look-ups at once.
_KEYS_PER_LOOKUP = 8  # With more, making the buckets costs more than it saves.
_FULLEST_BUCKET = 127


def sorted_with_order(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Flat int64 keys in order, and where each came from. Equal ones keep their order.

    NumPy sorts plain values many times as fast as it finds their order.
    """
    bits = keys.size.bit_length()
    if keys.size < _WORTH_PACKING or int(keys.view(np.uint64).max()) >> 63 - bits:
        order = keys.argsort(kind="stable")
        return keys[order], order
    packed = keys << bits
    packed |= np.arange(keys.size)
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1


class SortedKeys:
    """Int64 keys in order, none negative. `searchsorted` mispredicts a branch at each halving, for each look-up.

    Here a look-up starts at the bucket of its high bits, and all take the few remaining steps together.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys

    def places(self, wanted: np.ndarray) -> np.ndarray:
        """How many keys are less than each."""
        keys = self._keys
        if wanted.size < _WORTH_BUCKETS or not 0 < keys.size < _KEYS_PER_LOOKUP * wanted.size or not self._buckets:
            return keys.searchsorted(wanted).astype(np.int64, copy=False)
        shift, starts, fullest, padded = self._buckets
        buckets = wanted - keys[0] >> shift
        places = starts.take(buckets.clip(0, starts.size - 1, out=buckets))  # `take` may first cut them to 32 bits.
        for step in reversed([1 << power for power in range(fullest.bit_length())]):
            is_less = padded[step - 1 :].take(places, mode="wrap") < wanted
            places += is_less.view(np.int8) * np.int8(step)
        return places

    @cached_property
    def _buckets(self) -> tuple[int, np.ndarray, int, np.ndarray] | None:
        keys = self._keys
        shift = max(0, int(keys[-1] - keys[0]).bit_length() - keys.size.bit_length() - 1)
        counts = np.bincount((keys - keys[0] >> shift).astype(np.intp, copy=False))
        if (fullest := int(counts.max())) > _FULLEST_BUCKET:
            return None
        padded = np.concatenate([keys, np.full(_FULLEST_BUCKET, np.iinfo(np.int64).max)])
        return shift, counts.cumsum(dtype=np.int64) - counts, fullest, padded
