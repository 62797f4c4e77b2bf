"""Every solution is real numba.cuda code: NVIDIA's compiler takes it, with the types that the grader passes."""

import numpy as np
import pytest

from simt.course import catalog
from simt.course.launches import solution_calls
from tests.gpu.ptx import compile_to_ptx, needs_numba_cuda


def signature(call):
    return call.name, *((np.asarray(arg).dtype, np.ndim(arg), np.isfortran(np.asarray(arg))) for arg in call.args)


@needs_numba_cuda
@pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")
def test_solution_compiles_to_ptx(entry):
    calls = {signature(call): call for _, call in solution_calls(entry)}
    assert calls
    for call in calls.values():
        assert ".entry" in compile_to_ptx(call.launch.kernel, *call.args)
