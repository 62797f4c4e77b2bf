"""What a notebook shows of a host function: its timeline, its figures, and its results on a GPU."""

import base64
from html import escape

from simt.course import lessons, results
from simt.course.cases import Case
from simt.course.catalog import Entry
from simt.course.drawing.figures import Figure, Row, timeline
from simt.course.drawing.svg import svg
from simt.course.host.limits import FIGURES
from simt.course.host.timeline import Kind, Timeline, Work, line_of
from simt.course.host.trials import HostTrial, trials_of
from simt.course.launches import Namespace
from simt.errors import SimtError

STEPS_SHOWN = 12
LOOKS = {Kind.IN: "read", Kind.RUN: "thread", Kind.OUT: "written", Kind.MOVE: "cell"}
CAPTION = (
    "Your copies and launches, as early as your streams and waits allow. Time runs to the right, and :12 is line 12.\n"
    "Each takes one step here, with room for one copy in, one launch and one copy out at a time."
)
_LETTERS = 10


class Chart:
    """A timeline, as a picture in a notebook and as text elsewhere."""

    def __init__(self, watched: Timeline) -> None:
        self.rows: dict[str, list[Work | None]] = {}
        self.caption = CAPTION
        for work, step in _earliest_steps(watched).items():
            if step >= STEPS_SHOWN:
                self.caption = f"{CAPTION} Only the first {STEPS_SHOWN} steps are shown."
                continue
            name = "default" if work.stream.is_default else watched.renumbered(f"stream {work.stream.handle}")
            row = self.rows.setdefault(name, [])
            row += [*[None] * (step - len(row)), work]

    def __repr__(self) -> str:
        if not self.rows:
            return "The function queued no copy and no launch."
        width = max(map(len, self.rows))
        cells = {
            name: "".join((f"[{_label(work)}]" if work else "").ljust(_LETTERS) for work in row)
            for name, row in self.rows.items()
        }
        return "\n".join([*(f"{name:>{width}}  {text}".rstrip() for name, text in cells.items()), self.caption])

    def _repr_html_(self) -> str | None:
        if not self.rows:
            return None
        rows: list[Row] = [
            timeline(name, *((_label(work), LOOKS[work.kind], 1) if work else 1 for work in row))
            for name, row in self.rows.items()
        ]
        drawing = base64.b64encode(svg(Figure("", *rows, column=60)).encode()).decode()
        return f'<img alt="{escape(repr(self))}" src="data:image/svg+xml;base64,{drawing}"><p>{self.caption}</p>'


def _label(work: Work) -> str:
    return f"{work.kind} :{line_of(work.call.place)}"[:8]


def _earliest_steps(watched: Timeline) -> dict[Work, int]:
    steps: dict[Work, int] = {}
    taken: set[tuple[Kind, int]] = set()
    for work in watched.of(*LOOKS):
        step = max((at + 1 for earlier, at in steps.items() if earlier.precedes(work)), default=0)
        while (work.kind, step) in taken:
            step += 1
        steps[work] = step
        taken.add((work.kind, step))
    return steps


def _trial(entry: Entry, namespace: Namespace, case: Case) -> HostTrial:
    return trials_of(entry, namespace, [case])[0]


def chart(entry: Entry, namespace: Namespace, case: Case) -> Chart:
    return Chart(_trial(entry, namespace, case).run().timeline)


def account(entry: Entry, namespace: Namespace, case: Case) -> tuple[str, Chart]:
    """What it printed and what is wrong with it, if anything, and its timeline."""
    trial = _trial(entry, namespace, case)
    drawn, problem = Chart(trial.run().timeline), trial.on_simulator()
    return f"{problem or ''}{trial.printed()}".strip(), drawn


def costs(entry: Entry, namespace: Namespace, case: Case) -> str:
    run = _trial(entry, namespace, case).run()
    if run.error:
        raise run.error
    width = max(map(len, FIGURES))
    lines = (f"  {name:<{width}}{measure(run.timeline):>10,}" for name, measure in FIGURES.items())
    return "\n".join([lessons.launch_text(entry, case), *lines])


def crosscheck(entry: Entry, namespace: Namespace, case: Case) -> str:
    from simt.python.bridge.driver import card_name

    trial, values = _trial(entry, namespace, case), case.fresh_values()
    if problem := trial.on_simulator():
        raise SimtError(f"Mend this first, since only a right answer is sent to the GPU.\n{problem}")
    card = card_name()
    trial.function.on_gpu([values])
    for name in case.outputs:
        if (wrong := results.wrong_cells(values[name], trial.run().values[name], entry.puzzle.tolerance)).any():
            return f"The simulator and {card} differ in {wrong.sum():,} of the {wrong.size:,} cells of `{name}`."
    return f"The simulator and {card} agree on {lessons.launch_text(entry, case)}."
