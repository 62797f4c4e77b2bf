"""The solutions as a suite of `simt crosscheck`: each on all the cases that it is graded on with seed 0."""

from functools import partial

import numpy as np

from simt.course import catalog
from simt.course.answers import solution_of
from simt.course.cases import Scratch, call_by_name
from simt.course.catalog import Entry
from simt.course.host.functions import function_in
from simt.course.launches import Namespace, calls_of, launch_on, run_case
from simt.course.puzzle import by_output
from simt.gpu import recording
from simt.gpu.causes import RoundingCauses
from simt.gpu.targets import Target


def cases(cpp: bool = False) -> list[recording.Case]:
    return [case_of(entry, solution_of(entry).load()) for entry in catalog.entries(cpp)]


def cpp_cases() -> list[recording.Case]:
    return cases(cpp=True)


def case_of(entry: Entry, namespace: Namespace) -> recording.Case:
    if entry.puzzle.host:
        return recording.Case(f"{entry.number} {entry.name}", partial(_host_results, entry, namespace))
    run, unordered = partial(_results, entry, namespace), entry.puzzle.normalise is not None
    return recording.Case(f"{entry.number} {entry.name}", run, _may_round(entry, namespace), unordered)


def _may_round(entry: Entry, namespace: Namespace) -> bool:
    rounding = RoundingCauses(fastmath=False)
    for call in calls_of(entry, namespace, entry.puzzle.example):
        call.launch.run(call.args, observers=[rounding], quiet=True)
    return bool(rounding.causes)


def _host_results(entry: Entry, namespace: Namespace, target: Target) -> list[np.ndarray]:
    """The host code itself runs on the target. Scratch arrays are left out, since they may hold times."""
    cases = entry.puzzle.cases_for(0)
    values = [case.fresh_values() for case in cases]
    target.call(function_in(entry, namespace), values)
    return [after[name] for case, after in zip(cases, values, strict=True) for name in case.outputs]


def _results(entry: Entry, namespace: Namespace, target: Target) -> list[np.ndarray]:
    """Every array that the kernels may write. Where the puzzle leaves the order open, it is set aside."""
    results: list[np.ndarray] = []
    for case in entry.puzzle.cases_for(0):
        values = case.fresh_values()
        values |= {name: target.upload(value) for name, value in values.items() if isinstance(value, np.ndarray)}
        with target.session():  # A driver may take views of the arrays.
            run_case(entry, namespace, case, values, partial(launch_on, target))
        after = {name: target.download(values[name]) for name in (*case.outputs, *case.names(Scratch))}
        if normalise := entry.puzzle.normalise:
            after |= by_output(case, call_by_name(normalise, case.facts() | after))
        results += after.values()
    return results
