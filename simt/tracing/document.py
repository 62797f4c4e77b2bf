"""What the page needs beyond a saved trace: highlighted source, and what each warp's access costs."""

import textwrap
from collections.abc import Callable
from dataclasses import replace
from itertools import compress

import numpy as np
from pygments.lexers import get_lexer_by_name
from pygments.token import Comment, Keyword, Name, Number, Operator, String

from simt.checks.traffic import Requests
from simt.ir.program import Space
from simt.limits import WARP_SIZE
from simt.reports.findings import Finding
from simt.source import Source
from simt.tracing.steps import Action, Array, Effect
from simt.tracing.storage import Json, Writer
from simt.tracing.traces import Replay, Trace

_STYLES = {
    Comment: "comment",
    String: "comment",
    Keyword: "keyword",
    Operator.Word: "keyword",
    Number: "number",
    Name.Function: "name",
    Name.Builtin: "name",
    Name.Decorator: "name",
}

PoisonTest = Callable[[np.ndarray], np.ndarray]


class ViewerWriter(Writer):
    def __init__(self, is_poison: PoisonTest | None, shows_advice: Callable[[Finding], bool]) -> None:
        super().__init__()
        self._is_poison, self._shows_advice = is_poison, shows_advice
        self._languages: dict[Source, str] = {}
        self._prices: dict[tuple[object, ...], int] = {}  # Loops and warps repeat the same few patterns.

    def source(self, source: Source) -> Json:
        return super().source(source) | {"tokens": _highlighted(source, self._languages[source])}

    def undefined(self, values: np.ndarray | None, known: np.ndarray | None) -> np.ndarray | None:
        """Where the values are `known` to be undefined, or are poison."""
        if values is None or values.dtype.kind == "U" or self._is_poison is None:
            return known
        if not (poisoned := self._is_poison(values)).any():
            return known
        return poisoned if known is None else poisoned | known

    def launch(self, run: Trace, replay: Replay | None = None) -> Json:
        record = super().launch(run, replay)
        self._languages = dict.fromkeys(self._sources, run.spelling.language) | self._languages
        shown = [True] * len(run.findings) + list(map(self._shows_advice, run.advice))
        places = [*map(run.geometry.in_grid, run.blocks)]
        return record | {"findings": list(compress(record["findings"], shown)), "block_places": places}

    def array(self, array: Array) -> Json:
        at_start, at_end = (
            self.undefined(array.initial, array.undefined),
            self.undefined(array.final, array.final_undefined),
        )
        return super().array(replace(array, undefined=at_start, final_undefined=at_end))

    def effect(self, effect: Effect, run: Trace) -> Json:
        record = super().effect(replace(effect, undefined=self.undefined(effect.values, effect.undefined)), run)
        is_request = effect.landed is None and effect.width != 0
        if effect.array is not None and is_request and effect.array.space in (Space.GLOBAL, Space.SHARED):
            record["price"] = self.column(self._price_by_lane(effect, run.geometry.threads))
        return record

    def _price_by_lane(self, effect: Effect, threads: int) -> np.ndarray:
        """For each lane, its warp's atomic collisions, sectors or bank conflicts, counted as the costs count them."""
        array = effect.array
        assert array is not None and effect.cells is not None
        lane = effect.lanes % threads % WARP_SIZE
        leaders, warp = np.unique(effect.lanes - lane, return_inverse=True)
        addresses = np.full((leaders.size, WARP_SIZE), -1)
        addresses[warp, lane] = array.addresses(effect.cells)
        measure = Requests.sectors if array.space is Space.GLOBAL else Requests.bank_conflicts
        measure = Requests.collisions if effect.action is Action.ATOMIC else measure
        width = effect.width or array.dtype.itemsize

        def price(row: np.ndarray) -> int:
            key = measure, width, row.tobytes()
            if key not in self._prices:
                self._prices[key] = measure(Requests(row[None], width))
            return self._prices[key]

        return np.array(list(map(price, addresses)))[warp]


def _highlighted(source: Source, language: str) -> list[list[tuple[str, str]]]:
    """Each line as pairs of a style and some text."""
    lines: list[list[tuple[str, str]]] = [[]]
    text = textwrap.dedent("\n".join(line.rstrip() for line in source.lines))
    for token, words in get_lexer_by_name(language, stripnl=False).get_tokens(text):
        style = next((style for kind, style in _STYLES.items() if token in kind), "")
        first, *others = words.split("\n")
        lines[-1].append((style, first))
        lines += [[(style, other)] for other in others]
    return lines[: len(source.lines)]
