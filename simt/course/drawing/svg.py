"""A figure as SVG, in the viewer's colours."""

from itertools import accumulate

from simt.course.drawing.figures import Arrows, Band, Barrier, Box, Comparisons, Figure, Plot, Row, Space
from simt.theme import LETTER, drawing, text
from simt.theme import pixels as _n

_MARGIN, _BOX, _LINE, _ARROWS, _RUNG = 8, 24, 18, 34, 7


def _tinted(colour: str) -> str:
    return f"fill:color-mix(in srgb,var(--{colour}) 26%,transparent);stroke:var(--{colour})"


BOXES = {
    "cell": "fill:var(--faint);stroke:var(--rule)",
    "thread": _tinted("active"),
    "read": _tinted("load"),
    "written": _tinted("store"),
    "shuffled": _tinted("shuffle"),
    "chosen": _tinted("path"),
    "fault": _tinted("fault") + ";stroke-width:2;stroke-dasharray:5 2",  # Red alone may look like green.
    "waits": _tinted("advice"),
    "idle": "stroke:var(--dim);stroke-dasharray:2 2",
    "group": "stroke:var(--dim)",
    "words": "",
}
# The colour of each kind of arrow, and what the key calls it.
ARROWS = {
    "read": ("load", "read"),
    "write": ("store", "write"),
    "shuffle": ("shuffle", "shuffle"),
    "order": ("advice", "comes before"),
    "keep": ("rule", ""),
    "plain": ("dim", ""),
}


def svg(figure: Figure) -> str:
    first = figure.bands[0]
    return first.svg if isinstance(first, Plot) else _Canvas(figure).finished()


class _Canvas:
    """x is 0 at the left of the first column, and `y` is the top of the next band."""

    def __init__(self, figure: Figure) -> None:
        self.figure, self.y = figure, 0.0
        self.parts: list[str] = []
        self.rules: dict[str, str] = {}
        self.kinds: dict[str, None] = {}
        rows = [band for band in figure.bands if isinstance(band, Row)]
        self.width = max(self._edges(row)[-1] for row in rows)
        self.left, self.right = 0.0, self.width
        for band in figure.bands:
            self.y += self._band(band)
        self._key()

    def finished(self) -> str:
        width, height = round(self.right - self.left + 2 * _MARGIN), round(self.y + 2 * _MARGIN)
        return drawing((round(self.left - _MARGIN), -_MARGIN, width, height), self.rules, self.parts)

    def _edges(self, row: Row) -> list[float]:
        return list(accumulate((box.span * self.figure.column for box in row.boxes), initial=0.0))

    def _middle(self, column: float) -> float:
        return (column + 0.5) * self.figure.column

    def _band(self, band: Band) -> float:
        """Draws it, and returns its height."""
        assert not isinstance(band, Plot), "A plot stands alone."
        if isinstance(band, Space):
            return band.height
        if isinstance(band, Row):
            height = self._row(band)
        elif isinstance(band, Arrows):
            height = self._arrows(band)
        elif isinstance(band, Comparisons):
            height = self._comparisons(band)
        else:
            height = self._barrier(band)
        self._text(-10, self.y + height / 2, band.label, "label dim")
        self.left = min(self.left, -10 - LETTER * len(band.label) if band.label else 0)
        return height

    def _row(self, row: Row) -> float:
        height = _LINE if all(box.look in ("words", "group") for box in row.boxes) else _BOX
        edges = self._edges(row)
        for box, x in zip(row.boxes, edges, strict=False):
            self._box(box, x, height)
        self._note(self.width + 12, self.y + height / 2, row.note)
        return height + 2

    def _box(self, box: Box, x: float, height: float) -> None:
        width = box.span * self.figure.column
        if LETTER * len(box.text) > width:
            raise ValueError(f"{box.text!r} does not fit in {width:g} pixels.")
        self.rules[box.look] = BOXES[box.look]
        if box.look == "group":
            self._path("group", f"M{_n(x + 2)} {_n(self.y + height + 1)}v-3h{_n(width - 4)}v3")
            self._text(x + width / 2, self.y + height / 2 - 2, box.text, "dim")
            return
        if box.look != "words":
            place = f'x="{_n(x + 1)}" y="{_n(self.y + 1)}" width="{_n(width - 2)}" height="{_n(height)}"'
            self.parts.append(f'<rect class="{box.look}" {place} rx="3"/>')
        self._text(x + width / 2, self.y + height / 2 + 1, box.text, "dim" if box.look in ("words", "idle") else "")

    def _arrows(self, band: Arrows) -> float:
        reach = max(abs(end - start) for _, start, end in band.arrows) * self.figure.column
        height = min(2 * _ARROWS, max(_ARROWS, round(reach / 5)))  # Long arrows that are too flat run together.
        for kind, start, end in dict.fromkeys(band.arrows):
            # Arrows that share a box lean apart, so that each keeps a head of its own.
            lean = max(-1.5, min(1.5, (end - start) * 0.75)) * self.figure.column / 5
            x, across = self._middle(start) + lean, (end - start) * self.figure.column - 2 * lean
            curve = f"M{_n(x)} {_n(self.y)}c0 16 {_n(across)} {height - 24} {_n(across)} {height - 6}"
            self._arrow(kind, curve, f"M{_n(x + across - 3)} {_n(self.y + height - 6)}h6l-3 6z")
        return height

    def _comparisons(self, band: Comparisons) -> float:
        """A pair takes the first rung that is free all the way across."""
        ends: list[int] = []
        for small, large in sorted(band.pairs, key=min):
            rung = next((number for number, end in enumerate(ends) if end < min(small, large)), len(ends))
            ends[rung : rung + 1] = [max(small, large)]
            self._level_arrow("shuffle", self._middle(small), self._middle(large), self.y + 9 + rung * _RUNG)
        self.kinds.pop("shuffle", None)  # It lends only its colour.
        height = 18 + (len(ends) - 1) * _RUNG
        wires = sorted(column for pair in band.pairs for column in pair)
        self.rules["wire"] = "stroke:var(--rule)"
        self._path("wire", "".join(f"M{_n(self._middle(column))} {_n(self.y)}v{height}" for column in wires))
        return height

    def _barrier(self, band: Barrier) -> float:
        self.rules["barrier"] = "stroke:var(--advice);stroke-width:5;stroke-dasharray:5 3"
        self._path("barrier", f"M1 {_n(self.y + _LINE / 2)}H{_n(self.width)}")
        return _LINE

    def _key(self) -> None:
        named = [kind for kind in self.kinds if ARROWS[kind][1]]
        x = 0.0
        for kind in named:
            self._level_arrow(kind, x, x + 26, self.y + 14)
            self._note(x + 32, self.y + 14, ARROWS[kind][1])
            x += 50 + LETTER * len(ARROWS[kind][1])
        self.y += 22 * bool(named)

    def _level_arrow(self, kind: str, start: float, end: float, y: float) -> None:
        head = 6 if end > start else -6
        self._arrow(kind, f"M{_n(start)} {_n(y)}H{_n(end - head)}", f"M{_n(end - head)} {_n(y - 3)}v6l{head} -3z")

    def _arrow(self, kind: str, line: str, head: str) -> None:
        colour = f"var(--{ARROWS[kind][0]})"
        self.kinds[kind] = None
        self.rules[f"{kind}-line"] = f"stroke:{colour};stroke-width:1.3" + ";stroke-dasharray:4 2" * (kind == "write")
        self.rules[f"{kind}-head"] = f"fill:{colour}"
        self._path(f"{kind}-line", line)
        self._path(f"{kind}-head", head)

    def _path(self, look: str, steps: str) -> None:
        self.parts.append(f'<path class="{look}" d="{steps}"/>')

    def _note(self, x: float, middle: float, words: str) -> None:
        self._text(x, middle, words, "note dim")
        self.right = max(self.right, x + LETTER * len(words) if words else 0)

    def _text(self, x: float, middle: float, words: str, look: str) -> None:
        if words:
            self.parts.append(text(x, middle, words, look))
