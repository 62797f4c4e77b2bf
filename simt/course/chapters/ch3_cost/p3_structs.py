"""When the threads cannot be rearranged, rearrange the data."""

import numpy as np

from simt.course.authoring import (
    ONE_STORE_EACH,
    Case,
    Code,
    Limit,
    Output,
    Puzzle,
    Scratch,
    Text,
    constant,
    fractions,
)

FIELDS = constant(__file__, "FIELDS")


def spec(particles, time):
    return particles[:, 0] + time * particles[:, 3]


def driver(kernels, out, store, particles, time):
    blocks = (out.size + 63) // 64
    kernels.pack[blocks, 64](store, particles)
    kernels.predict[blocks, 64](out, store, time)


def case(particles, time):
    count = len(particles)
    store = Scratch(np.zeros(count * FIELDS, np.float32))
    return Case(out=Output(count), store=store, particles=particles, time=np.float32(time))


def cases(rng):
    for count in (8, 33, 128, rng.integers(300, 320)):
        yield case(fractions(rng, (count, FIELDS)), rng.integers(2, 10))


def keeps_every_field(store, particles):
    if not np.array_equal(np.sort(store), np.sort(particles, axis=None)):
        return "`store` must hold every field of every particle, each in a cell of its own."
    return None


PUZZLE = Puzzle(
    title="Array of structs",
    lesson="""
    A particle has 8 fields: a position (x, y, z), a velocity (u, v, w), a mass and a charge. The natural way to store
    many is one whole particle after another, an **array of structs**. A *struct* is a record of several named fields.

    But the lanes of a warp all read the *same field* of 32 *different particles*. Those cells are 32 bytes apart, so
    each takes a sector of its own, and a kernel that wants two fields drags in all eight. No way of dealing particles
    to threads can help. The data has to move: keep each field of all the particles together, as a **struct of arrays**.
    Rearranging costs one pass, and every later kernel gains.
    """,
    picture="""
    array of structs    | x y z u v w m q | x y z u v w m q | x y z u v w m q | ...
                          ^                 ^                 ^
    struct of arrays    | x x x ... | y y y ... | z z z ... | u u u ... | ...
                          ^ ^ ^         what lanes 0, 1 and 2 read when they want x
    """,
    task="""
    `pack` copies the particles into the flat array `store`, and `predict` reads two fields back to say where each will
    be. Both ask `slot` where a field is kept. Change `slot` so that the loads of `predict` are coalesced. `store` has
    exactly `count * FIELDS` cells, and each field of each particle needs one of its own.
    """,
    stub={"slot": "return particle * FIELDS + field"},
    spec=spec,
    driver=driver,
    example=case(np.float32([[1, 0, 0, 2, 0, 0, 5, 1], [7, 0, 0, -1, 0, 0, 5, -1]]), 10),
    cases=cases,
    judge=keeps_every_field,
    limits=[
        Limit(
            "total.sectors",
            kernel="predict",
            at_most=lambda out: 4 * ((out.size + 7) // 8),
            why="That is 4 for every 8 particles, where two coalesced loads and a store need 3.",
        ),
        Limit("busiest.global_stores", kernel="predict", at_most=1, why=ONE_STORE_EACH.why),
    ],
    hints=[
        "For one field, particles 0, 1 and 2 should get slots that are next to each other.",
        "Field 0 of all the particles takes the first `count` cells. Where does field 1 begin?",
    ],
    experiments=[
        Text("The costs of `predict` alone, for 1,024 particles. Its store is coalesced already; its loads are not."),
        Code("""
        with course.experiment("structs") as yours:
            store = np.zeros(1024 * FIELDS, np.float32)
            display(simt.costs(yours.predict[16, 64], np.zeros(1024, np.float32), store, np.float32(1)))
        """),
        Text("""
        A card moves 36 bytes a particle for `predict` as given, and 12 once the fields lie apart. `pack` is not timed:
        it runs once, and `predict` at every step of a simulation.
        """),
        Code('course.measured("structs")'),
    ],
)
