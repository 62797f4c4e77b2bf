"""Results of named cases on a real GPU, kept in a file so that machines without one can be held against them.

A case's fingerprint covers every kernel that it launches, with its geometry and arguments. A recording with another
fingerprint says nothing about the case as it is now: it is stale.
"""

import base64
import io
import json
import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple
from zipfile import BadZipFile

import numpy as np

from simt import files
from simt.errors import RecordingError
from simt.gpu.rounding import Tolerance
from simt.gpu.targets import Target
from simt.python.bridge.fingerprint import describe
from simt.runtime.digests import array_digest, digest

FORMAT = 1
RECORDED = Path(__file__).parent / "recorded"


class Case(NamedTuple):
    """`run` does all its work through the target, and returns arrays that do not depend on the order of threads.

    The results must be identical on both machines. With `rounds`, floats may differ by rounding, and are recorded in
    full. `unordered` says that the kernels' own results do depend on order, which `run` has set aside, as by sorting.
    """

    name: str
    run: Callable[[Target], Sequence[np.ndarray]]
    rounds: bool = False
    unordered: bool = False

    @classmethod
    def of_launch(cls, name: str, launch: Any, *args: Any, rounds: bool = False) -> "Case":
        """One launch on host arrays and scalars. Its results are all the arrays."""
        return cls(name, partial(_launch_once, launch, args), rounds)


def _launch_once(launch: Any, args: Sequence[Any], target: Target) -> list[np.ndarray]:
    uploaded = {place: target.upload(arg) for place, arg in enumerate(args) if isinstance(arg, np.ndarray)}
    placed, geometry = [uploaded.get(place, arg) for place, arg in enumerate(args)], launch.geometry
    target.launch(launch.kernel, geometry.grid, geometry.block, *placed, shared_bytes=geometry.shared_bytes)
    return [target.download(array) for array in uploaded.values()]


class Result(NamedTuple):
    """`outputs` is a digest, or the arrays themselves."""

    fingerprint: str
    outputs: str | list[np.ndarray]


class _Watched(Target):
    """Passes everything on to another target, and notes what was asked of it."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.requests: list[Any] = []
        self.arrays: list[Any] = []

    def session(self) -> Any:
        return self.target.session()

    def upload(self, array: np.ndarray) -> Any:
        self.requests.append(array_digest(array))
        self.arrays.append(super().upload(array))
        return self.arrays[-1]

    def empty(self, shape: int | tuple[int, ...], dtype: Any) -> Any:
        self.requests.append((shape, np.dtype(dtype).name))
        self.arrays.append(super().empty(shape, dtype))
        return self.arrays[-1]

    def launch(self, kernel: Any, grid: Any, block: Any, *args: Any, shared_bytes: int = 0) -> None:
        numbers = {id(array): number for number, array in enumerate(self.arrays)}
        passed = [numbers[id(arg)] if id(arg) in numbers else _described(arg) for arg in args]
        self.requests.append((kernel.fingerprint(), grid, block, shared_bytes, passed))
        self.target.launch(kernel, grid, block, *args, shared_bytes=shared_bytes)

    def call(self, function: Any, cases: Sequence[dict[str, Any]]) -> None:
        self.requests.append((function.fingerprint(), [list(map(describe, values.values())) for values in cases]))
        self.target.call(function, cases)


def _described(arg: Any) -> Any:
    """What a view of a device array holds was noted when that was uploaded."""
    return (arg.shape, arg.strides, arg.dtype.name) if hasattr(arg, "copy_to_host") else describe(arg)


def measure(case: Case, target: Target) -> Result:
    watched = _Watched(target)
    outputs = [np.asarray(output) for output in case.run(watched)]
    return Result(digest(watched.requests), outputs if case.rounds else _digest_all(outputs))


def _digest_all(outputs: str | list[np.ndarray]) -> str:
    return outputs if isinstance(outputs, str) else digest([array_digest(output) for output in outputs])


class Status(StrEnum):
    IDENTICAL = "identical"
    ROUNDING = "within rounding"
    ORDER = "same but for order"
    DIFFERENT = "different"
    STALE = "stale"
    MISSING = "not recorded"

    @property
    def agrees(self) -> bool:
        return self in (Status.IDENTICAL, Status.ROUNDING, Status.ORDER)


def compare(simulated: Result, measured: Result | None, unordered: bool = False) -> Status:
    if measured is None:
        return Status.MISSING
    if simulated.fingerprint != measured.fingerprint:
        return Status.STALE
    ours, theirs = simulated.outputs, measured.outputs
    if _digest_all(ours) == _digest_all(theirs):
        return Status.ORDER if unordered else Status.IDENTICAL
    if isinstance(ours, str) or isinstance(theirs, str):
        return Status.DIFFERENT
    if [(each.dtype, each.shape) for each in ours] != [(each.dtype, each.shape) for each in theirs]:
        return Status.DIFFERENT
    tolerance = Tolerance.among(ours)
    close = all(tolerance.covers(a, b).all() for a, b in zip(ours, theirs, strict=True))
    return Status.ROUNDING if close else Status.DIFFERENT


def check_destination(path: Path) -> None:
    """A folder that is missing is no obstacle: saving makes it."""
    if path.exists():
        files.Output("a recording of a GPU", rb'\{\s*"format": \d+,\s*"origin": ').check(path)


@dataclass
class Recording:
    """`origin` names the card, the versions and the date."""

    origin: dict[str, str]
    results: dict[str, Result] = field(default_factory=dict)

    def __str__(self) -> str:
        versions = ", ".join(f"{name} {value}" for name, value in self.origin.items() if name not in ("card", "date"))
        return f"{self.origin['card']} on {self.origin['date']} ({versions})"

    def save(self, path: Path) -> None:
        """Writes a line for each case, so that recording again gives a readable diff."""
        lines = (f"{json.dumps(name)}: {json.dumps(_encoded(result))}" for name, result in self.results.items())
        head = f'"format": {FORMAT}, "origin": {json.dumps(self.origin)}'
        check_destination(path)
        files.write(path, "{" + head + ', "cases": {\n' + ",\n".join(lines) + "\n}}\n")

    @classmethod
    def load(cls, path: Path) -> "Recording":
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] != FORMAT:
                raise ValueError(f"it has format {stored['format']!r}, and this simt reads format {FORMAT}")
            origin = {"card": stored["origin"]["card"], "date": stored["origin"]["date"]} | stored["origin"]
            return cls(origin, {name: _decoded(*entry) for name, entry in stored["cases"].items()})
        except (OSError, ValueError, KeyError, TypeError, AttributeError, EOFError, BadZipFile, zlib.error) as error:
            raise RecordingError(f"Cannot read the recording {path}: {error}. Record it again on a GPU.") from error


def _encoded(result: Result) -> tuple[str, Any]:
    if isinstance(result.outputs, str):
        return result
    packed = io.BytesIO()
    np.savez_compressed(packed, *result.outputs)
    return result.fingerprint, {"npz": base64.b64encode(packed.getvalue()).decode()}


def _decoded(fingerprint: str, outputs: Any) -> Result:
    if isinstance(outputs, str):
        return Result(fingerprint, outputs)
    return Result(fingerprint, list(np.load(io.BytesIO(base64.b64decode(outputs["npz"]))).values()))
