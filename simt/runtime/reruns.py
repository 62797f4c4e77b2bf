"""Remembers the hostile orders in which a launch was clean, for later ones that differ only in their cargo."""

from collections import deque
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Any

from simt.ir.instructions import Instruction, Store
from simt.ir.steering import Steering, steering
from simt.machine.events import Access, Observer, Setup
from simt.machine.memory import Buffer
from simt.machine.plan import Plan
from simt.machine.schedules import Lagging

_MOST_BYTES, _MOST_KEPT = 1 << 15, 16


class StoresMade(Observer):
    """To memory that the kernel never reads."""

    merges_trips = True

    def begin(self, setup: Setup) -> None:
        self._uses, self.instructions = setup.uses, set[Instruction]()

    def watches(self, buffer: Buffer, number: int, atomics: bool) -> bool:
        return self._uses.get(number) == {Store}

    def access(self, access: Access) -> None:
        self.instructions.add(access.instruction)


class CleanReruns:
    def __init__(self, plan: Plan) -> None:
        self._plan = plan
        self._known: deque[tuple[Lagging, list[object]]] = deque(maxlen=_MOST_KEPT)

    @cached_property
    def _steering(self) -> Steering | None:
        plan = self._plan
        own = {each.register: int(plan.uniform[each.register]) for each in plan.program.allocations}
        return steering(plan.analysis, {**plan.numbers, **own})

    def situation(self, scalars: Sequence[Any], start: Sequence[Buffer], made: StoresMade) -> list[object] | None:
        """All that steers a launch from this start. None if that is unknown, or too much to keep."""
        if self._steering is None:
            return None
        places, buffers, lone_stores = self._steering
        places = places + [place for store in lone_stores.keys() - made.instructions for place in lone_stores[store]]
        contents = [start[number].bytes for number in buffers if number < len(start)]
        contents += [each.undefined for each in start if each.undefined is not None]
        if sum(each.size for each in contents) > _MOST_BYTES:
            return None
        return [
            [(each.space, each.extent, each.address, each.undefined is None or each.grain) for each in start],
            {place: scalars[place].tobytes() for place in places},
            [each.tobytes() for each in contents],
        ]

    def has(self, order: Lagging, situation: list[object] | None) -> bool:
        return (order, situation) in tuple(self._known)  # Another thread may be adding one.

    def add(self, order: Lagging, situation: list[object]) -> None:
        self._known.appendleft((order, situation))


clean_reruns = lru_cache(maxsize=32)(CleanReruns)
