"""Some traces in one viewer, with what the caller knows about them: for a notebook's cell, or saved as a file."""

import json
from collections.abc import Collection, Sequence
from dataclasses import KW_ONLY, dataclass
from enum import StrEnum
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from simt.errors import ArgumentError, SimtError, whole_number
from simt.files import Output, write
from simt.reports.findings import AdviceKind, Finding
from simt.tracing.arrays import KEPT_WHOLE
from simt.tracing.document import PoisonTest, ViewerWriter
from simt.tracing.picture import picture
from simt.tracing.storage import Json, Writer
from simt.tracing.traces import Trace
from simt.viewer import Content

_PAGE = Output("a page that simt saved", rb"<!doctype html>.* - simt</title>")
_DATA = Output("a trace that simt saved", rb'\{\s*"format": "simt-trace"')


class Topic(StrEnum):
    """What a viewer can keep quiet about. Barriers, shuffles and atomics show only in a run that has them."""

    SPACES = "spaces"  # Global and shared memory, by those names.
    WARPS = "warps"  # Warps, lanes, and the order in which they run.
    COSTS = "costs"


class Mismatch(NamedTuple):
    """A result that is not as expected. `array` is a parameter of the kernel, and the others have its shape."""

    array: str
    got: np.ndarray
    expected: np.ndarray
    wrong: np.ndarray


@dataclass(repr=False)
class Viewer:
    """It has a menu of the `runs`, and opens at number `launch`: by default the first faulty one, or else the first.

    A `failure` stands in the place of "no faults", and hides all but the named kinds of `advice`. A `mismatch` is
    about the launch that opens. Values for which `is_poison` holds stand for memory that nothing has written.
    """

    runs: Sequence[Trace]
    _: KW_ONLY
    launch: int | None = None
    notes: Sequence[str] = ()
    failure: str = ""
    advice: Collection[str] = ()
    mismatch: Mismatch | None = None
    is_poison: PoisonTest | None = None
    taught: Collection[Topic] = frozenset(Topic)

    def __post_init__(self) -> None:
        if not (isinstance(self.runs, Sequence) and self.runs):
            raise ArgumentError("A Viewer takes a list of one or more traces.")
        if self.launch is not None:
            whole_number("launch", self.launch, -len(self.runs), len(self.runs) - 1)

    @property
    def _opening(self) -> int:
        faulty = (number for number, run in enumerate(self.runs) if run.findings or run.error)
        return next(faulty, 0) if self.launch is None else range(len(self.runs))[self.launch]

    def content(self) -> Content:
        writer, run = ViewerWriter(self.is_poison, self._shows), self.runs[self._opening]
        setting = {
            "opening": self._opening,
            "notes": list(self.notes),
            "failure": self.failure,
            "mismatch": self.mismatch and _wrong_cells(self.mismatch, run, writer),
            "taught": {topic: topic in self.taught for topic in Topic},
        }
        return Content(run.title, writer.document(self.runs) | setting, picture(run))

    def _shows(self, advice: Finding) -> bool:
        if self.failure:
            return advice.kind in self.advice
        return advice.kind is not AdviceKind.FLOAT64_LITERAL or Topic.COSTS in self.taught

    def save(self, path: str | PathLike[str]) -> None:
        """Writes a self-contained page (.html), or data that `simt.tracing.load` reads back (.json)."""
        path = check_destination(path)
        if path.suffix.lower() == ".json":
            text = json.dumps(Writer().document(self.runs) | {"notes": list(self.notes)})
        else:
            text = self.content().page()
        write(path, text)

    def _repr_mimebundle_(self, **_: Any) -> dict[str, str]:
        return {"text/html": self.content().fragment(), "text/plain": repr(self)}

    def __str__(self) -> str:
        return str(self.runs[self._opening])

    def __repr__(self) -> str:
        return repr(self.runs[self._opening])


def _wrong_cells(mismatch: Mismatch, run: Trace, writer: ViewerWriter) -> Json | None:
    names = [(array.name, array.size) for array in run.arrays]
    if (mismatch.array, mismatch.wrong.size) not in names:
        raise SimtError(f"{run.title} has no array {mismatch.array} of {mismatch.wrong.size:,} cells.")
    cells = np.flatnonzero(mismatch.wrong)[:KEPT_WHOLE]
    if not cells.size:
        return None
    got, expected = (np.asarray(values).flat[cells] for values in (mismatch.got, mismatch.expected))
    columns = {"cells": cells, "values": got, "expected": expected, "undefined": writer.undefined(got, None)}
    return {
        "array": names.index((mismatch.array, mismatch.wrong.size)),
        "count": int(np.count_nonzero(mismatch.wrong)),
        **{name: writer.column(values) for name, values in columns.items() if values is not None},
    }


def check_destination(path: str | PathLike[str]) -> Path:
    suffix = Path(path).suffix.lower()
    if suffix not in (".html", ".htm", ".json"):
        raise SimtError(f"A trace is saved as .html or .json, and '{path}' is neither.")
    return (_DATA if suffix == ".json" else _PAGE).check(path)
