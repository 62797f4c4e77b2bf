"""A figure is a stack of bands on one grid of columns: rows of boxes, and the arrows and barriers between them."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

Pairs = Iterable[tuple[float, float]]


@dataclass(frozen=True)
class Box:
    """`look` is one of `svg.BOXES`, and `span` a number of columns."""

    text: str = ""
    look: str = "cell"
    span: float = 1


@dataclass(frozen=True)
class Row:
    label: str
    boxes: Sequence[Box]
    note: str = ""


@dataclass(frozen=True)
class Arrows:
    """Each has a kind from `svg.ARROWS`, and goes from a column of the row above to one of the row below."""

    arrows: Sequence[tuple[str, float, float]]
    label: str = ""


@dataclass(frozen=True)
class Comparisons:
    """One step of a sorting network. In each pair of columns, the second gets the larger key."""

    label: str
    pairs: Sequence[tuple[int, int]]


@dataclass(frozen=True)
class Barrier:
    label: str = "barrier"


@dataclass(frozen=True)
class Space:
    height: int = 12


@dataclass(frozen=True)
class Plot:
    """A finished drawing, which is a figure's only band."""

    svg: str


Band = Row | Arrows | Comparisons | Barrier | Space | Plot


class Figure:
    """`caption` is Markdown, and `column` a width in pixels."""

    def __init__(self, caption: str, *bands: Band, column: int = 44) -> None:
        self.caption, self.bands, self.column = " ".join(caption.split()), bands, column


def gap(span: float = 1) -> Box:
    return Box("", "words", span)


def text_of(value: Any) -> str:
    return f"{value:g}" if isinstance(value, float | np.floating) else str(value)


def boxes(values: Iterable[Any], look: str = "cell", span: float = 1, **marked: Collection[int]) -> list[Box]:
    """None leaves a gap. A keyword gives some places another look, as in `read=[0, 1]`."""
    looks = {place: other for other, places in marked.items() for place in places}

    def box(place: int, value: Any) -> Box:
        if isinstance(value, Box):
            return value
        return gap(span) if value is None else Box(text_of(value), looks.get(place, look), span)

    return [box(place, value) for place, value in enumerate(values)]


def row(label: str, values: Iterable[Any], look: str = "cell", note: str = "", **options: Any) -> Row:
    return Row(label, boxes(values, look, **options), note)


def numbers(label: str, count: int) -> Row:
    return row(label, range(count), "words")


def groups(names: Iterable[Any], span: float, label: str = "") -> Row:
    """A named bracket over each `span` columns."""
    return row(label, names, "group", span=span)


def arrows(label: str = "", **kinds: Pairs) -> Arrows:
    return Arrows([(kind, start, end) for kind, pairs in kinds.items() for start, end in pairs], label)


def straight(columns: Iterable[float]) -> list[tuple[float, float]]:
    return [(column, column) for column in columns]


def tile(values: Any, look: str = "cell", **marked: Any) -> list[list[Box]]:
    """A 2-D array as boxes. A keyword gives an index expression another look, as in `read=np.s_[0, :]`."""
    looks = np.full(np.shape(values), look, object)
    for other, index in marked.items():
        looks[index] = other
    return [
        [Box(text_of(value), its_look) for value, its_look in zip(*line, strict=True)]
        for line in zip(values, looks, strict=True)
    ]


def blank(rows: int, columns: int) -> np.ndarray:
    return np.full((rows, columns), "")


def beside(tiles: dict[str, list[list[Box]]], labels: Sequence[str] = (), apart: float = 1) -> list[Row]:
    """Tiles from left to right, each under its title."""
    titles = [box for title, each in tiles.items() for box in (Box(title, "group", len(each[0])), gap(apart))]
    rows = [Row("", titles[:-1])]
    for y in range(max(map(len, tiles.values()))):
        lines = [each[y] if y < len(each) else [gap(len(each[0]))] for each in tiles.values()]
        across = [box for line in lines for box in (*line, gap(apart))]
        rows.append(Row(labels[y] if y < len(labels) else "", across[:-1]))
    return rows


def timeline(label: str, *events: tuple[str, str, float] | float) -> Row:
    """What one thread, warp or block does: each event is (text, look, length), or the length of a pause."""
    return Row(label, [Box(*event) if isinstance(event, tuple) else gap(event) for event in events])
