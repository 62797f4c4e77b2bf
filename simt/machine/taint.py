"""Undefined values. Each carries a code that says where it came from, until it decides something."""

from collections.abc import Sequence

import numpy as np

from simt.ir.arithmetic.lanewise import choose
from simt.ir.instructions import Instruction, Locate, Move, Register, Select
from simt.ir.patterns import any_of
from simt.ir.values import TRUE, LaneValues, uniform
from simt.machine.events import BadIndex, Observer, Origin, UndefinedUse, Use
from simt.machine.registers import DEFINED, Group

_DETAIL_BITS = 40
_HALF = 1 << (_DETAIL_BITS - 1)
_PRESSING = 1 << 20  # Added to the number of an origin that nobody overlooks, so that it wins where two meet.

# What a faulty load returns. That fault is reported already, so nothing that follows from it is.
POISON = uniform(1)


class Origins:
    """Turns origins into codes and back. A code is a number in this table, with the detail in its low bits."""

    def __init__(self, observers: Sequence[Observer]) -> None:
        self._observers = observers
        self._numbers: dict[Origin, int] = {}
        self.met: list[Origin] = []

    def code(self, origin: Origin, detail: LaneValues = DEFINED, where: LaneValues = TRUE) -> LaneValues:
        if origin not in self._numbers:
            self.met.append(origin)
            is_pressing = not any(each.overlooks(origin) for each in self._observers)
            self._numbers[origin] = len(self.met) + _PRESSING * is_pressing
        detail = np.minimum(np.maximum(detail, -_HALF), _HALF - 1)
        return (detail + ((self._numbers[origin] << _DETAIL_BITS) + _HALF)) * where

    def __getitem__(self, code: int) -> Origin:
        number, detail = divmod(code, 1 << _DETAIL_BITS)
        return self.met[number % _PRESSING - 1]._replace(detail=detail - _HALF)


def combined(group: Group, registers: tuple[Register, ...]) -> LaneValues:
    result = DEFINED
    for register in registers:
        taint = group.taint(register)
        if taint is not DEFINED:
            result = taint if result is DEFINED else np.maximum(result, taint)
    return result


def tidied(taint: LaneValues) -> LaneValues:
    """Lets later instructions see at a glance that no lane is tainted."""
    return taint if any_of(taint) else DEFINED


def propagate(group: Group, instruction: Instruction) -> None:
    """Taints the results of an instruction that only computes. Call it before the instruction overwrites anything."""
    args, results = instruction.args, instruction.results
    if isinstance(instruction, Move):
        for result, taint in zip(results, [group.taint(arg) for arg in args], strict=True):
            group.set_taint(result, taint)
    elif isinstance(instruction, Select):
        report(group, instruction, Use.BRANCH, group.taint(args[0]))
        group.set_taint(results[0], tidied(choose(group[args[0]], group.taint(args[1]), group.taint(args[2]))))
    else:
        taint = combined(group, args)
        for result in results:
            group.set_taint(result, taint)


def report(group: Group, instruction: Instruction, use: Use, taint: LaneValues) -> None:
    """Tells the observers if any lane's value is undefined."""
    if taint is DEFINED or not any_of(taint > POISON):
        return
    pressing = taint >= _PRESSING << _DETAIL_BITS
    wave, (lanes, chosen) = group.wave, group.lanes.where(pressing if any_of(pressing) else taint > POISON)
    origin = wave.machine.origins[int(group.lanes.flat(taint)[chosen[0]])]
    if isinstance(source := origin.instruction, Locate):
        on_axis = [axis == origin.axis for axis in range(source.axes)]
        index, shape = (tuple(value if on else None for on in on_axis) for value in (origin.detail, origin.extent))
        wave.machine.fault("out_of_bounds", wave.event(BadIndex, lanes, source, index, shape))
    else:
        wave.machine.fault("undefined_use", wave.event(UndefinedUse, lanes, instruction, use, origin))
