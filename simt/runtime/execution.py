"""Runs one compiled kernel on the machine, with every check on."""

import os
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from operator import attrgetter, itemgetter
from typing import Any

import numpy as np

from simt.checks.checker import Checker
from simt.errors import SimtError, StepLimitError
from simt.ir.arrays import NamedArray
from simt.ir.geometry import Geometry
from simt.ir.instructions import NOWHERE, Store
from simt.ir.program import Space
from simt.ir.questions import plain_waits
from simt.ir.tickets import ticket_of
from simt.machine.events import Observer, Progress, Setup
from simt.machine.machine import Machine
from simt.machine.memory import Buffer
from simt.machine.plan import Plan
from simt.machine.schedules import Lagging, Lockstep, Schedule
from simt.machine.steps import Executable
from simt.reports.excuses import Excuses
from simt.reports.language import Language
from simt.reports.naming import Scene
from simt.reports.rules import Rules
from simt.reports.trouble import place_sites
from simt.runtime.arguments import Arguments, Placement
from simt.runtime.compiled import Compiled
from simt.runtime.exact_waits import Signals
from simt.runtime.hostile import Waits, hostile_orders
from simt.runtime.last_block import LastBlock
from simt.runtime.reruns import clean_reruns
from simt.source import in_notebook

TIME_LIMIT = "SIMT_LAUNCH_SECONDS"
_NUMBER, _SPACE = itemgetter(0), attrgetter("space")
_QUIET_SECONDS = 2
_STEPS_IN_OTHER_ORDERS = 8  # Times the caller's limit. Fewer lanes run together there.

# glibc returns freed memory to the system, so each wave's arrays would fault their pages in anew. Freeing one large
# block teaches it to keep that much. Its pages are never touched, so this costs nothing anywhere.
np.empty(31 << 20, np.uint8)


@dataclass(slots=True)
class Job:
    compiled: Compiled
    language: Language
    geometry: Geometry
    arguments: Arguments
    schedule: Schedule
    step_limit: int | None
    quiet: bool
    rules: Rules | None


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

            class Bar(tqdm):
                monitor_interval = 0  # It needs no thread to wake it, and a browser has none.

            name, blocks = self._setup.program.name, self._setup.geometry.blocks
            self._bar = Bar(
                desc=name,
                total=blocks,
                initial=progress.blocks_done,
                unit=" blocks",
                leave=False,
                disable=False if in_notebook() else None,  # None leaves it out of all but a terminal.
                miniters=0,
            )
        self._bar.set_postfix_str(f"{progress.steps:,} steps", refresh=False)
        self._bar.update(progress.blocks_done - self._bar.n)

    def close(self) -> None:
        if self._bar is not None:
            self._bar.close()


class _OutOfTime(Exception):
    pass


class Timer(Observer):
    """Ends a long launch where nobody can press Ctrl-C, as in a browser's tab."""

    def __init__(self, seconds: str) -> None:
        try:
            self._seconds = float(seconds)
        except ValueError:
            raise SimtError(f"{TIME_LIMIT} must be a number of seconds, not {seconds!r}.") from None
        self._start = time.monotonic()

    def progress(self, progress: Progress) -> None:
        if time.monotonic() - self._start > self._seconds:
            raise _OutOfTime(f"The kernel was still running after {self._seconds:g} seconds, so it was stopped.")


class _Luck:
    """What is kept of a first run that may turn out to need others, from the same start."""

    def __init__(self, plan: Plan, buffers: list[Buffer]) -> None:
        analysis, self.start = plan.analysis, _copied(buffers, plan)
        self.waits = Waits() if analysis.waits and plan.geometry.blocks > 1 and not analysis.syncs_grid else None
        self.signals = Signals(self.start) if plain_waits(analysis) else None
        self.last_block = LastBlock(ticket) if (ticket := ticket_of(analysis)) else None
        self.observers = [each for each in (self.waits, self.signals, self.last_block) if each]


def execute(job: Job, observers: Sequence[Observer]) -> Checker:
    compiled, arguments, console = job.compiled, job.arguments, Console()
    if compiled.watcher and not job.quiet:
        observers = [*observers, compiled.watcher()]
    plan = _plan(compiled.executable(job.schedule, observers), job.geometry, arguments)
    analysis, excuses, luck = plan.analysis, None, None
    arguments.upload(plan.written)
    if job.rules and ((comments := compiled.comments) or job.rules.has_general):
        job.rules.comments_met.update(dict.fromkeys(comments))
        excuses = Excuses(job.rules, plan.program.name, job.language, any(rule.kind == "race" for rule in comments))
    if (analysis.has_fences or analysis.waits) and analysis.can_signal and type(job.schedule) is Lockstep:
        luck = _Luck(plan, arguments.buffers)
        observers = [*observers, *luck.observers]
    checker = Checker(excuses, compiled.may_mistake_spaces)
    try:
        machine = _run(job, plan, arguments.buffers, checker, observers if job.quiet else [console, *observers])
    finally:
        console.close()
    if luck and not (checker.has_faults or checker.failure):
        last_block = luck.last_block if _holds_for_any_cargo(checker, machine) else None
        if orders := hostile_orders(checker, luck.waits, luck.signals, last_block):
            _run_again(job, luck.start, checker, excuses, orders)
    for buffer in arguments.buffers:
        if buffer.stores_since_recount:
            buffer.drop_flags_if_defined()
    if not checker.failure:
        arguments.copy_back()
    return checker


def _run(job: Job, plan: Plan, buffers: list[Buffer], checker: Checker, observers: Sequence[Observer]) -> Machine:
    if seconds := os.environ.get(TIME_LIMIT):
        observers = [*observers, Timer(seconds)]
    uniform = plan.uniform.copy()
    uniform.update(zip(plan.program.parameters, job.arguments.scalars, strict=True))
    arrays = _named_arrays(plan, tuple(job.arguments.arrays), tuple(map(_SPACE, buffers)))
    setup = Setup(
        plan.program, plan.analysis, plan.geometry, buffers + plan.constant_buffers, arrays, uniform, plan.uses
    )
    machine = Machine(plan, setup, job.schedule, [*checker.observers(plan, setup), *observers], job.step_limit)
    try:
        machine.run()
    except _OutOfTime as late:
        raise StepLimitError(f"{late}\n{_where_lanes_stand(machine, Scene(checker.setup, job.language))}") from None
    except KeyboardInterrupt as interrupt:
        if machine.steps:
            interrupt.add_note(_where_lanes_stand(machine, Scene(checker.setup, job.language)))
        raise interrupt.with_traceback(None) from None
    return machine


def _holds_for_any_cargo(checker: Checker, machine: Machine) -> bool:
    """If the run has met an undefined value, other cargo might put that to use."""
    return not (checker.complaints or machine.origins.met) and checker.race_check.is_clean_for_any_values


def _run_again(job: Job, start: list[Buffer], first: Checker, excuses: Excuses | None, orders: list[Lagging]) -> None:
    plan = _plan(job.compiled.quick, job.geometry, job.arguments)
    clean, step_limit = clean_reruns(plan), job.step_limit and job.step_limit * _STEPS_IN_OTHER_ORDERS
    situation = clean.situation(job.arguments.scalars, start)
    for order in orders:
        if clean.has(order, situation):
            continue
        again = replace(job, schedule=replace(order, since=plan.analysis.first_contact), step_limit=step_limit)
        checker = Checker(excuses, job.compiled.may_mistake_spaces, order.in_grid(job.geometry.threads))
        with suppress(StepLimitError):
            machine = _run(again, plan, start if order is orders[-1] else _copied(start, plan), checker, ())
            first.learn_from(checker, str(order))
            if situation and _holds_for_any_cargo(checker, machine):
                clean.add(order, situation)
        if first.hidden and first.hidden[0].has_faults:
            break


def _copied(buffers: list[Buffer], plan: Plan) -> list[Buffer]:
    """What a kernel only stores to cannot sway it, so any memory of that size will do."""
    if None in plan.analysis.written:
        return [each.copy() for each in buffers]
    return [
        each.copy(plan.uses[number] != {Store}) if number in plan.written else each
        for number, each in enumerate(buffers)
    ]


def _plan(executable: Executable, geometry: Geometry, arguments: Arguments) -> Plan:
    return _plan_for(executable, geometry, tuple(map(_NUMBER, arguments.arrays)), len(arguments.buffers))


@lru_cache(maxsize=256)
def _plan_for(executable: Executable, geometry: Geometry, numbers: tuple[int, ...], buffers: int) -> Plan:
    named = zip(executable.program.array_parameters, numbers, strict=True)
    return Plan(executable, geometry, {register: number for register, number in named if number != NOWHERE}, buffers)


@lru_cache(maxsize=256)
def _named_arrays(plan: Plan, placements: tuple[Placement, ...], spaces: tuple[Space, ...]) -> list[NamedArray]:
    named = zip(plan.program.array_parameters.values(), placements, strict=True)
    return [*(NamedArray(name, spaces[each[0]], *each) for name, each in named if each[0] != NOWHERE), *plan.own_arrays]


def _where_lanes_stand(machine: Machine, scene: Scene) -> str:
    sites = place_sites(scene, machine.places())
    heading = f"Kernel {scene.setup.program.name} was interrupted. Its lanes stood here:"
    return "\n".join([heading, *(site.span.quote(site.caption) for site in sites)])
