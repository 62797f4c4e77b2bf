"""The roofline as SVG: speed against intensity, both in powers of ten."""

from base64 import b64encode
from html import escape
from math import ceil, floor, log10

from simt.checks.roofline import card
from simt.checks.roofline.bounds import Roofline, rounded
from simt.theme import LETTER, drawing, pixels, text

_WIDTH, _HEIGHT = 500, 220
_RULES = {
    "grid": "stroke:var(--faint)",
    "axes": "stroke:var(--rule)",
    "memory": "stroke:var(--load);stroke-width:2.5",
    "arithmetic": "stroke:var(--active);stroke-width:2.5",
    "drop": "stroke:var(--store);stroke-dasharray:2 3",
    "launch": "fill:var(--store)",
    "requested": "stroke:var(--store);stroke-width:1.5",
}
_PREFIXES = {0: "", 3: " k", 6: " M", 9: " G", 12: " T", 15: " P"}


def svg(roofline: Roofline, name: str = "this launch, each byte moved once") -> str:
    return _Plot(roofline, name).svg()


def image(roofline: Roofline) -> str:
    """As an `img`, which keeps its styles to itself and shows in a notebook that is not trusted."""
    source = b64encode(svg(roofline).encode()).decode()
    words = escape(roofline.summary()["roofline"])
    return f'<img alt="The roofline: {words}" style="max-width: 100%" src="data:image/svg+xml;base64,{source}"/>'


class _Plot:
    def __init__(self, roofline: Roofline, name: str) -> None:
        self.roofline, self.name, self.peak = roofline, name, card.peak(roofline.unit)
        self.uncached = roofline.operations[roofline.unit] / max(1, roofline.bytes, roofline.bytes_requested)
        shown = [log10(each) for each in (roofline.intensity, self.uncached, roofline.ridge)]
        self.left, self.right = floor(min(*shown, log10(roofline.ridge) - 1) - 0.2), ceil(max(shown) + 1.1)
        self.bottom, self.top = floor(log10(self._roof(10.0**self.left))), ceil(log10(self.peak) + 0.4)

    def _roof(self, intensity: float) -> float:
        return min(self.peak, intensity * card.MEMORY_BYTES_A_SECOND)

    def _x(self, power: float) -> float:
        return (power - self.left) / (self.right - self.left) * _WIDTH

    def _y(self, power: float) -> float:
        return (self.top - power) / (self.top - self.bottom) * _HEIGHT

    def _on_roof(self, intensity: float) -> tuple[float, float]:
        return self._x(log10(intensity)), self._y(log10(self._roof(intensity)))

    def svg(self) -> str:
        return drawing((-60, -32, _WIDTH + 92, _HEIGHT + 124), _RULES, [*self._axes(), *self._roofs(), *self._points()])

    def _axes(self) -> list[str]:
        parts = [_line("axes", (0, 0), (0, _HEIGHT), (_WIDTH, _HEIGHT))]
        for power in range(self.left, self.right + 1):
            x = self._x(power)
            parts += [_line("grid", (x, 0), (x, _HEIGHT)), text(x, _HEIGHT + 12, _power_of_ten(power), "dim")]
        for power in range(self.bottom, self.top + 1):
            y = self._y(power)
            parts += [_line("grid", (0, y), (_WIDTH, y)), text(-8, y, _power_of_ten(power), "label dim")]
        return [
            *parts,
            text(-52, -18, f"{self.roofline.unit} operations a second, at most", "note dim"),
            text(_WIDTH / 2, _HEIGHT + 30, "intensity: operations for each byte", "dim"),
        ]

    def _roofs(self) -> list[str]:
        start, ridge, end = map(self._on_roof, (10.0**self.left, self.roofline.ridge, 10.0**self.right))
        memory = f"memory: {rounded(card.MEMORY_BYTES_A_SECOND / 1e12)} TB/s"
        x, y = ((low + 7 * high) / 8 for low, high in zip(start, ridge, strict=True))
        return [
            _line("memory", start, ridge),
            _line("arithmetic", ridge, end),
            text(max(x - 14, LETTER * len(memory) + 6), y - 10, memory, "label"),
            text(_WIDTH, end[1] - 14, f"arithmetic: {rounded(self.peak / 1e12)} T/s", "label"),
        ]

    def _points(self) -> list[str]:
        points = [("launch", 5, self.roofline.intensity, self.name)]
        if self.uncached < self.roofline.intensity / 1.2:
            points.append(("requested", 4, self.uncached, "if no cache served a request"))
        parts = []
        for row, (look, radius, intensity, words) in enumerate(points):
            (x, y), key = self._on_roof(intensity), _HEIGHT + 56 + 20 * row
            speed = f"up to {rounded(self._roof(intensity) / self.peak * 100)}% of the peak"
            parts += [
                _line("drop", (x, y + radius), (x, _HEIGHT)),
                _dot(look, x, y, radius),
                _dot(look, -44, key, radius),
                text(-32, key, f"{words}: {rounded(intensity)} a byte, {speed}", "note"),
            ]
        return parts


def _power_of_ten(power: int) -> str:
    if power < 0:
        return f"{10.0**power:g}"
    thousands = min(power // 3 * 3, max(_PREFIXES))
    return f"{10 ** (power - thousands)}{_PREFIXES[thousands]}"


def _line(look: str, *points: tuple[float, float]) -> str:
    return f'<path class="{look}" d="M{"L".join(f"{pixels(x)} {pixels(y)}" for x, y in points)}"/>'


def _dot(look: str, x: float, y: float, radius: int) -> str:
    return f'<circle class="{look}" cx="{pixels(x)}" cy="{pixels(y)}" r="{radius}"/>'
