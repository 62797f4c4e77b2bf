"""A kernel's program, in the forms that different launches need."""

from collections.abc import Sequence
from functools import cached_property

from simt.errors import LaunchError
from simt.ir import optimise
from simt.ir.contract import contracted
from simt.ir.geometry import Geometry
from simt.ir.instructions import AddressOf, Atomic, Indexed, Resolve
from simt.ir.narrowing import narrowed
from simt.ir.program import Program, Space
from simt.limits import MAX_DYNAMIC_SHARED_BYTES, MAX_GRID_LOCAL_BYTES, MAX_STATIC_SHARED_BYTES
from simt.machine.events import Observer
from simt.machine.schedules import Random, Schedule
from simt.machine.steps import Executable
from simt.reports.rules import Rule, comments_in
from simt.shortcuts.entrances import WithShortcuts


class Compiled:
    watcher: type[Observer] | None = None  # One of these observes each launch that is not an experiment.

    def __init__(self, program: Program) -> None:
        self.program = contracted(narrowed(program))
        self.uses_addresses = any(isinstance(each, AddressOf | Resolve) for each in program.instructions())
        self.static_bytes = {space: program.declared_bytes(space) for space in Space}
        self.has_local_arrays = self.static_bytes[Space.LOCAL] > 0

    @cached_property
    def comments(self) -> list[Rule]:
        return comments_in(self.program)

    @cached_property
    def quick(self) -> Executable:
        return WithShortcuts(optimise.for_speed(self.program, merges_loads=not self.comments))

    @cached_property
    def observable(self) -> Executable:
        return Executable(optimise.for_observers(self.program))

    @cached_property
    def preemptible(self) -> Executable:
        """Watched or not, a random schedule runs this one, so that a seed always gives the same run."""
        return Executable(optimise.preemptible(self.observable.program))

    def executable(self, schedule: Schedule, observers: Sequence[Observer]) -> Executable:
        if isinstance(schedule, Random):
            return self.preemptible
        return self.observable if observers and any(each.watches_steps for each in observers) else self.quick

    @cached_property
    def may_mistake_spaces(self) -> bool:
        """Whether an atomic may reach local memory, or a cache hint any but global memory."""
        program, uses = self.quick.program, self.quick.analysis.uses
        own = [each.register for each in program.allocations if each.space is Space.LOCAL]
        hinted = any(isinstance(each, Indexed) and each.global_only for each in program.instructions())
        return hinted or (bool(own) and any(Atomic in uses.get(each, ()) for each in (*own, None)))

    @property
    def cooperative(self) -> bool:
        return self.quick.analysis.syncs_grid

    def refuse_too_much_shared(self, geometry: Geometry, opted_for: int | None) -> None:
        """Static and dynamic shared memory have one limit. It is the higher one if the static part alone needs that."""
        static, dynamic = self.static_bytes[Space.SHARED], geometry.shared_bytes
        limit = MAX_DYNAMIC_SHARED_BYTES if static <= MAX_DYNAMIC_SHARED_BYTES else MAX_STATIC_SHARED_BYTES
        if opted_for is not None:
            limit = min(static + opted_for, MAX_STATIC_SHARED_BYTES)
        if dynamic and static + dynamic > limit:
            beside = f" beside the kernel's own {static:,}" if static else ""
            raise LaunchError(
                f"The launch asks for {dynamic:,} bytes of dynamic shared memory; "
                f"a GPU allows {limit - static:,}{beside}."
            )

    def refuse_if_too_large(self, geometry: Geometry) -> None:
        """Other launches run a few blocks at a time, so their memory has a bound."""
        needed = self.static_bytes[Space.LOCAL] * geometry.blocks * geometry.threads
        if needed > MAX_GRID_LOCAL_BYTES and self.cooperative:
            raise LaunchError(
                f"A grid sync makes all threads run at once, and their local arrays come to {needed:,} bytes; "
                f"simt's limit is {MAX_GRID_LOCAL_BYTES:,}."
            )
