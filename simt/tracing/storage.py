"""Traces as JSON: what `save` writes, what `load` reads, and what the viewer's page holds.

A document has a list of launches and a pool of columns. A column is the values of some lanes, as little-endian bytes
in base64. Most recur, such as the list of active lanes, so effects name them by their place in the pool.
Keys that were added to version 1 later are optional, so that every file of that version opens.
"""

import json
from base64 import b64decode, b64encode
from collections.abc import Sequence
from dataclasses import asdict, fields, replace
from functools import reduce
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from simt.checks.costs import Costs, Tally
from simt.errors import SimtError
from simt.ir.geometry import Geometry
from simt.ir.program import Space
from simt.limits import WARP_SIZE
from simt.reports.findings import AdviceKind, Finding, Kind, Site
from simt.source import Source, Span
from simt.tracing.steps import Action, Array, Effect, Fragment, Step
from simt.tracing.traces import Raised, Replay, Spelling, Trace

FORMAT, VERSION = "simt-trace", 1
_EFFECT_COLUMNS = ("lanes", "values", "undefined", "inputs", "cells", "found", "senders", "landed")
_ARRAY_COLUMNS = ("kept", "initial", "undefined", "unseen", "unseen_from", "unseen_until", "final", "final_undefined")
_STEP_COLUMNS = ("lanes", "taken")
_KINDS = {str(kind): kind for kind in (*Kind, *AdviceKind)}

Json = dict[str, Any]


class Writer:
    def __init__(self) -> None:
        self._columns: dict[tuple[str, str, int, bytes], int] = {}
        self._numbers: dict[tuple[np.dtype, bytes], int] = {}  # By the values as they came. Most come many times.
        self._sources: dict[Source, int] = {}

    def document(self, runs: Sequence[Trace]) -> Json:
        launches = [self.launch(run, run.replay) for run in runs]
        columns = [
            {"dtype": dtype, "stored": stored, "length": length, "data": b64encode(data).decode()}
            for dtype, stored, length, data in self._columns
        ]
        sources = [self.source(source) for source in self._sources]
        return {"format": FORMAT, "version": VERSION, "sources": sources, "columns": columns, "launches": launches}

    def column(self, values: np.ndarray) -> int:
        if (key := (values.dtype, values.tobytes())) not in self._numbers:
            self._numbers[key] = self._stored(values)
        return self._numbers[key]

    def _stored(self, values: np.ndarray) -> int:
        """Integers are stored in the narrowest type that holds them, and one value stands for a column of them."""
        stored = values[:1] if values.tobytes() == values[:1].tobytes() * values.size else values
        if values.dtype.kind in "iu" and values.size:
            low, high = int(stored.min()), int(stored.max())
            stored = stored.astype(np.min_scalar_type(high if low >= 0 else min(low, -1 - high)))
        key = values.dtype.name, stored.dtype.name, values.size, stored.astype(stored.dtype.newbyteorder("<")).tobytes()
        return self._columns.setdefault(key, len(self._columns))

    def _columns_of(self, owner: Step | Effect | Array, names: Sequence[str]) -> Json:
        return {name: self.column(values) for name in names if (values := getattr(owner, name)) is not None}

    def source(self, source: Source) -> Json:
        return asdict(source)

    def _source_number(self, source: Source) -> int:
        return self._sources.setdefault(source, len(self._sources))

    def _span(self, span: Span) -> list[int]:
        return [self._source_number(span.source), *span[1:4]]

    def launch(self, run: Trace, replay: Replay | None = None) -> Json:
        findings, geometry = zip([*run.findings, *run.advice], run.site_steps, strict=True), run.geometry
        return {
            "title": run.title,
            "kernel": self._source_number(run.kernel),
            "geometry": {
                "grid": geometry.grid,
                "block": geometry.block,
                "shared": geometry.shared_bytes,
                "cluster": geometry.cluster,
            },
            "spelling": run.spelling._asdict(),
            "schedule": run.schedule,
            "blocks": run.blocks,
            "complete": run.complete,
            "left_out": run.left_out,
            "arrays": [self.array(array) for array in run.arrays],
            "steps": [self._step(step, run) for step in run.steps],
            "input_sets": run.input_sets,
            "findings": [self._finding(finding, steps, run.geometry.threads) for finding, steps in findings],
            "costs": run.costs.to_json() | {"source": [[*line, text] for line, text in run.costs.source.items()]},
            "replay": replay and replay._asdict() | {"runs": [self.launch(each) for each in replay.runs]},
            "error": run.error and run.error._asdict(),
        }

    def array(self, array: Array) -> Json:
        layout = {name: getattr(array, name) for name in ("name", "space", "buffer", "offset", "shape", "strides")}
        element = {"dtype": array.dtype.name, "itemsize": array.dtype.itemsize}
        neighbour = {} if array.rank is None else {"rank": array.rank}
        return layout | element | neighbour | self._columns_of(array, _ARRAY_COLUMNS)

    def _step(self, step: Step, run: Trace) -> Json:
        place = {"source": self._source_number(step.source), "line": step.line} | self._columns_of(step, _STEP_COLUMNS)
        return place | {"effects": [self.effect(effect, run) for effect in step.effects]}

    def effect(self, effect: Effect, run: Trace) -> Json:
        record: Json = {"action": effect.action, "name": effect.name, "span": self._span(effect.span)}
        if effect.action is Action.ASSIGN:
            record |= {"function": effect.function, "is_copy": effect.is_copy}
        if effect.values is not None and effect.values.dtype.kind == "U":
            texts, places = np.unique(effect.values, return_inverse=True)
            record["texts"], effect = texts.tolist(), replace(effect, values=places)
        if effect.array is not None:
            record["array"] = run.arrays.index(effect.array)
        if effect.width is not None:
            record["width"] = effect.width
        if effect.fragments:
            record["fragments"] = [
                {
                    "name": name,
                    "shape": holders.shape,
                    "holders": self.column(holders.ravel()),
                    "values": self.column(values.ravel()),
                }
                for name, holders, values in effect.fragments
            ]
        return record | self._columns_of(effect, _EFFECT_COLUMNS)

    def _finding(self, finding: Finding, steps: Sequence[int | None], threads: int) -> Json:
        sites = [
            {
                "span": self._span(site.span),
                "callers": [self._span(call) for call in site.span.callers],
                "label": site.label,
                "caption": site.caption,
                "lane": site.thread and site.thread.block * threads + site.thread.thread,
                "time": site.time,
                "many": site.many,
                "step": step,
            }
            for site, step in zip(finding.sites, steps, strict=True)
        ]
        return finding.to_json() | {"sites": sites, "is_fault": isinstance(finding.kind, Kind)}


class _Reader:
    def __init__(self, document: Json) -> None:
        self._sources = [Source(**each | {"lines": tuple(each["lines"])}) for each in document["sources"]]
        self._columns = [self._column(**each) for each in document["columns"]]

    @staticmethod
    def _column(dtype: str, stored: str, length: int, data: str) -> np.ndarray:
        return np.broadcast_to(np.frombuffer(b64decode(data), np.dtype(stored).newbyteorder("<")).astype(dtype), length)

    def _columns_of(self, record: Json, names: Sequence[str]) -> Json:
        return {name: self._columns[record[name]] for name in names if name in record}

    def _span(self, span: list[int]) -> Span:
        source, line, start, end = span
        return Span(self._sources[source], line, start, end)

    def launch(self, record: Json) -> Trace:
        shape, replay = record["geometry"], record["replay"]
        geometry = Geometry(
            tuple(shape["grid"]), tuple(shape["block"]), shape["shared"], tuple(shape.get("cluster", (1, 1, 1)))
        )
        arrays = [self._array(each) for each in record["arrays"]]
        findings = [self._finding(each, geometry) for each in record["findings"]]
        found = replay and Replay(replay["verdict"], tuple(map(self.launch, replay["runs"])), replay.get("differs"))
        return Trace(
            kernel=self._sources[record["kernel"]],
            geometry=geometry,
            schedule=record["schedule"],
            blocks=record["blocks"],
            steps=[self._step(number, each, arrays) for number, each in enumerate(record["steps"])],
            complete=record["complete"],
            arrays=arrays,
            input_sets=list(map(tuple, record["input_sets"])),
            findings=[each for each in findings if isinstance(each.kind, Kind)],
            advice=[each for each in findings if isinstance(each.kind, AdviceKind)],
            site_steps=[tuple(site["step"] for site in each["sites"]) for each in record["findings"]],
            costs=_costs(record["costs"]),
            spelling=Spelling(**record.get("spelling", {})),
            error=Raised(**record["error"]) if record.get("error") else None,
            find_replay=(lambda: found) if found else None,
        )

    def _array(self, record: Json) -> Array:
        layout = record["offset"], tuple(record["shape"]), tuple(record["strides"]), np.dtype(record["dtype"])
        contents = self._columns_of(record, _ARRAY_COLUMNS)
        return Array(
            record["name"], Space(record["space"]), record["buffer"], *layout, **contents, rank=record.get("rank")
        )

    def _fragment(self, record: Json) -> Fragment:
        holders = self._columns[record["holders"]].reshape(record["shape"])
        return Fragment(record["name"], holders, self._columns[record["values"]].reshape(holders.size // WARP_SIZE, -1))

    def _step(self, number: int, record: Json, arrays: list[Array]) -> Step:
        effects = [
            Effect(
                Action(each["action"]),
                each["name"],
                self._span(each["span"]),
                function=each.get("function"),
                is_copy=each.get("is_copy", False),
                array=arrays[each["array"]] if "array" in each else None,
                width=each.get("width"),
                fragments=tuple(map(self._fragment, each.get("fragments", ()))),
                **self._columns_of(each, _EFFECT_COLUMNS),
            )
            for each in record["effects"]
        ]
        for effect, each in zip(effects, record["effects"], strict=True):
            if "texts" in each:
                effect.values = np.array(each["texts"])[effect.values]
        columns = self._columns_of(record, _STEP_COLUMNS)
        return Step(number, self._sources[record["source"]], record["line"], effects=effects, **columns)

    def _finding(self, record: Json, geometry: Geometry) -> Finding:
        def site(each: Json) -> Site:
            thread = None if each["lane"] is None else geometry.thread(each["lane"])
            chain = [self._span(span) for span in (each["span"], *each["callers"])]
            span = reduce(lambda caller, inner: inner._replace(caller=caller), reversed(chain))
            return Site(span, each["label"], thread, each["time"], each["many"])

        words = {name: record[name] for name in ("summary", "why", "fix", "count", "array")}
        index = None if record["index"] is None else tuple(record["index"])
        sites = tuple(map(site, record["sites"]))
        return Finding(_KINDS[record["kind"]], sites=sites, index=index, more_lines=set(record["lines"]), **words)


def _costs(record: Json) -> Costs:
    costs = Costs(record["threads"], busiest=Tally(**record["busiest"]))
    for each in record["lines"]:
        costs.lines[each["file"], each["line"]] = Tally(*(each.get(field.name, 0) for field in fields(Tally)))
    costs.source = {(file, line): text for file, line, text in record["source"]}
    return costs


def load(path: str | PathLike[str], launch: int = 0) -> Trace:
    """Reads a trace that was saved as .json. A file from `simt trace` may hold several launches."""
    try:
        document = json.loads(Path(path).expanduser().read_bytes())
        if document["format"] != FORMAT:
            raise ValueError(document["format"])
        if document["version"] != VERSION:
            raise SimtError(f"{path} has trace format {document['version']}, but this simt reads format {VERSION}.")
        if not 0 <= launch < len(document["launches"]):
            raise SimtError(f"{path} has launches 0 to {len(document['launches']) - 1}, and no launch {launch}.")
        return _Reader(document).launch(document["launches"][launch])
    except OSError as error:
        raise SimtError(f"Cannot read {path}: {error.strerror}.") from None
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise SimtError(f"{path} is not a trace that simt saved as .json, or it is damaged.") from None
