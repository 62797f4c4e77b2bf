"""A scan in one launch, by decoupled look-back."""

from dataclasses import replace

import numpy as np

from simt.course.authoring import NO_GRID_SYNC, Case, Limit, Output, Puzzle, Scratch, constant, whole
from simt.course.chapters.ch9_scans.waiting import SilentWaiters

HAS_TOTAL, HAS_PREFIX = constant(__file__, "HAS_TOTAL"), constant(__file__, "HAS_PREFIX")


def spec(a, tickets, block):
    is_taken = np.arange(a.size) < tickets[0] * block  # If the grader starts part-way.
    return np.ma.masked_where(is_taken, np.cumsum(a) - a)


def tile_totals(a, block):
    return np.add.reduceat(a, np.arange(0, a.size, block))


def judge(flags, totals, prefixes, a, block, before):
    sums = tile_totals(a, block)
    for tile in range(before["tickets"][0], sums.size):
        if tile and totals[tile] != sums[tile]:
            return f"`totals[{tile}]` is {totals[tile]}, but that tile's sum is {sums[tile]}."
        if prefixes[tile] != (prefix := sums[: tile + 1].sum()):
            return f"`prefixes[{tile}]` is {prefixes[tile]}, but the tiles up to and including it sum to {prefix}."
        if flags[tile] != HAS_PREFIX:
            return f"`flags[{tile}]` ends as {flags[tile]}, so later tiles cannot use its prefix."
    return None


def case(a, block, finished=0, stalled=0, label=""):
    """The first tiles may belong to other blocks: some that have finished, then some that are still looking back."""
    sums, taken = tile_totals(a, block), finished + stalled
    tile = np.arange(sums.size)
    flags = np.select([tile < finished, tile < taken], [HAS_PREFIX, HAS_TOTAL])
    return Case(
        grid=sums.size - taken,
        block=block,
        label=label,
        out=Output(a.size, np.int32),
        tickets=Scratch(np.int32([taken])),
        flags=Scratch(flags.astype(np.int32)),
        totals=Scratch(np.where(tile < taken, sums, -1).astype(np.int32)),
        prefixes=Scratch(np.where(tile < finished, sums.cumsum(), -1).astype(np.int32)),
        a=a,
    )


def cases(rng):
    yield case(whole(rng, 3, 1, 9, np.int32), 4)
    yield case(whole(rng, 11, 10**7, 2 * 10**7, np.int32), 2)
    yield case(np.zeros(6, np.int32), 2, label="every total is 0")
    yield case(whole(rng, 100, 1, 99, np.int32), 64, 1, label="the first tile is finished")
    yield case(whole(rng, 250, 1, 99, np.int32), 4, 58, 3, "three earlier tiles have only a total so far")


PUZZLE = Puzzle(
    title="Looking back",
    lesson="""
    The last puzzle went through `out` twice. One launch can do it all, if each block learns its offset from the blocks
    before it. Waiting for the previous block's **prefix**, the sum of everything up to that tile's end, would put all
    the blocks in one long queue. But a tile's own **total** is known early, and waits for nobody.

    So each block publishes its total at once. Then it **looks back**, tile by tile, adding totals until it meets a tile
    that has a prefix. It adds that, stops, and publishes a prefix of its own. This is *decoupled look-back*.

    Puzzle 5.7 said that a block must not wait for another, which may not have started. Here the kernel takes its tile's
    number from a ticket, not from `blockIdx`. Whoever has an earlier tile has started, so it is safe to wait for.

    A flag says what a tile has published. Data goes over as in chapter 5, with a fence on each side.
    """,
    picture="""
    tile      0           1           2
    flag      HAS_PREFIX  HAS_TOTAL   looks back: offset = 22 + 9
    total     9           22          8
    prefix    9
    """,
    task="""
    The kernel is given. Write `look_back`, which one thread of each block calls. In this order, it must:

    1. Publish `total` in `totals[tile]`, with `flags[tile]` set to `HAS_TOTAL`.
    2. Find the sum of all the earlier tiles. Wait for a tile only while its flag is `NOTHING`.
    3. Publish that sum plus `total` in `prefixes[tile]`, with the flag `HAS_PREFIX`. Then return the sum.

    Set a flag with `cuda.atomic.exch`, and read one with `cuda.atomic.add(flags, other, 0)`. Adding 0 is an atomic
    read. A plain one might be made once and never again, and the wait would not end.

    To test step 2, the grader sometimes starts part-way. The first tiles are then published already, and `tickets` has
    counted them. Some have only a total, and will never get a prefix.
    """,
    stub={"look_back": "# Your code here.\nreturn 0"},
    spec=spec,
    judge=judge,
    example=case(np.int32([3, 1, 4, 1, 5, 9, 2, 6, 5, 3]), 4),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda tickets: 40 if tickets[0] else None,
            why="Stop looking back at the first tile that has a prefix. In one case there are 57 more before it.",
        ),
        Limit(
            "blocks that look back before they set their flag",
            counter=SilentWaiters,
            measure=SilentWaiters.count,
            at_most=0,
            why="Publish your total, with `HAS_TOTAL`, before you look back. If not, all wait in one long queue.",
        ),
        replace(NO_GRID_SYNC, why="Wait only for blocks that have started. A large grid does not all run at once."),
    ],
    hints=[
        "To publish: store the number, call `cuda.threadfence()`, then set the flag. You do that twice.",
        "Loop `for other in range(tile - 1, -1, -1)`. Read its flag into a variable until that is not `NOTHING`.",
        "Then fence. If that variable is `HAS_PREFIX`, add `prefixes[other]` and `break`. If not, add `totals[other]`.",
    ],
)
