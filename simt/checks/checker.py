"""All the checks of one launch. The machine's complaints are gathered so that there is one for each bug."""

from abc import ABC, abstractmethod
from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Any

from simt.checks.races.check import Clash, Clashes, RaceCheck
from simt.checks.races.neighbours import Absence
from simt.checks.races.owners import private_buffers
from simt.checks.races.repeats import RaceCheckOfRepeats
from simt.ir.instructions import Atomic, Compute, Exit, Indexed, Instruction
from simt.ir.program import Space
from simt.machine.events import (
    Access,
    BadAddress,
    BadIndex,
    BarrierPassed,
    Event,
    Observer,
    Origin,
    Place,
    Setup,
    Stall,
    UndefinedUse,
)
from simt.machine.plan import Plan


class Topic(Enum):
    BAD_INDEX = auto()
    OUTSIDE_ALLOCATION = auto()
    MISALIGNED = auto()
    WRONG_SPACE = auto()
    UNDEFINED = auto()
    STALL = auto()
    WRAPPED_INDEX = auto()
    ZERO_DIVISOR = auto()
    SILENT_STOP = auto()
    SKIPPED_BARRIER = auto()
    WAITS_FOR_LATER_BLOCK = auto()


_FAULTS = {Topic.BAD_INDEX, Topic.OUTSIDE_ALLOCATION, Topic.MISALIGNED, Topic.WRONG_SPACE, Topic.UNDEFINED, Topic.STALL}
_NO_RACES = RaceCheck()  # It never hears of a launch.


@dataclass(eq=False)
class Complaint:
    """The first event of its kind, how often the like happened, and on which lines."""

    topic: Topic
    event: Any
    count: int = 0
    lines: set[int] = field(default_factory=set)
    origins: set[Instruction] = field(default_factory=set)  # Of undefined values.
    excuse: tuple[Any, ...] = ()


class Pardon(ABC):
    """Gives the rules that let a fault through, if there are any. Faults with different rules are never merged."""

    has_comments: bool

    @abstractmethod
    def of_fault(self, setup: Setup, topic: Topic, event: Any) -> tuple[Any, ...]: ...

    @abstractmethod
    def of_origin(self, setup: Setup, origin: Origin) -> tuple[Any, ...]:
        """Wherever its value is used."""

    @abstractmethod
    def of_race(self, setup: Setup, clash: Clash) -> tuple[Any, ...]: ...

    @abstractmethod
    def of_absence(self, absence: Absence) -> tuple[Any, ...]: ...

    @abstractmethod
    def may_race(self, instruction: Indexed) -> bool:
        """Whether a comment lets all its races through."""


class Checker(Observer):
    """`complaints` and `race_check` are complete once the launch has ended."""

    def __init__(self, pardon: Pardon | None = None, watches_spaces: bool = False, held: range | None = None) -> None:
        self._pardon, self._watches_spaces, self._held = pardon, watches_spaces, held
        self.race_check = _NO_RACES
        self._race_checks: list[RaceCheck] = []
        self.complaints: list[Complaint] = []
        self.failure: Event[Exit] | None = None
        self.hidden: tuple[Checker, str] | None = None  # A run in another order that had faults, and that order.
        self._noted: dict[Hashable, Complaint] = {}
        self._has_complained = False  # Of a fault with no excuse.

    def observers(self, plan: Plan, setup: Setup) -> list[Observer]:
        """Those that this launch needs. The checker is one of them."""
        self.setup = setup
        private, may_race = private_buffers(plan, setup.uniform)
        if may_race:
            self.race_check = RaceCheckOfRepeats(None, self._held, private)
            self._race_checks = [self.race_check]
            # Only neighbours in time are compared, so an access that may race could stand between two that may not.
            if self._pardon and self._pardon.has_comments:
                self._race_checks.append(RaceCheck(self._pardon.may_race, self._held, private))
        return [*self._race_checks, self, _SpaceCheck(self)] if self._watches_spaces else [*self._race_checks, self]

    def races(self) -> dict[tuple[Any, ...], list[Clash]]:
        """By their excuses."""
        clashes: Clashes = self.race_check.races
        for other in self._race_checks[1:]:
            clashes = clashes | other.races
        races: dict[tuple[Any, ...], list[Clash]] = {}
        for clash in clashes.values():
            races.setdefault(self._pardon.of_race(self.setup, clash) if self._pardon else (), []).append(clash)
        return races

    def absences(self) -> dict[tuple[Any, ...], list[Absence]]:
        """By their excuses."""
        found: dict[tuple[Any, ...], list[Absence]] = {}
        for absence in self.race_check.absences.values():
            found.setdefault(self._pardon.of_absence(absence) if self._pardon else (), []).append(absence)
        return found

    @property
    def has_faults(self) -> bool:
        """With no excuse."""
        return self._has_complained or () in self.races() or () in self.absences()

    def overlooks(self, origin: Origin | None = None) -> bool:
        if origin is None:
            return not self._has_complained
        return bool(self._pardon and self._pardon.of_origin(self.setup, origin))

    def learn_from(self, other: "Checker", order: str) -> None:
        """Takes over what a run of the same launch in another order has shown."""
        for complaint in other.complaints:
            if complaint.topic is Topic.WAITS_FOR_LATER_BLOCK:
                self.waits_for_later_block(complaint.event)
        if other.has_faults or (other.races() and not self.races()):
            self.hidden = other, order

    def _note(self, topic: Topic, event: Any, count: int, *keys: Hashable) -> Complaint:
        """Events are one bug if they share any key."""
        excuse = self._pardon.of_fault(self.setup, topic, event) if self._pardon and topic in _FAULTS else ()
        self._has_complained |= topic in _FAULTS and not excuse
        keys = tuple((topic, excuse, key) for key in keys)
        complaint = next((self._noted[key] for key in keys if key in self._noted), None)
        if complaint is None:
            self.complaints.append(complaint := Complaint(topic, event, excuse=excuse))
        for key in keys:
            self._noted.setdefault(key, complaint)
        complaint.count += count
        return complaint

    def _past_an_end(self, topic: Topic, event: Event[Any], extent: int | None, below: bool) -> None:
        """One missing guard sends threads past the same end of all the arrays of one length, and of all on its line."""
        span = event.instruction.span
        self._note(topic, event, event.lanes.count, (span.source, span.line), (extent, below)).lines.add(span.line)

    def out_of_bounds(self, event: BadIndex) -> None:
        _, index, extent = offending_axis(event)
        self._past_an_end(Topic.BAD_INDEX, event, extent, index < 0)

    def outside_allocation(self, event: BadAddress) -> None:
        elements = event.buffer.extent // event.instruction.dtype.itemsize
        self._past_an_end(Topic.OUTSIDE_ALLOCATION, event, elements or -abs(event.number), event.byte < 0)

    def misaligned(self, event: BadAddress) -> None:
        self._note(Topic.MISALIGNED, event, event.lanes.count, event.instruction.span.place)

    def wrong_space(self, access: Access) -> None:
        self._note(Topic.WRONG_SPACE, access, access.lanes.count, access.instruction.span.place)

    def stopped(self, event: Event[Exit]) -> None:
        self._note(Topic.SILENT_STOP, event, event.lanes.count, event.instruction.span.place)

    def undefined_use(self, event: UndefinedUse) -> None:
        source, buffer = event.origin.instruction, event.origin.buffer
        complaint = self._note(
            Topic.UNDEFINED, event, event.lanes.count, source.span.place if buffer is None else buffer
        )
        complaint.lines |= {event.instruction.span.line, source.span.line}
        complaint.origins.add(source)

    def stall(self, stall: Stall) -> None:
        self._note(Topic.STALL, stall, 0, (stall.trouble, *(place.instruction for place in stall.places)))

    def waits_for_later_block(self, place: Place) -> None:
        self._note(Topic.WAITS_FOR_LATER_BLOCK, place, 0, None)

    def failed(self, event: Event[Exit]) -> None:
        self.failure = self.failure or event

    def wrapped_index(self, event: BadIndex) -> None:
        self._note(Topic.WRAPPED_INDEX, event, event.lanes.count, event.instruction.span.place)

    def zero_divisor(self, event: Event[Compute]) -> None:
        self._note(Topic.ZERO_DIVISOR, event, event.lanes.count, event.instruction.span.place)

    def barrier(self, event: BarrierPassed) -> None:
        if event.alive < event.batch.lanes.count:
            lanes, arrived = event.lanes, event.lanes.per_block()
            short = (arrived > 0) & (arrived < lanes.width)
            if short.any():
                waiting = replace(event, lanes=lanes.where(short[lanes.block])[0])
                self._note(Topic.SKIPPED_BARRIER, waiting, int(short.sum()), None)


class _SpaceCheck(Observer):
    """Apart from the checker, so that only a kernel which may need it pays for a look at every access."""

    def __init__(self, checker: Checker) -> None:
        self._checker = checker

    def access(self, access: Access) -> None:
        instruction, space = access.instruction, access.buffer.space
        is_hinted = instruction.global_only and space in (Space.SHARED, Space.LOCAL)
        if is_hinted or (isinstance(instruction, Atomic) and space is Space.LOCAL):
            self._checker.wrong_space(access)


def offending_axis(bad: BadIndex) -> tuple[int, int, int | None]:
    """Its number, the index on it, and its extent if that is known."""
    return next(
        (axis, index, extent)
        for axis, (index, extent) in enumerate(zip(bad.index, bad.shape, strict=True))
        if index is not None and (extent is None or not -extent * bad.instruction.wraps <= index < extent)
    )
