"""Counting keys in a table that all threads fill at once."""

import numpy as np

from simt.course.authoring import Case, Limit, Output, Puzzle, constant, whole

EMPTY = constant(__file__, "EMPTY")


def spec(table, counts, keys):
    for key in keys:  # Any other order is as good, and may give other slots.
        place = key % table.size
        while table[place] not in (EMPTY, key):
            place = (place + 1) % table.size
        table[place] = key
        counts[place] += 1
    return table, counts


def by_key(table, counts):
    order = np.argsort(table, kind="stable")
    return table[order], counts[order]


def judge(table, counts, keys):
    for key in np.unique(keys):
        tried = np.roll(table, -(key % table.size)).tolist()
        if tried.count(key) != 1:
            return f"The key {key} is in {tried.count(key)} slots of `table`, and should be in one."
        if EMPTY in tried[: tried.index(key)]:
            return f"A search for the key {key} would not find it: there is an empty slot between it and its home."
    if strangers := set(table.tolist()) - {EMPTY, *keys.tolist()}:
        return f"`table` holds {min(strangers)}, which is not a key."
    for place, key in enumerate(table):
        if counts[place] != (times := np.count_nonzero(keys == key)):
            holds = "is empty" if key == EMPTY else f"holds the key {key}, whose count is {times}"
            return f"`counts[{place}]` is {counts[place]}, but that slot {holds}."
    return None


def case(grid, block, slots, keys, label=""):
    table, counts = Output(slots, np.int32, start=EMPTY), Output(slots, np.int32, start=0)
    return Case(grid=grid, block=block, table=table, counts=counts, keys=np.int32(keys), label=label)


def cases(rng):
    yield case(1, 32, 12, rng.permutation(12) * 12 + 9, "a full table, and one home for all")
    yield case(2, 32, 5, np.zeros(40), "every key is 0")
    yield case(3, 64, 211, rng.choice(whole(rng, 50, 0, 2**31 - 1, np.int32), 180))


PUZZLE = Puzzle(
    title="A hash table",
    lesson="""
    A histogram needs a bin for every possible value. When the values, here called **keys**, are large and few of them
    occur, a **hash table** gives out bins as they are needed. Its cells are called **slots**, and each key has a
    **home** among them, worked out from the key. If another key has taken that, it tries the next slot, and so on,
    going round from the last slot to the first. This is *linear probing*.

    It needs no lock. One compare-and-swap tries to put the key in a slot, and what it finds there says what happened:

    | It finds | Meaning |
    |---|---|
    | `EMPTY` | The slot is now this key's |
    | The same key | Another thread has put it there, perhaps a moment ago |
    | Another key | Try the next slot |

    Go by what the swap returns. A plain read of the slot, before it or after, races with the other threads' swaps.
    """,
    picture="""
    keys     10 7 18 10 15        homes   2 7 2 2 7
    slot     0  1  2  3  4  5  6  7
    table    15 .  10 18 .  .  .  7       one of the possible results
    counts   1  0  2  1  0  0  0  1
    """,
    task="""
    There is a thread for each key, and perhaps some to spare. Put each different key in one slot of `table`, by linear
    probing from `home_of(key, table.size)`. Count how often it occurs in the same slot of `counts`. `table` starts as
    `EMPTY` and `counts` as 0. No key is negative. There are enough slots, 8 in the example, but there may be none left
    over.
    """,
    stub={"count_keys": ""},
    spec=spec,
    normalise=by_key,
    judge=judge,
    example=case(1, 8, 8, [10, 7, 18, 10, 15]),
    cases=cases,
    limits=[
        Limit(
            "busiest.global_loads",
            at_most=lambda keys: 3 * np.unique(keys).size + 4,
            why="A thread inserts only its own key, and stops at that key's slot.",
        )
    ],
    hints=[
        "In a loop: `found = cuda.atomic.cas(table, place, EMPTY, key)`. Do not read `table` in any other way.",
        "Stop if `found` is `EMPTY` or your own key. If not, go on to `(place + 1) % table.size`.",
        "Other threads may have the same key, so the count needs an atomic too.",
    ],
)
