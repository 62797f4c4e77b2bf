"""An event is a mark in a stream, with the time at which the GPU passed it."""

import numpy as np

from simt.course.authoring import Case, Host, Output, Puzzle, Scratch, whole
from simt.course.host.timeline import line_of


def spec(a):
    return (a * a)[::-1]


def judge(times, timeline):
    for k, kernel in enumerate(("squares", "backwards")):
        spans = [timeline.between(each) for each in timeline.timings if np.float32(each.milliseconds) == times[k]]
        if not spans:
            return f"`times[{k}]` is {times[k]:g}, which is not a time that you took between two events."
        if not any(spans):
            return f"`times[{k}]` times nothing. Its events must be recorded before the launch and after it, in order."
        if all([work.call.what for work in span] != [f"kernel {kernel}"] for span in spans):
            inside = " and ".join(
                f"{work.call.what} on line {line_of(work.call.place)}" for work in max(spans, key=len)
            )
            return f"`times[{k}]` must time one launch of {kernel} alone. Its events enclose {inside}."
    return None


def case(a):
    times, first, second = (Scratch(np.zeros(size, np.float32)) for size in (2, a.size, a.size))
    return Case(out=Output(a.size), times=times, a=a, first=first, second=second)


def cases(rng):
    for size in (9, 128, int(rng.integers(260, 300))):
        yield case(whole(rng, size))


PUZZLE = Puzzle(
    title="Events",
    lesson="""
    How long does a kernel take? The host's clock will not say. A launch returns as soon as it is queued, so a clock
    round it times only the queueing.

    Ask the GPU instead. An *event* is a mark that you put in a stream. When the GPU has finished all that is before
    the mark, the event *happens*, and the GPU notes the time.

    - `start = cuda.event()` makes one.
    - `start.record()` puts it in the default stream. The host does not wait.
    - `end.synchronize()` makes the host wait until an event, here a second one called `end`, has happened.
    - `ms = start.elapsed_time(end)` gives the milliseconds from one to the other. Both must have happened: to ask
      before the host has waited is an error.

    On a GPU, a kernel's first launch also pays for getting it ready, so a real benchmark launches once before it
    starts timing. You may, but need not. The times that you get here are the simulator's, and say nothing about a GPU.
    """,
    task="""
    `time_both` already gets `out` right. Make it also store the milliseconds of the launch of `squares` in `times[0]`,
    and those of `backwards` in `times[1]`. Each must be the time between two events with that one launch between them,
    and no copy. `first` and `second` are device arrays, and the others are the host's.
    """,
    cuda_c={
        "start = cuda.event()": "cudaEvent_t start; cudaEventCreate(&start)",
        "start.record()": "cudaEventRecord(start)",
        "end.synchronize()": "cudaEventSynchronize(end)",
        "ms = start.elapsed_time(end)": "float ms; cudaEventElapsedTime(&ms, start, end)",
    },
    stub={
        "time_both": """
        blocks = (a.size + THREADS - 1) // THREADS
        first.copy_to_device(a)
        squares[blocks, THREADS](second, first)
        backwards[blocks, THREADS](first, second)
        first.copy_to_host(out)
        """
    },
    host=Host("time_both", device=("first", "second"), judge=judge),
    spec=spec,
    example=case(np.float32([1, 2, 3, 4])),
    cases=cases,
    hints=[
        "A launch is timed by an event just before it and one just after it. Can one event serve both launches?",
        "Record three events: after the copy in, between the launches, and before the copy out.",
        "Wait for the last event, and only then ask for the two times.",
    ],
)
