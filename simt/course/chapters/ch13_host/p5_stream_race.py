"""A buffer that is used again needs a wait in both directions."""

import numpy as np

from simt.course.authoring import Case, Code, Host, Output, Puzzle, Scratch, Text, whole
from simt.course.chapters.ch13_host.common import OVERLAP, shapes
from simt.course.host.limits import host_limit


def spec(a):
    return -a


def case(a):
    return Case(out=Output(a.shape), a=a, slots=Scratch(np.zeros_like(a[:2])))


def cases(rng):
    for shape in shapes(rng):
        yield case(whole(rng, shape, 1, 99))


PUZZLE = Puzzle(
    title="A race between streams",
    lesson="""
    A stream can wait for another without stopping the host. After `arrived.record(inward)`, the call
    `arrived.wait(compute)` holds back all *later* work on the stream `compute` until the event has happened. It waits
    for the mark as last recorded before the call, so the event can be recorded again at once. If it has never been
    recorded, nothing is held back.

    This function is a pipeline, for data too large for the device. One stream copies rows in, one computes and one
    copies out, and events pass each row along. The device has room for just two rows, which take turns in two *slots*.

    It has a race, which can leave one row's numbers in another's place. Tests may never show it: on an H100, with 32
    rows of 8 MiB, the result was right. It takes only a slower kernel, or a busier link, for one stream to fall behind.
    """,
    task="""
    Mend `negate_rows`, and keep the overlap. `a` and `out` are pinned, and have at least two rows. `slots` is a device
    array of two rows. `out` must be complete when you return.
    """,
    cuda_c={
        "arrived.record(inward)": "cudaEventRecord(arrived, inward)",
        "arrived.wait(compute)": "cudaStreamWaitEvent(compute, arrived)",
    },
    stub={
        "negate_rows": """
        rows, columns = a.shape
        blocks = (columns + THREADS - 1) // THREADS
        inward, compute, outward = cuda.stream(), cuda.stream(), cuda.stream()
        arrived, computed = cuda.event(), cuda.event()
        for k in range(rows):
            slot = slots[k % 2]
            slot.copy_to_device(a[k], inward)
            arrived.record(inward)

            arrived.wait(compute)
            negate[blocks, THREADS, compute](slot)
            computed.record(compute)

            computed.wait(outward)
            slot.copy_to_host(out[k], outward)
        outward.synchronize()
        """
    },
    host=Host("negate_rows", pinned=("out", "a"), device=("slots",)),
    spec=spec,
    example=case(np.arange(1, 9, dtype=np.float32).reshape(4, 2)),
    cases=cases,
    limits=[
        *OVERLAP,
        host_limit(
            "waits by the host with work still to queue",
            at_most=0,
            why="Let the streams wait for each other. The host waits only at the end.",
        ),
    ],
    hints=[
        "What does the stream `inward` ever wait for? How far ahead of the others can it get?",
        "Row 2 goes into the slot of row 0. What is the last thing that uses row 0 there?",
        """
        Give each slot an event. Record it on `outward` after the copy out, and make `inward` wait for it before the
        copy in.
        """,
    ],
    experiments=[
        Text("Try to name the bug first. Then see the simulator's account, and the timeline as far as the fault:"),
        Code('course.show("stream_race")'),
    ],
)
