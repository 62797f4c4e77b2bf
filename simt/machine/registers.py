"""The registers of a wave, and the compact copy of them on which a running group of lanes works."""

from itertools import repeat
from operator import contains
from typing import TYPE_CHECKING, Any

import numpy as np

from simt.ir.instructions import Register
from simt.ir.outlines import Live
from simt.ir.patterns import narrow
from simt.ir.values import LaneValues, uniform
from simt.machine.lanes import Lanes, Side

if TYPE_CHECKING:
    from simt.machine.wave import Wave

DEFINED = uniform(0)
_WORTH_NARROWING = 1024  # Lanes, from which on a register that only one side needs is kept only for that side.


class Group(dict[Register, LaneValues]):
    """Lanes that run together, as a mapping from each register to its values in those lanes.

    A register is fetched from the wave on first use. Values are never changed in place, so they can be shared.
    """

    __slots__ = ("fetched", "lanes", "wave")

    def __init__(self, wave: "Wave", lanes: Lanes, values: dict[Register, LaneValues]) -> None:
        self.update(values)
        self.wave, self.lanes = wave, lanes
        self.fetched: dict[Register, LaneValues] = {}

    def __missing__(self, register: Register) -> LaneValues:
        home, picked = self.wave.registers.home, self.lanes.picked
        if self is home:
            raise KeyError(register)
        values = source = home[register]
        if source.ndim and picked is not None and register not in self.wave.registers.private:
            if (kept := picked.get(register)) is None or kept[0] is not source:
                kept = picked[register] = source, self.lanes.pick(source)
            values = kept[1]
        elif source.ndim:
            values = self.lanes.pick(source)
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


class Registers:
    """Each register's value over the whole wave. The taint of register r is kept as register ~r."""

    def __init__(self, wave: "Wave", constant: dict[Register, Any], varying: dict[Register, LaneValues]) -> None:
        self._wave = wave
        self._uniform = constant
        self.home = Group(wave, wave.whole, constant)
        self.home.update(varying)
        self.tainted: set[Register] = set()
        self.private: dict[Register, np.ndarray] = {}  # Flat views of arrays to which nothing else refers.
        # The live registers at each place where lanes are parked, and how many lanes need them.
        self._needs: dict[Live, int] = {}

    def group(self, lanes: Lanes) -> Group:
        if lanes.count == self.home.lanes.count:
            self.private.clear()
            return self.home
        return Group(self._wave, lanes, self._uniform)

    def reserve(self, live: Live, lanes: int) -> None:
        """Notes that so many more parked lanes need these registers, or fewer if the number is negative."""
        if count := self._needs.pop(live, 0) + lanes:
            self._needs[live] = count

    def _with_taints(self, registers: Live) -> Live:
        return registers.union(~each for each in self.tainted.intersection(registers))

    def save(self, group: Group, registers: Live) -> None:
        """Those of the registers, and of their taints, that the group has written."""
        if registers and group is not self.home:
            fetched = group.fetched
            for register in self._with_taints(registers) if self.tainted else registers:
                if (values := group.get(register)) is not None and values is not fetched.get(register):
                    fetched[register] = values
                    self.write(register, group.lanes, values)

    def write(self, register: Register, lanes: Lanes, values: LaneValues) -> None:
        # If no parked lane needs the register, a uniform value can stay a scalar.
        is_needed = (values.ndim and lanes.is_flat) or register < 0 or any(map(contains, self._needs, repeat(register)))
        if is_needed and lanes.is_flat and register in self.private:
            self.private[register][lanes.ids] = values
            return
        before = self.home.get(register)
        spare = None if self.private.pop(register, None) is None else before
        after = self.home[register] = lanes.place(values, before if is_needed else None, spare)
        if after.shape == self.home.lanes.shape:
            self.private[register] = after.ravel()

    def split(self, group: Group, staying: Side, live: Live, leaving: Side, later: Live) -> Group:
        """Returns the lanes that stay and need the `live` registers. The others need the `later` ones."""
        rest = Group(self._wave, staying[0], self._uniform)
        if group is self.home or group.lanes.count < _WORTH_NARROWING or not group.lanes.is_flat or self.tainted:
            self.save(group, live | later)
            return rest
        self.save(group, live & later)
        for register in live ^ later:
            if (values := group.get(register)) is None or values is group.fetched.get(register):
                continue
            if register in live:
                rest[register] = narrow(values, staying[1])
            else:
                self.write(register, leaving[0], narrow(values, leaving[1]))
        return rest
