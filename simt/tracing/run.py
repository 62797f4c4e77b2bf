"""`simt.trace`: launches a kernel with a recorder attached, and decides which blocks to record."""

import operator
from collections.abc import Iterable, Sequence
from functools import partial
from typing import Any

from simt.checks.costs import CostCounter
from simt.errors import ArgumentError, whole_number
from simt.ir.geometry import Geometry
from simt.machine.schedules import Lockstep, Schedule
from simt.reports.findings import Kind
from simt.reports.rules import Rules
from simt.runtime.experiments import require_launch
from simt.runtime.kernel import Launch
from simt.runtime.snapshots import Snapshot, copied
from simt.tracing.attempts import attempt, headline
from simt.tracing.recorder import Recorder
from simt.tracing.traces import Raised, Replay, Spelling, Trace
from simt.tracing.witnesses import witness_on

MAX_STEPS = 5000
MAX_LANES = 16384  # In all the blocks that one trace records.
_USUAL_LANES, _USUAL_BLOCKS = 1024, 16
_NAMED_BLOCKS = 4  # How many more are recorded because findings name them.
_WITNESS_THREADS = 4096  # A search runs the launch dozens of times, under slow schedules.


def trace(
    launch: Launch,
    *args: Any,
    schedule: Schedule | None = None,
    blocks: int | Iterable[int | tuple[int, ...]] | None = None,
    max_steps: int = MAX_STEPS,
) -> Trace:
    """Launches the kernel as usual and returns its steps. Faults are in the result's `findings`, and are not raised.

    `blocks` says which to record, by number or by blockIdx. The default is the first few, and those that findings name.
    """
    run = trace_on(require_launch(launch, "trace"), args, schedule, blocks, max_steps)
    if run.exception:
        raise run.exception
    return run


def trace_on(
    launch: Launch,
    args: Sequence[Any],
    schedule: Schedule | None = None,
    blocks: Any = None,
    max_steps: int = MAX_STEPS,
    rules: Rules | None = None,
) -> Trace:
    """As `trace`, but an exception that ends the kernel, such as a failed assertion's, is returned in the trace too."""
    geometry = launch.geometry
    schedule = Lockstep() if schedule is None else schedule
    max_steps = whole_number("max_steps", max_steps, 1)
    chosen = _first_blocks(geometry) if blocks is None else _numbered(blocks, geometry)

    inputs, counter, recorder = launch.snapshot(args), CostCounter(), Recorder(chosen, max_steps)
    in_lockstep = isinstance(schedule, Lockstep)
    observers = [recorder, counter] if in_lockstep else [recorder]
    (findings, advice), exception = attempt(launch, args, schedule, observers, rules=rules)
    if not in_lockstep:
        attempt(launch, copied(inputs), Lockstep(), [counter], quiet=True)

    named = [site.thread.block for each in (*findings, *advice) for site in each.sites if site.thread]
    named += [recorder.failure[1] // geometry.threads] if recorder.failure else []
    if blocks is None and (missed := [block for block in dict.fromkeys(named) if block not in chosen]):
        chosen = sorted(chosen + missed[:_NAMED_BLOCKS])
        recorder = Recorder(chosen, max_steps)
        attempt(launch, copied(inputs), schedule, [recorder], True, rules)  # A schedule gives the same run every time.

    language = launch.kernel.language
    run = Trace(
        kernel=launch.kernel.source,
        geometry=geometry,
        schedule=str(schedule),
        blocks=chosen,
        steps=recorder.steps,
        complete=recorder.stopped_at is None,
        arrays=recorder.arrays(),
        input_sets=recorder.provenance.sets,
        findings=findings,
        advice=advice,
        site_steps=[recorder.steps_of(each, geometry.threads) for each in (*findings, *advice)],
        costs=counter.costs,
        spelling=Spelling(language.name, language.between_indices),
        error=Raised(headline(exception), *recorder.failure or ()) if exception else None,
        exception=exception,
    )
    if any(finding.kind is Kind.RACE for finding in findings):
        run.find_replay = partial(_replay, launch, inputs, chosen, max_steps, run.complete)
    return run


def _replay(launch: Launch, inputs: Snapshot, blocks: list[int], max_steps: int, complete: bool) -> Replay:
    if not complete or launch.geometry.blocks * launch.geometry.threads > _WITNESS_THREADS:
        return Replay(
            "This launch is too large to try other orders of its threads unasked. simt.witness tries them.", ()
        )
    found = witness_on(launch, inputs)
    runs = [trace_on(launch, copied(inputs), each, blocks, max_steps) for each in found.schedules]
    return Replay(str(found), tuple(runs), found.cell)


def _first_blocks(geometry: Geometry) -> list[int]:
    count = min(geometry.blocks, _USUAL_BLOCKS, max(1, _USUAL_LANES // geometry.threads))
    return list(range(count + -count % geometry.cluster_blocks))


def _numbered(blocks: Any, geometry: Geometry) -> list[int]:
    numbers: set[int] = set()
    for block in blocks if isinstance(blocks, Iterable) else [blocks]:
        numbers.add(_number(block, geometry))
        if len(numbers) * geometry.threads > MAX_LANES:
            most = MAX_LANES // geometry.threads
            raise ArgumentError(f"A trace records at most {MAX_LANES:,} threads, which is {most:,} of these blocks.")
    if not numbers:
        raise ArgumentError("blocks is empty. Name at least one block to record, or leave it out.")
    return sorted(numbers)


def _number(block: Any, geometry: Geometry) -> int:
    index, sizes = (block, geometry.grid) if isinstance(block, tuple) else ((block,), (geometry.blocks, 1, 1))
    try:
        x, y, z = [*map(operator.index, index), *[0] * (3 - len(index))]
    except (TypeError, ValueError):
        raise ArgumentError(f"A block is named by its number or by a blockIdx such as (1, 0), not {block!r}.") from None
    if not all(0 <= place < size for place, size in zip((x, y, z), sizes, strict=True)):
        raise ArgumentError(f"There is no block {block} in a grid of {geometry.grid}. Blocks are counted from 0.")
    if not isinstance(block, tuple):
        return x
    cluster = rank = 0
    for place, blocks, size in reversed([*zip((x, y, z), geometry.grid, geometry.cluster, strict=True)]):
        cluster, rank = cluster * (blocks // size) + place // size, rank * size + place % size
    return cluster * geometry.cluster_blocks + rank
