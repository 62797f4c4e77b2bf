"""The viewer on one case of a puzzle: a menu of its launches, open where the answer goes wrong."""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np

from simt.checks.writers import LastWriter
from simt.course import catalog, launches, results
from simt.course.answers import solution_of
from simt.course.cases import Scratch
from simt.course.experiments import Bounded
from simt.course.launches import Call
from simt.course.trial import Trial
from simt.runtime.poison import is_poison
from simt.runtime.snapshots import copied
from simt.tracing import Mismatch, Topic, Trace, Viewer, trace

TAUGHT_FROM_CHAPTER = {Topic.SPACES: 2, Topic.WARPS: 3, Topic.COSTS: 3}


@dataclass(frozen=True)
class _Launched:
    """A launch that has been run. `call` has its arguments from before."""

    call: Call
    after: tuple[Any, ...]
    places: Mapping[str, int]  # The position of each array of the case that it was given, perhaps in another shape.

    def mismatch(self, name: str, expected: np.ndarray, wrong: np.ndarray) -> Mismatch:
        got = self.after[self.places[name]]
        parameter = self.call.launch.kernel.parameters[self.places[name]]
        return Mismatch(parameter, got, expected.reshape(got.shape), wrong.reshape(got.shape))

    def changed(self, name: str, cell: int) -> bool:
        before, after = (args[self.places[name]].flat[cell] for args in (self.call.args, self.after))
        return bool(before.tobytes() != after.tobytes())


class _Faulted(Exception):
    """Stops a driver: what follows a fault means nothing."""


class View:
    """Runs a trial's case again, in the same order of threads."""

    def __init__(self, trial: Trial) -> None:
        self.trial, self.entry, self.puzzle = trial, trial.entry, trial.puzzle
        self.values, self.launched, self.faulted = trial.case.fresh_values(), list[_Launched](), True
        with suppress(_Faulted):
            launches.run_case(self.entry, trial.namespace, trial.case, self.values, self._launch)
            self.faulted = False
        self.problem = trial.on_simulator()
        self.blame = ""  # Which of several kernels is at fault, if `at_failure` has found out.

    def _launch(self, call: Call) -> None:
        before = Call(call.name, Bounded.of(call.launch, self.entry), copied(call.args))
        outcome = before.launch.run(call.args, self.trial.schedule)
        places = {
            name: position
            for name, value in self.values.items()
            for position, arg in enumerate(call.args)
            if _is_whole_of(arg, value)
        }
        self.launched.append(_Launched(before, copied(call.args), places))
        if outcome.findings:
            raise _Faulted

    def at_launch(self, launch: int) -> Viewer:
        return self._viewer(launch, _sentence(self.problem or ""))

    def at_failure(self) -> Viewer:
        last = len(self.launched) - 1
        if not self.problem:
            launch = min(self.trial.breaches, default=last)
            return self._viewer(launch, _sentence(self.trial.breaches.get(launch, ["It fails on the GPU."])[0]))
        found = None if self.faulted else self._where_it_parts_from_ours() or self._wrong_result()
        return self._viewer(*found) if found else self.at_launch(last)

    def _wrong_result(self) -> tuple[int, str, Mismatch] | None:
        """The launch that left the first wrong cell as it is."""
        if not (found := results.first_wrong_array(self.puzzle, self.trial.case, self.values)):
            return None
        name, expected, wrong = found
        holders = [number for number, each in enumerate(self.launched) if name in each.places]
        writers = [number for number in holders if self.launched[number].changed(name, int(wrong.argmax()))]
        for number in (writers or holders)[-1:]:
            mismatch = self.launched[number].mismatch(name, expected, wrong)
            final = self.values[name].reshape(mismatch.got.shape)
            return number, _sentence(self.problem or ""), mismatch._replace(got=final)
        return None

    def _where_it_parts_from_ours(self) -> tuple[int, str, Mismatch] | None:
        """A wrong value may only be moved about by the last launch. A kernel is to blame if ours cures the case."""
        names = {each.call.name for each in self.launched}
        if len(names) == 1:
            return None
        trial, ours = self.trial, solution_of(self.entry).load()
        to_blame = {
            name
            for name in names
            if not Trial(self.entry, {**trial.namespace, name: ours[name]}, trial.case, trial.schedule).on_simulator()
        }
        scratch = trial.case.names(Scratch)
        for number, each in enumerate(self.launched):
            if each.call.name in to_blame:
                geometry, right = each.call.launch.geometry, copied(each.call.args)
                ours[each.call.name][geometry.grid, geometry.block, 0, geometry.shared_bytes].run(right, quiet=True)
                for name in sorted(each.places, key=scratch.__contains__):
                    got, expected = each.after[each.places[name]], right[each.places[name]]
                    wrong = results.wrong_cells(got, expected, self.puzzle.tolerance) & ~is_poison(expected)
                    if wrong.any():
                        self.blame = f"The fault is in {each.call.name}: with ours in its place, the result is right."
                        return number, self.blame, each.mismatch(name, expected, wrong)
        return None

    def _viewer(self, launch: int, failure: str, mismatch: Mismatch | None = None) -> Viewer:
        chapter = catalog.number_of(self.entry.folder)
        return Viewer(
            [self._trace(each.call, mismatch if at == launch else None) for at, each in enumerate(self.launched)],
            launch=launch,
            failure=failure,
            advice=self.puzzle.forbidden_advice,
            mismatch=mismatch,
            is_poison=_never_written,
            taught={topic for topic, first in TAUGHT_FROM_CHAPTER.items() if chapter >= first},
        )

    def _trace(self, call: Call, mismatch: Mismatch | None) -> Trace:
        """Of a large grid only some blocks are recorded. The one that wrote the first wrong cell must be."""
        schedule = self.trial.schedule
        run = trace(call.launch, *copied(call.args), schedule=schedule)
        if mismatch:
            position = call.launch.kernel.parameters.index(mismatch.array)
            index = np.unravel_index(mismatch.wrong.argmax(), mismatch.wrong.shape)
            arrays_before = sum(isinstance(arg, np.ndarray) for arg in call.args[:position])
            writer = LastWriter(arrays_before, int(np.dot(index, call.args[position].strides)))
            call.launch.run(copied(call.args), schedule, [writer])
            if writer.write and (block := writer.write.thread.block) not in run.blocks:
                return trace(call.launch, *copied(call.args), schedule=schedule, blocks=[*run.blocks, block])
        return run


def _is_whole_of(arg: Any, value: Any) -> bool:
    arrays = isinstance(arg, np.ndarray) and isinstance(value, np.ndarray)
    return arrays and (arg is value or (arg.size == value.size and np.may_share_memory(arg, value)))


def _never_written(values: np.ndarray) -> np.ndarray:
    return is_poison(values) & (values.itemsize > 1)  # In a single byte, the poison is an ordinary number.


def _sentence(problem: str) -> str:
    line = problem.partition("\n")[0].replace("`", "").rstrip(":.")
    return line and f"{line}."
