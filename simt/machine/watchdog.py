"""Tells a loop that can never end from one that is only long.

Now and then, at doubling intervals, the watchdog notes the state of each loop and looks for it to come again.
A loop's state is the registers that decide its branches, and memory if they depend on it. Lanes whose state
repeats are stuck unless someone else changes memory, so they give way; if all are stuck, the wave is.
"""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from simt.ir.instructions import Register
from simt.ir.loops import Loop
from simt.ir.patterns import any_of, differ
from simt.ir.values import FALSE, LaneValues, Unusual, uniform
from simt.machine.events import Trouble
from simt.machine.lanes import Lanes
from simt.machine.registers import Group

if TYPE_CHECKING:
    from simt.machine.wave import Wave

_FIRST_WATCH = 256  # Laps of any `while` loop.
_UNSEEN, _FOR_EVER = uniform(-1), uniform(-2)
_MEMORY_COMPARISONS = 64


@dataclass
class _Sighting:
    """What lanes held at the top of one loop, and the version of memory then."""

    registers: dict[Register, LaneValues] = field(default_factory=dict)
    version: LaneValues = _UNSEEN


class Watchdog:
    def __init__(self, wave: "Wave") -> None:
        self._wave = wave
        self.watching = False
        self.stuck = False
        self.hopeless = False  # Stuck, whatever other waves do.
        self.churning = False  # Stuck, and changing memory in a circle.
        self._laps = 0
        self._next_change = _FIRST_WATCH

    def watch(self) -> None:
        wave = self._wave
        self.watching, self.stuck, self.churning = True, False, False
        self._next_change = self._laps + max(_FIRST_WATCH // 8, self._laps // 8)
        self._sightings: dict[int, _Sighting] = {}
        self._repeats_at: LaneValues = _UNSEEN  # For each lane, the version of memory under which it repeats.
        self._waiting = wave.waiting_parts()
        self._memory: tuple[int, list[bytes]] | None = None
        self._comparisons = 0

    def enter(self, lanes: Lanes, loop: Loop) -> None:
        """A new run of a loop may well pass through the states of an earlier one."""
        if sighting := self._sightings.get(loop.first):
            sighting.version = lanes.place(_UNSEEN, sighting.version)
        self._repeats_at = lanes.place(_UNSEEN, self._repeats_at)

    def count_lap(self) -> None:
        """In a region, which it cannot watch."""
        if self._laps + 1 >= self._next_change:
            raise Unusual
        self._laps += 1

    def lap(self, group: Group, loop: Loop) -> bool:
        """Whether the group, at the top of the loop again, is going in circles."""
        self._laps += 1
        if self._laps >= self._next_change:
            if self.watching:
                self.watching, self._next_change = False, 3 * self._laps
            else:
                self.watch()
        return self.watching and self._repeats(group, loop)

    def _repeats(self, group: Group, loop: Loop) -> bool:
        wave, lanes = self._wave, group.lanes
        sighting = self._sightings.setdefault(loop.first, _Sighting())
        version, seen_at = uniform(wave.machine.memory_version), lanes.pick(sighting.version)
        if any_of(seen_at == _UNSEEN):
            for register in loop.state:
                sighting.registers[register] = lanes.place(group[register], sighting.registers.get(register))
            sighting.version = lanes.place(version, sighting.version)
            return False
        changed = FALSE
        for register in loop.state:
            changed = changed | differ(lanes.pick(sighting.registers[register]), group[register])
        # Lanes that go round on their own may never all repeat at once, and one is enough.
        if loop.self_contained and not changed.all():
            wave.machine.stop(Trouble.STATE_REPEATS, wave.places())
        if any_of(changed):
            return False
        if loop.reads_memory and any_of(seen_at != version):
            sighting.version = lanes.place(version, sighting.version)
            self.stuck = self.churning = lanes.count == wave.alive and self._memory_repeats()
            return True
        self._repeats_at = lanes.place(version if loop.reads_memory else _FOR_EVER, self._repeats_at)
        repeats_at = wave.whole.flat(self._repeats_at)
        stuck = (repeats_at == version) | (repeats_at == _FOR_EVER) | ~wave.alive_flags()
        for part in wave.waiting_parts():
            if any(part is earlier for earlier in self._waiting):
                stuck[part.ids] = True
        for part in wave.spinners.asleep:
            stuck[part.ids] = True
        self.stuck = bool(stuck.all())
        self.hopeless = self.stuck and not loop.reads_memory and lanes.count == wave.alive
        return True

    def _memory_repeats(self) -> bool:
        """With as many lanes left. If some have got out meanwhile, the rest may follow."""
        self._comparisons += 1
        if self._comparisons > _MEMORY_COMPARISONS:
            return False
        memory = self._wave.alive, [buffer.bytes.tobytes() for buffer in self._wave.buffers]
        if self._memory is None:
            self._memory = memory
            return False
        return memory == self._memory
