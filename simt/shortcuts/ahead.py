"""A quicker way through a long loop of few lanes.

A NumPy call costs about the same for 32 values as for 1,000. So what a trip's number alone decides is worked out for
many trips at once, along one more axis. Only the rest runs trip by trip.
"""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from simt.ir.instructions import Indexed, Load, Register
from simt.ir.patterns import all_of
from simt.ir.values import LaneValues, Unusual, uniform
from simt.machine.addressing import Addressing, View
from simt.machine.lanes import Lanes
from simt.machine.registers import Group
from simt.machine.steps import Decoded, decode
from simt.machine.transfers import Transfer
from simt.shortcuts.inductions import Split, by_trip

_MOST_LANES = 1024
_MOST_VALUES, _MOST_TRIPS, _LEAST_TRIPS = 1 << 14, 512, 8
_LONGEST_PAUSE = 64  # Trips. After each try in vain it waits twice as long.


class Ahead:
    def __init__(self, split: Split, body: Decoded) -> None:
        self._split, known = split, body.known
        self._test = [decode(each, known) for each in split.test]
        self._early = [decode(each, known) for each in split.early]
        self._late = replace(body, steps={each: decode(each, known) for each in split.late}, onward=None, quick=None)
        self._late.live_after = body.live_after.difference(split.strides)
        self._early_registers = split.given.union(*(each.results for each in (*split.test, *split.early)))
        self.registers = self._early_registers.union(*(each.args + each.results for each in split.late))
        self._pause = self._waited = 0

    def is_due(self, lanes: Lanes) -> bool:
        self._waited += 1
        return self._waited > self._pause and lanes.count <= _MOST_LANES

    def run(self, group: Group) -> None:
        """From the top of the loop, makes trips on which all lanes agree and no early load fails."""
        split = self._split
        if not group.wave.tainted.isdisjoint(self._early_registers):
            return
        self._waited, self._pause = 0, min(2 * self._pause + 1, _LONGEST_PAUSE)
        most = min(_MOST_VALUES // group.lanes.count, _MOST_TRIPS)
        if not all_of(self._tested(group, uniform(_LEAST_TRIPS))[split.goes_on]):  # Most tries in vain end here.
            return
        many = self._tested(group, _numbers(most, group))
        goes_on = np.broadcast_to(many[split.goes_on], (most, *group.lanes.shape)).reshape(most, -1).all(axis=1)
        trips = most if goes_on.all() else int(goes_on.argmin())
        if trips < _LEAST_TRIPS or not all(group[stride].all() for stride in split.strides.values()):
            return
        many = many if trips == most else self._tested(group, _numbers(trips, group))
        loads = []
        for step in self._early:
            if not isinstance(step, Transfer):
                step(many)
            elif found := _loaded(step.addressing, many, not split.only_reads):
                loads.append((step.instruction, *found))
            else:
                return
        for load, view, position in loads:
            if view.watchers:
                _announce(load, view, position, group, trips)
        self._pause = 0
        self._make_trips(group, many, trips)

    def _make_trips(self, group: Group, many: Group, trips: int) -> None:
        split, machine, rank = self._split, group.wave.machine, len(group.lanes.shape)
        start = {register: group[register] for pair in split.strides.items() for register in pair}
        rows = zip(*(by_trip(many[each], trips, rank) for each in split.passed), range(trips), strict=True)
        if self._late.quick is None:
            self._late.compile(split.passed)
        if self._late.quick and group.wave.tainted.isdisjoint(self._late.registers):
            self._late.quick(group, rows)
        for row in rows:  # Those that follow anything unusual.
            if machine.give_up_at is not None:
                trips = row[-1]
                break
            group.update(zip(split.passed, row, strict=False))
            self._late.run(group)
        group.update(self._counters(start, uniform(trips)))
        machine.steps += 2 * trips if machine.give_up_at is None else 1  # A fault's steps count from its own trip.

    def _counters(self, group: Mapping[Register, LaneValues], trips: LaneValues) -> dict[Register, LaneValues]:
        strides = self._split.strides.items()
        return {each: group[each] + group[stride] * trips.astype(group[stride].dtype) for each, stride in strides}

    def _tested(self, group: Group, trips: LaneValues) -> Group:
        many = Group(group.wave, group.lanes, {register: group[register] for register in self._split.given})
        many.update(self._counters(group, trips))
        for step in self._test:
            step(many)
        return many


def _numbers(trips: int, group: Group) -> LaneValues:
    return np.arange(trips).reshape(-1, *(1 for _ in group.lanes.shape))


def _loaded(addressing: Addressing, many: Group, may_change: bool) -> tuple[View, LaneValues] | None:
    """Unless it meets something unusual, or is watched by one who wants each trip apart."""
    try:
        (view, position), plan = addressing.usual(many, may_advise=False), many.wave.machine.plan
    except Unusual:
        return None
    if view.buffer.rows > 1 or view.buffer.undefined is not None or plan.analysis.has_copies:
        return None
    if (may_change and plan.uses.get(view.number) != {Load}) or not all(each.merges_trips for each in view.watchers):
        return None
    many[addressing.instruction.results[0]] = view.cells.take(position, mode="wrap")
    return view, position


def _announce(load: Indexed, view: View, position: LaneValues, group: Group, trips: int) -> None:
    lanes = group.lanes
    if position.ndim > len(lanes.shape):
        position = np.broadcast_to(position, (trips, *lanes.shape)).reshape(trips, -1).T.reshape(-1)
        lanes = Lanes(lanes.height, lanes.width, lanes.ids.repeat(trips))
    view.tell(view.access(lanes, load, position))
