"""What can get where, through a list of steps that each add what one slot holds to another.

Each source is a bit of a Python integer, so one pass over the steps follows thousands of them.
"""

from collections.abc import Iterator

import numpy as np

from simt.checks.races.diaries import distinct

_SOURCES_AT_ONCE = 4096
_STEPS_AT_ONCE = 1 << 13
_MOST_ROUNDS = 12


def reaches(into: np.ndarray, out_of: np.ndarray, sources: np.ndarray, sinks: np.ndarray) -> np.ndarray:
    """For pairs of slots: whether the sink ends up with what the source had at the start."""
    size = max(int(each.max(initial=0)) for each in (into, out_of, sources, sinks)) + 1
    if np.unique(sinks).size < np.unique(sources).size:  # Backwards takes fewer bits.
        into, out_of, sources, sinks = out_of[::-1], into[::-1], sinks, sources
    places, first_read, last_written = np.arange(into.size), np.full(size, into.size), np.full(size, -1)
    np.minimum.at(first_read, out_of, places)
    np.maximum.at(last_written, into, places)
    # Sources that set out together share a pass, which ends at the last of their sinks.
    firsts, bits = distinct(first_read[sources].astype(np.int64) * size + sources)
    found = np.zeros(sources.size, np.bool_)
    for low in range(0, firsts.size, _SOURCES_AT_ONCE):
        starting = sources[firsts[low : low + _SOURCES_AT_ONCE]]
        pairs = ((bits >= low) & (bits < low + _SOURCES_AT_ONCE)).nonzero()[0]
        steps = slice(first_read[starting[0]], last_written[sinks[pairs]].max() + 1)
        targets, origins = into[steps], out_of[steps]
        if firsts.size > _SOURCES_AT_ONCE and targets.size:  # Leaves out the ways to other passes' sinks.
            useful = zip(*_busy_steps(origins[::-1], targets[::-1], sinks[pairs], size), strict=True)
            origins, targets = (np.concatenate(each)[::-1] for each in useful)
        held = _followed(targets, origins, starting, size)
        questions = zip(sinks[pairs].tolist(), (bits[pairs] - low).tolist(), strict=True)
        found[pairs] = [held[sink] >> bit & 1 for sink, bit in questions]
    return found


def _followed(into: np.ndarray, out_of: np.ndarray, sources: np.ndarray, size: int) -> list[int]:
    held = [0] * size
    for bit, source in enumerate(sources.tolist()):
        held[source] = 1 << bit
    for targets, origins in _busy_steps(into, out_of, sources, size):
        for target, origin in zip(targets.tolist(), origins.tolist(), strict=True):
            if more := held[origin]:
                held[target] = old | more if (old := held[target]) and old is not more else more
    return held


def _busy_steps(
    into: np.ndarray, out_of: np.ndarray, sources: np.ndarray, size: int
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Leaves out steps from slots that are plainly still empty, which in a wide launch are most."""
    may_hold = np.zeros(size, np.bool_)
    may_hold[sources] = True
    for start in range(0, into.size, _STEPS_AT_ONCE):
        targets, origins, count = into[start : start + _STEPS_AT_ONCE], out_of[start : start + _STEPS_AT_ONCE], 0
        for _ in range(_MOST_ROUNDS):
            if (busy := may_hold.take(origins).nonzero()[0]).size == count:
                targets, origins = targets[busy], origins[busy]
                break
            may_hold[targets[busy]], count = True, busy.size
        else:
            may_hold[targets] = True
        yield targets, origins
