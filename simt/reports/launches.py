"""Advice on a launch as a whole: its shape, and what its kernel declares and spells."""

from itertools import starmap

from simt.checks.coverage import Shortfall, shortfalls
from simt.ir.program import Space
from simt.limits import PORTABLE_STATIC_SHARED_BYTES
from simt.machine.events import Setup
from simt.reports.findings import AdviceKind, Finding, Site
from simt.reports.typos import typo_advice


def launch_advice(setup: Setup) -> list[Finding]:
    advice = [*starmap(typo_advice, setup.program.typos)]
    for shortfall in shortfalls(setup):
        advice.append(_uncovered(setup, shortfall))
    total = 0
    for each in setup.program.allocations:
        total += each.size or 0 if each.space is Space.SHARED else 0
        if total > PORTABLE_STATIC_SHARED_BYTES:
            large = Finding(
                AdviceKind.LARGE_SHARED_MEMORY,
                f"the kernel declares more than {PORTABLE_STATIC_SHARED_BYTES:,} bytes of shared memory",
                (Site(each.span, f"this brings it to {total:,}"),),
                "An H100 takes that much, but the compiler refuses it for many other cards.",
                "Use a smaller tile, or a narrower type.",
                array=each.name,
            )
            return [*advice, large]
    return advice


def _uncovered(setup: Setup, shortfall: Shortfall) -> Finding:
    guard, axis, reach, extent = shortfall
    letter, threads = "xyz"[axis], setup.geometry.block[axis]
    if reach == 1 and axis:
        fix = (
            f"The launch has no {letter} axis. Give the grid and the block a size along each axis that the kernel uses."
        )
    else:
        fix = (
            f"Round the number of blocks up: {-(-extent // threads):,} of {threads:,} threads along {letter}. "
            "Or let each thread go on in steps of the whole grid."
        )
    return Finding(
        AdviceKind.UNCOVERED,
        f"the grid has {reach:,} thread{'s' * (reach > 1)} along {letter}, and the kernel expects {extent:,}",
        (Site(guard.span, f"the index never passes {reach - 1:,}"),),
        "A guard stops spare threads, but nothing makes up for missing ones: their cells are left as they were.",
        fix,
    )
