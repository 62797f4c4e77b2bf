"""Figures of a host function's timeline, and limits on them."""

from collections.abc import Callable
from itertools import pairwise

from simt.course.host.timeline import Kind, Timeline
from simt.course.limits import Bound, Limit


def _bytes(kind: Kind) -> Callable[[Timeline], int]:
    return lambda timeline: sum(work.size for work in timeline.of(kind))


def _lone_launches(timeline: Timeline) -> int:
    copies = [copy for copy in timeline.of(Kind.IN, Kind.OUT) if copy.is_pinned]
    return sum(not any(map(launch.may_overlap, copies)) for launch in timeline.of(Kind.RUN))


def _lone_bytes(timeline: Timeline) -> int:
    """CUDA promises no overlap to a copy of ordinary memory."""
    launches, copies = timeline.of(Kind.RUN), timeline.of(Kind.IN, Kind.OUT)
    return sum(copy.size for copy in copies if not (copy.is_pinned and any(map(copy.may_overlap, launches))))


def _late_copies(timeline: Timeline) -> int:
    copies = timeline.of(Kind.IN)
    return sum(timeline.was_awaited(before, copy) for before, copy in pairwise(copies))


def _early_waits(timeline: Timeline) -> int:
    queued = [number for number, work in enumerate(timeline.work) if work.kind is not Kind.EVENT]
    return sum(queued[0] < wait.position <= queued[-1] for wait in timeline.waits) if queued else 0


FIGURES: dict[str, Callable[[Timeline], int]] = {
    "launches": lambda timeline: len(timeline.of(Kind.RUN)),
    "copies in": lambda timeline: len(timeline.of(Kind.IN)),
    "copies out": lambda timeline: len(timeline.of(Kind.OUT)),
    "bytes copied in": _bytes(Kind.IN),
    "bytes copied out": _bytes(Kind.OUT),
    "bytes copied in from ordinary memory": lambda timeline: sum(
        copy.size for copy in timeline.of(Kind.IN) if not copy.is_pinned
    ),
    "bytes of new device memory": lambda timeline: timeline.device_bytes,
    "bytes of new pinned memory": lambda timeline: timeline.pinned_bytes,
    "launches that no copy can overlap": _lone_launches,
    "bytes copied that no launch can overlap": _lone_bytes,
    "copies in that are queued after a wait for the one before": _late_copies,
    "waits by the host with work still to queue": _early_waits,
    "waits for the whole device": lambda timeline: sum(wait.is_for_all for wait in timeline.waits),
}


def host_limit(figure: str, *, why: str, at_most: Bound = None, at_least: Bound = None) -> Limit:
    """A bound on one of FIGURES, over a whole call of the function."""
    return Limit(figure, measure=FIGURES[figure], why=why, at_most=at_most, at_least=at_least)
