"""Runs one compiled kernel on the machine, with every check on."""

import sys
import time
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple

from simt.checks.checker import Checker
from simt.checks.explain_trouble import place_sites
from simt.checks.findings import Finding
from simt.ir import optimise
from simt.ir.instructions import Load
from simt.ir.program import Program, Space
from simt.machine.events import Observer
from simt.machine.geometry import Geometry
from simt.machine.machine import Machine
from simt.machine.memory import NamedArray
from simt.machine.schedules import Random, Schedule
from simt.machine.steps import Executable
from simt.machine.wave import Wave
from simt.runtime.arguments import Arguments

_QUIET_SECONDS = 2


class Outcome(NamedTuple):
    findings: list[Finding]
    advice: list[Finding]


class Compiled:
    """A kernel for one set of argument types, in the forms that different launches need."""

    def __init__(self, program: Program) -> None:
        self.program = program

    @cached_property
    def quick(self) -> Executable:
        return Executable(optimise.for_speed(self.program))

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
        return self.observable if any(observer.watches_steps for observer in observers) else self.quick


class Console(Observer):
    """Shows what a kernel prints, and a progress bar once a launch has taken a while."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None

    def printed(self, text: str) -> None:
        sys.stdout.write(text)

    def progress(self, machine: Machine) -> None:
        if self._bar is None:
            if time.monotonic() - self._start < _QUIET_SECONDS:
                return
            from tqdm.auto import tqdm  # Slow to import, and few launches need it.

            name, blocks = machine.executable.program.name, machine.geometry.blocks
            self._bar = tqdm(
                desc=name,
                total=blocks,
                initial=machine.blocks_done,
                unit=" blocks",
                leave=False,
                disable=None,
                miniters=0,
            )
        self._bar.set_postfix_str(f"{machine.steps:,} steps", refresh=False)
        self._bar.update(machine.blocks_done - self._bar.n)

    def end_wave(self, wave: Wave) -> None:
        if wave.machine.blocks_done < wave.machine.geometry.blocks:
            self.progress(wave.machine)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def execute(
    compiled: Compiled,
    geometry: Geometry,
    arguments: Arguments,
    schedule: Schedule,
    observers: Sequence[Observer],
    step_limit: int | None,
    quiet: bool,
) -> Outcome:
    checker, console = Checker(), Console()
    names = compiled.program.array_parameters.values()
    arrays = [NamedArray(name, Space.GLOBAL, *array) for name, array in zip(names, arguments.arrays, strict=True)]
    everyone = [checker, *observers] if quiet else [checker, console, *observers]
    executable = compiled.executable(schedule, observers)
    uses, arrays_by_register = executable.analysis.uses, zip(compiled.program.array_parameters, arrays, strict=True)
    arguments.upload({array.buffer for register, array in arrays_by_register if uses[register] - {Load}})
    machine = Machine(
        executable, geometry, arguments.scalars, arguments.buffers, arrays, schedule, everyone, step_limit
    )
    try:
        machine.run()
    except KeyboardInterrupt as interrupt:
        where = (site.span.quote(site.caption) for site in place_sites(machine.places()))
        interrupt.add_note(
            "\n".join([f"Kernel {compiled.program.name} was interrupted. Its lanes stood here:", *where])
        )
        raise interrupt.with_traceback(None) from None
    finally:
        console.close()
    for buffer in arguments.buffers:
        if buffer.stores_since_recount:
            buffer.drop_flags_if_defined()
    arguments.copy_back()
    return Outcome(checker.findings, checker.advice)
