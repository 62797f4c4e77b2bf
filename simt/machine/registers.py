"""The registers of a wave, and the compact copy of them on which a running group of lanes works."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.instructions import Register
from simt.ir.patterns import narrow
from simt.ir.values import LaneValues, uniform
from simt.machine.lanes import Lanes

if TYPE_CHECKING:
    from simt.machine.wave import Wave

DEFINED = uniform(0)
_NOTHING: tuple[Any, Any] = None, None


class Group(dict[Register, LaneValues]):
    """Lanes that run together, as a mapping from each register to its values in those lanes.

    A register is fetched from the wave on first use. Values are never changed in place, so they can be shared.
    """

    __slots__ = ("fetched", "lanes", "wave")

    def __init__(self, wave: "Wave", lanes: Lanes, values: dict[Register, LaneValues]) -> None:
        super().__init__(values)
        self.wave = wave
        self.lanes = lanes
        self.fetched: dict[Register, LaneValues] = {}

    def __missing__(self, register: Register) -> LaneValues:
        home, picked = self.wave.registers.home, self.lanes.picked
        if self is home:
            raise KeyError(register)
        source, values = picked.get(register, _NOTHING) if picked else _NOTHING
        if source is not home[register]:
            values = self.lanes.pick(home[register])
            if picked is not None and register in self.wave.steady:
                picked[register] = home[register], values
        self[register] = self.fetched[register] = values
        return values

    def taint(self, register: Register) -> LaneValues:
        """For each lane, 0 if the register's value is defined, else a code for where it came from."""
        return self[~register] if register in self.wave.tainted else DEFINED

    def set_taint(self, register: Register, taint: LaneValues) -> None:
        registers = self.wave.registers
        if register not in registers.tainted:
            if taint is DEFINED:
                return
            registers.tainted.add(register)
            registers.home[~register] = DEFINED
        self[~register] = taint

    def changed(self, registers: Iterable[Register]) -> list[Register]:
        """Those of the registers, and of their taints, that this group has written."""
        tainted, fetched = self.wave.tainted, self.fetched
        if tainted:
            registers = [*registers, *(~each for each in tainted.intersection(registers))]
        return [each for each in registers if each in self and self[each] is not fetched.get(each)]


class Registers:
    """Each register's value over the whole wave. The taint of register r is kept as register ~r."""

    def __init__(self, wave: "Wave", constant: dict[Register, Any], varying: dict[Register, LaneValues]) -> None:
        self._wave = wave
        self._uniform = constant
        self.home = Group(wave, wave.whole, constant)
        self.home.update(varying)
        self.tainted: set[Register] = set()
        self._private: set[Register] = set()  # Nothing else refers to their arrays, so a write needs no copy.
        # The live registers at each place where lanes are parked, and how many lanes need them.
        self._needs: dict[frozenset[Register], int] = {}

    def group(self, lanes: Lanes) -> Group:
        if lanes.count == self.home.lanes.count:
            self._private.clear()
            return self.home
        return Group(self._wave, lanes, self._uniform)

    def reserve(self, live: frozenset[Register], lanes: int) -> None:
        """Notes that so many more parked lanes need these registers, or fewer if the number is negative."""
        count = self._needs[live] = self._needs.get(live, 0) + lanes
        if not count:
            del self._needs[live]

    def save(self, group: Group, registers: Iterable[Register]) -> None:
        if group is not self.home:
            for register in group.changed(registers):
                group.fetched[register] = group[register]
                self.write(register, group.lanes, group[register])

    def write(self, register: Register, lanes: Lanes, values: LaneValues) -> None:
        # If no parked lane needs the register, a uniform value can stay a scalar.
        needed, before = register < 0 or any(register in live for live in self._needs), self.home.get(register)
        spare = before if register in self._private else None
        after = self.home[register] = lanes.place(values, before if needed else None, spare)
        if after.ndim and after.shape == self.home.lanes.shape:
            self._private.add(register)
        else:
            self._private.discard(register)

    def split(
        self, group: Group, sides: Sequence[tuple[Lanes, np.ndarray]], live: Sequence[frozenset[Register]]
    ) -> Group:
        """Parts a group at a branch. It returns the first side as a new group, and saves the other."""
        (staying, staying_key), (leaving, leaving_key) = sides
        rest = Group(self._wave, staying, self._uniform)
        if group is self.home or len(group.lanes.shape) == 2:  # Saved as a rectangle, values keep their small shapes.
            self.save(group, live[0] | live[1])
            return rest
        for register in group.changed(live[0]):
            rest[register] = narrow(group[register], staying_key)
        # The lanes that stay may still have to fetch registers, but none that is written here.
        for register in group.changed(live[1]):
            self.write(register, leaving, narrow(group[register], leaving_key))
        return rest
