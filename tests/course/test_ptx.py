"""Every solution is real numba.cuda code: NVIDIA's compiler takes it, with the types that the grader passes."""

import numpy as np
import pytest

from simt import cuda
from simt.course import catalog
from simt.course.answers import solution_of
from simt.course.launches import Call, calls_of
from simt.runtime import hooks
from tests.gpu.ptx import compile_to_ptx, needs_numba_cuda


def signature(call):
    return call.name, *((np.asarray(arg).dtype, np.ndim(arg), np.isfortran(np.asarray(arg))) for arg in call.args)


def kernel_launches(entry):
    namespace = solution_of(entry).load()
    return [call for case in entry.puzzle.cases_for(0) for call in calls_of(entry, namespace, case)]


def host_launches(entry):
    made = []

    def note(launch, args):
        made.append(Call(launch.kernel.name, launch, tuple(arg.window() for arg in args)))
        return launch.run(args)

    host, values = entry.puzzle.host, entry.puzzle.example.fresh_values()
    values |= {name: cuda.to_device(values[name]) for name in host.device}
    with hooks.intercept(note):
        solution_of(entry).load()[host.function](**values)
    return made


@needs_numba_cuda
@pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")
def test_solution_compiles_to_ptx(entry):
    made = host_launches(entry) if entry.puzzle.host else kernel_launches(entry)
    calls = {signature(call): call for call in made}
    assert calls
    for call in calls.values():
        assert ".entry" in compile_to_ptx(call.launch.kernel, *call.args)
