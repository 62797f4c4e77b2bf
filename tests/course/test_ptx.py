"""Every solution is real numba.cuda code: NVIDIA's compiler takes it, with the types that the grader passes."""

import importlib.util

import pytest

from simt.course import catalog
from simt.course.launches import solution_calls

pytestmark = pytest.mark.skipif(importlib.util.find_spec("numba_cuda") is None, reason="numba-cuda is not installed")


@pytest.mark.parametrize("entry", catalog.entries(), ids=lambda entry: f"{entry.folder}-{entry.name}")
def test_solution_compiles_to_ptx(entry):
    from simt.gpu.bridge import to_numba
    from simt.gpu.driver import numba_cuda

    calls = [call for _, call in solution_calls(entry)]
    with numba_cuda() as cuda:
        typeof = importlib.import_module("numba.cuda.typing.typeof").typeof
        for kernel, types in {(call.launch.kernel, tuple(map(typeof, call.args))) for call in calls}:
            ptx, _ = cuda.compile_ptx(to_numba(kernel).py_func, types, cc=(9, 0))
            assert ".entry" in ptx
