"""Holds the race check against the oracle on generated programs, under every schedule.

python -m tests.checks.agreement [COUNT [FIRST_SEED]]
"""

import argparse
from collections import Counter
from contextlib import ExitStack
from unittest.mock import patch

import numpy as np
from tqdm import tqdm

from simt import cuda
from simt.checks.races import direct, handoffs, history, sieve, timetable
from simt.ir import sorting
from simt.machine import machine, steps
from simt.machine.schedules import Lagging, Lockstep, Random, Staggered, WarpByWarp
from simt.runtime import execution
from tests.checks.generator import Generator
from tests.checks.oracle import Oracle
from tests.loading import execute


def kernel_of(source):
    names = execute(source, "generated.py", {"cuda": cuda, "int32": np.int32, "int64": np.int64})
    return cuda.jit(names["kernel"])


def small_limits(seed, width):
    """Half of the programs get waves of one or two blocks, a third a log that is cut down all the time, a
    fifth a log that is examined in batches, and a seventh little room for hand-offs. Half take the ways that only
    large or long launches would."""
    stack = ExitStack()
    stack.enter_context(patch.object(execution, "hostile_orders", lambda *_: ()))  # The oracle sees one run.
    if seed % 4 < 2:
        stack.enter_context(patch.multiple(direct, _WORTH_GROUPING=0, _LEAST_GROUP=0, _FEW_TRIES=0))
        stack.enter_context(patch.object(timetable, "_WORTH_THINNING", 0))
        stack.enter_context(patch.multiple(sieve, _LARGE=0, _SPARSE=0))
        stack.enter_context(patch.multiple(sorting, _WORTH_BUCKETS=0, _KEYS_PER_LOOKUP=1000))
        stack.enter_context(patch.object(steps, "_WARM", 0))
    if seed % 8 in (1, 2):
        stack.enter_context(patch.multiple(handoffs, _MANY_PAIRS=0, _PAIRS_AN_ATOMIC=0))
    if seed % 7 == 0:
        stack.enter_context(patch.object(handoffs, "_MOST_KEPT", 100))
    if seed % 2:
        lanes = width * (1 + seed // 2 % 2)
        stack.enter_context(patch.multiple(machine, WAVE_LANES=lanes, _POLLING_WAVE_LANES=lanes))
    if seed % 3 == 0:
        stack.enter_context(patch.multiple(history, _MOST_LOOSE=1, _MOST_LOOSE_IN_ROWS=1))
        stack.enter_context(patch.object(history, "_ENTRY_COST", history.SMALLEST_LIMIT // (1 + seed // 3 % 5) - 999))
    if seed % 5 == 0:
        stack.enter_context(patch.multiple(history, _BATCH_ROWS=1, _MOST_BATCHES=100))
    return stack


def compare(seed):
    """For each schedule, whether the program has a race. Raises AssertionError where the two checks differ."""
    program = Generator(seed)
    launch, verdicts = kernel_of(program.source)[program.blocks, program.width, 0, 1024], []
    lagging = Lagging(seed % program.blocks, range(program.width if seed % 4 else 1))
    for schedule in (Lockstep(), WarpByWarp(), WarpByWarp(reverse=True), Staggered(), lagging, Random(seed)):
        g, other, flags, out = (cuda.to_device(np.zeros(300, np.int32)) for _ in range(4))
        oracle = Oracle()
        with small_limits(seed, program.width):
            findings = launch.run((g, g[1:], g.view(np.int16), other, flags, out), schedule, [oracle]).findings
        races = oracle.races()
        report = "\n".join([f"seed {seed}, {launch.geometry}, {schedule}", program.source, *map(str, findings)])
        assert all(finding.kind == "race" for finding in findings), report
        shown = {tuple(_event(site, program.width) for site in finding.sites[:2]) for finding in findings}
        assert shown <= set().union(*races.values()), f"false alarm: {report}"
        # One finding stands for all the races that one barrier would prevent, on any array.
        lines = {line for finding in findings for line in finding.lines}
        missed = [min(pairs) for pairs in races.values() if not any({a[2], b[2]} <= lines for a, b in pairs)]
        assert not missed, f"missed {missed}: {report}"
        verdicts.append(bool(races))
    return verdicts


def _event(site, width):
    return site.thread.block * width + site.thread.thread, site.time, site.span.line


def main(compare=compare, description=__doc__, count=10_000):
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("count", type=int, nargs="?", default=count)
    parser.add_argument("first_seed", type=int, nargs="?", default=0)
    args, tally = parser.parse_args(), Counter()
    for seed in tqdm(range(args.first_seed, args.first_seed + args.count), mininterval=5):
        try:
            tally["racy" if any(compare(seed)) else "clean"] += 1
        except AssertionError as error:
            tally["disagreed"] += 1
            print(error, flush=True)
    print(", ".join(f"{tally[name]:,} {name}" for name in ("racy", "clean", "disagreed")))
    return int(tally["disagreed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
