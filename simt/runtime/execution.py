"""Runs one compiled kernel on the machine, with every check on."""

import sys
import time
from collections.abc import Sequence
from typing import Any, NamedTuple

from simt.checks.checker import Checker
from simt.ir.instructions import NOWHERE, Load
from simt.machine.events import Observer, Progress, Setup
from simt.machine.geometry import Geometry
from simt.machine.machine import Machine
from simt.machine.memory import NamedArray
from simt.machine.schedules import Schedule
from simt.reports.language import Language
from simt.reports.naming import Scene
from simt.reports.trouble import place_sites
from simt.runtime.arguments import Arguments
from simt.runtime.compiled import Compiled

_QUIET_SECONDS = 2


class Job(NamedTuple):
    compiled: Compiled
    language: Language
    geometry: Geometry
    arguments: Arguments
    schedule: Schedule
    step_limit: int | None
    quiet: bool


class Console(Observer):
    """Shows what a kernel prints, and a progress bar once a launch has taken a while."""

    def __init__(self) -> None:
        self._start = time.monotonic()
        self._bar: Any = None

    def begin(self, setup: Setup) -> None:
        self._setup = setup

    def printed(self, text: str) -> None:
        sys.stdout.write(text)

    def progress(self, progress: Progress) -> None:
        if self._bar is None:
            if time.monotonic() - self._start < _QUIET_SECONDS:
                return
            from tqdm.auto import tqdm  # Slow to import, and few launches need it.

            name, blocks = self._setup.program.name, self._setup.geometry.blocks
            self._bar = tqdm(
                desc=name,
                total=blocks,
                initial=progress.blocks_done,
                unit=" blocks",
                leave=False,
                disable=None,
                miniters=0,
            )
        self._bar.set_postfix_str(f"{progress.steps:,} steps", refresh=False)
        self._bar.update(progress.blocks_done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


def execute(job: Job, observers: Sequence[Observer]) -> Checker:
    compiled, language, geometry, arguments, schedule, step_limit, quiet = job
    checker, console = Checker(), Console()
    names = compiled.program.array_parameters.values()
    given = zip(compiled.program.array_parameters, names, arguments.arrays, strict=True)
    arrays = {
        register: NamedArray(name, arguments.buffers[array[0]].space, *array)
        for register, name, array in given
        if array[0] != NOWHERE
    }
    everyone = [*checker.observers, *observers] if quiet else [*checker.observers, console, *observers]
    executable = compiled.executable(schedule, observers)
    uses = executable.analysis.uses
    arguments.upload({array.buffer for register, array in arrays.items() if uses[register] - {Load}})
    machine = Machine(
        executable, geometry, arguments.scalars, arguments.buffers, [*arrays.values()], schedule, everyone, step_limit
    )
    try:
        machine.run()
    except KeyboardInterrupt as interrupt:
        where = (
            site.span.quote(site.caption) for site in place_sites(Scene(checker.setup, language), machine.places())
        )
        interrupt.add_note(
            "\n".join([f"Kernel {compiled.program.name} was interrupted. Its lanes stood here:", *where])
        )
        raise interrupt.with_traceback(None) from None
    finally:
        console.close()
    for buffer in arguments.buffers:
        if buffer.stores_since_recount:
            buffer.drop_flags_if_defined()
    if not checker.failure:
        arguments.copy_back()
    return checker
