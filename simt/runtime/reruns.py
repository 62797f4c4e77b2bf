"""Remembers the hostile orders in which a launch was clean, for later ones that differ only in their cargo."""

from collections import deque
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from simt.ir.steering import steering
from simt.machine.memory import Buffer
from simt.machine.plan import Plan
from simt.machine.schedules import Lagging

_MOST_BYTES, _MOST_KEPT = 1 << 15, 16


class CleanReruns:
    def __init__(self, plan: Plan) -> None:
        own = {each.register: int(plan.uniform[each.register]) for each in plan.program.allocations}
        self._steering = steering(plan.analysis, {**plan.numbers, **own})
        self._known: deque[tuple[Lagging, list[object]]] = deque(maxlen=_MOST_KEPT)

    def situation(self, scalars: Sequence[Any], start: Sequence[Buffer]) -> list[object] | None:
        """All that steers a launch from this start. None if that is unknown, or too much to keep."""
        if self._steering is None:
            return None
        contents = [start[number].bytes for number in self._steering.buffers if number < len(start)]
        contents += [each.undefined for each in start if each.undefined is not None]
        if sum(each.size for each in contents) > _MOST_BYTES:
            return None
        return [
            [(each.space, each.extent, each.address, each.undefined is None or each.grain) for each in start],
            [scalars[place].tobytes() for place in self._steering.parameters],
            [each.tobytes() for each in contents],
        ]

    def has(self, order: Lagging, situation: list[object] | None) -> bool:
        return (order, situation) in tuple(self._known)  # Another thread may be adding one.

    def add(self, order: Lagging, situation: list[object]) -> None:
        self._known.appendleft((order, situation))


clean_reruns = lru_cache(maxsize=32)(CleanReruns)
