"""Chapter 13's pictures. All are timelines: what the host, a stream or an engine does, from left to right."""

from simt.course.drawing.examples import Example
from simt.course.drawing.figures import Figure, Space, arrows, groups, timeline

Event = tuple[str, str, float]


def copy_in(text: object = "in", length: float = 1) -> Event:
    return str(text), "read", length


def run(text: object = "run", length: float = 1) -> Event:
    return str(text), "thread", length


def copy_out(text: object = "out", length: float = 1) -> Event:
    return str(text), "written", length


def steps(row: int) -> list[Event]:
    return [copy_in(f"in {row}"), run(f"run {row}"), copy_out(f"out {row}")]


def draw_introduction() -> Figure:
    return Figure(
        "Time runs to the right. The host has queued both launches long before the GPU is through with the first.",
        timeline(
            "host", ("queue A", "cell", 1), ("queue B", "cell", 1), ("other work", "cell", 2), ("wait", "waits", 3)
        ),
        timeline("GPU", 1, run("kernel A", 3), run("kernel B", 3)),
        column=70,
    )


def draw_copies(example: Example) -> Figure:
    rounds, there, back = example.given["rounds"], copy_in(length=2), copy_out(length=2)
    return Figure(
        "Three rounds. Time runs to the right. The kernel's work is the same in both lines.",
        timeline("copy each round", *[there, run(), back] * rounds),
        Space(),
        timeline("copy once", there, *[run()] * rounds, back),
        column=38,
    )


def draw_events(example: Example) -> Figure:
    return Figure(
        "Timing one kernel. The host is done queueing almost at once, but each event happens when the GPU gets to it.",
        timeline(
            "host",
            ("record", "cell", 1),
            ("launch", "cell", 1),
            ("record", "cell", 1),
            ("wait", "waits", 5),
            ("ask", "cell", 1),
        ),
        Space(),
        timeline("stream", ("earlier work", "idle", 2), ("start", "chosen", 1), run("kernel", 4), ("end", "chosen", 1)),
        timeline("", 2.5, ("elapsed time", "group", 5)),
        column=60,
    )


def draw_overlap(example: Example) -> Figure:
    return Figure(
        "Three rows, on one stream and on three. Each engine does one thing at a time, but all three are at work.",
        timeline("one stream", *steps(0), *steps(1), *steps(2)),
        Space(),
        timeline("stream A", *steps(0)),
        timeline("stream B", 1, *steps(1)),
        timeline("stream C", 2, *steps(2)),
        column=60,
    )


def draw_staging(example: Example) -> Figure:
    def fill(buffer: str) -> Event:
        return f"fill {buffer}", "cell", 2

    return Figure(
        "With two buffers the host and the copy engine work at once. A buffer is filled only after its last copy.",
        groups(["one buffer"], 12),
        timeline("host", *[fill("A"), ("wait", "waits", 2)] * 3),
        timeline("copies", *[2, copy_in("from A", 2)] * 3),
        Space(),
        groups(["two buffers"], 8),
        timeline("host", fill("A"), fill("B"), fill("A")),
        timeline("copies", 2, *(copy_in(f"from {buffer}", 2) for buffer in "ABA")),
    )


def draw_stream_race(example: Example) -> Figure:
    rows = range(len(example.given["a"]))
    return Figure(
        "The pipeline as its author drew it, with every wait that the code has. Rows 0 and 2 share a slot.",
        timeline("inward", *(copy_in(f"in {row}") for row in rows)),
        arrows(order=[(row, row + 1) for row in rows]),
        timeline("compute", 1, *(run(f"run {row}") for row in rows)),
        arrows(order=[(row + 1, row + 2) for row in rows]),
        timeline("outward", 2, *(copy_out(f"out {row}") for row in rows)),
        column=70,
    )
