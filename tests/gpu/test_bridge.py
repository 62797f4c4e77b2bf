"""The bridge hands NVIDIA's compiler the same function, however it reaches `cuda` and its device functions."""

import os
import pkgutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType

import numpy as np
import pytest

import simt
from simt import cuda
from simt.cli.crosscheck import SUITES
from simt.cuda import grid, random
from simt.gpu.targets import Target
from simt.python.bridge.driver import numba_cuda
from simt.python.bridge.rebinding import ToNumba, from_numba, to_numba
from tests.gpu.ptx import compile_to_ptx, needs_numba_cuda

ROOT = Path(__file__).parents[2]


@cuda.jit(device=True)
def lane():
    return cuda.laneid


package, helpers = ModuleType("package"), ModuleType("package.helpers")
package.helpers, helpers.lane, helpers.helpers = helpers, lane, helpers
FUNCTIONS = (3, (lane,))


def by_full_name(out):
    out[simt.cuda.grid(1)] = simt.cuda.laneid


def by_imported_names(out):
    out[grid(1)] = lane()


def through_modules(out):
    out[cuda.grid(1)] = package.helpers.lane()


def through_tuples(out):
    out[cuda.grid(1)] = FUNCTIONS[1][0]()


def closing_over(gpu, function):
    def through_a_closure(out):
        out[gpu.grid(1)] = function()

    return through_a_closure


WAYS = [by_full_name, by_imported_names, through_modules, through_tuples, closing_over(cuda, lane)]


@needs_numba_cuda
@pytest.mark.parametrize("function", WAYS)
def test_every_way_of_naming_cuda_is_rebound(function):
    assert "%laneid" in compile_to_ptx(cuda.jit(function), np.zeros(32, np.int32))
    assert helpers.lane is lane and function.__globals__["cuda"] is cuda


@needs_numba_cuda
@pytest.mark.parametrize("function", WAYS)
def test_a_numba_kernel_comes_back_to_the_simulator(function):
    out = np.zeros(32, np.int32)
    from_numba(to_numba(cuda.jit(function)))[1, 32](out)
    assert out.tolist() == list(range(32))


@needs_numba_cuda
def test_options_and_random_numbers_are_numbas_own():
    draw = random.xoroshiro128p_uniform_float32

    @cuda.jit(fastmath=True, max_registers=40)
    def kernel(out, states):
        out[0] = draw(states, 0) + random.xoroshiro128p_normal_float32(states, 0)

    bridged = to_numba(kernel)
    assert (bridged.targetoptions["fastmath"], bridged.targetoptions["max_registers"]) == (True, 40)
    with numba_cuda() as real:
        assert bridged.py_func.__closure__[0].cell_contents is real.random.xoroshiro128p_uniform_float32
    assert ".entry" in compile_to_ptx(kernel, np.zeros(1), random.create_xoroshiro128p_states(1, 0))


class Compiling(Target):
    """Compiles each kernel once for each set of types, in place of launching it."""

    def __init__(self):
        self.ptx = {}

    def launch(self, kernel, grid, block, *args, shared_bytes=0):
        key = kernel, *(getattr(arg, "dtype", type(arg)) for arg in args)
        if key not in self.ptx:
            self.ptx[key] = compile_to_ptx(kernel, *args)


@needs_numba_cuda
@pytest.mark.parametrize("suite", ["kernels", "solutions"])
def test_every_shipped_numba_kernel_compiles_to_ptx(suite):
    target = Compiling()
    for case in pkgutil.resolve_name(SUITES[suite])():
        case.run(target)
    assert target.ptx and all(".entry" in ptx for ptx in target.ptx.values())


def run_python(code, tmp_path, **environment):
    script = tmp_path / "script.py"
    script.write_text(code)
    environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(ROOT), *sys.path])} | environment
    return subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment)


@needs_numba_cuda
@pytest.mark.parametrize("before", ["", "import numba.cuda"])
def test_it_works_while_simt_serves_numba_cuda(before, tmp_path):
    code = f"""{before}
import numpy as np, simt.dropin
simt.dropin.install()
import numba.cuda
from tests.gpu.ptx import compile_to_ptx

@numba.cuda.jit
def kernel(out):
    out[0] = numba.cuda.laneid

print("%laneid" in compile_to_ptx(kernel, np.zeros(1)), "%laneid" in compile_to_ptx(kernel, np.zeros(1, "f2")))
from numba import cuda
print(cuda.implementation, numba.cuda.implementation)
"""
    result = run_python(code, tmp_path)
    assert result.stdout.split() == ["True", "True", "simt", "simt"], result.stderr


ASK_FOR_A_GPU = """
import simt
from simt.kernels import conv1d
from tests.gpu.examples import double, floats

for ask in lambda: conv1d([], [], target="gpu"), lambda: simt.crosscheck(double[2, 32], *floats()):
    try:
        ask()
    except simt.errors.NoGpuError as error:
        print(error)
"""
HIDE_NUMBA_CUDA = "import sys; sys.modules['numba_cuda'] = None"
NEWER_NUMPY = "import numba, numpy; vars(numpy).pop('row_stack', None)"


@pytest.mark.parametrize(
    ("setup", "environment", "cause", "mend"),
    [
        (HIDE_NUMBA_CUDA, {}, "numba-cuda, which is not installed", "pip install"),
        (NEWER_NUMPY, {}, "cannot work under NumPy", '"numpy<2.5"'),
        ("", {"CUDA_VISIBLE_DEVICES": ""}, "No NVIDIA GPU can be used", "nvidia-smi"),
        ("", {"NUMBA_ENABLE_CUDASIM": "1"}, "would run on the CPU", "unset NUMBA_ENABLE_CUDASIM"),
    ],
)
def test_without_a_gpu_the_cause_and_the_mend_are_named(setup, environment, cause, mend, tmp_path):
    if setup != HIDE_NUMBA_CUDA and find_spec("numba_cuda") is None:
        pytest.skip("numba-cuda is not installed")
    result = run_python(setup + ASK_FOR_A_GPU, tmp_path, **environment)
    assert (result.stdout.count(cause), result.stdout.count(mend)) == (2, 2), result.stdout + result.stderr


@cuda.jit(device=True)
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


@needs_numba_cuda
def test_a_function_that_calls_itself_crosses_as_a_global_or_in_a_closure():
    @cuda.jit(device=True)
    def triangle(n):
        return n if n < 1 else n + triangle(n - 1)

    @cuda.jit
    def kernel(a):
        a[0] = fibonacci(a[0]) + triangle(a[0])

    assert ".entry" in compile_to_ptx(kernel, np.array([5]))


@needs_numba_cuda
@pytest.mark.parametrize("signature", [cuda.void(cuda.int16[::1]), (cuda.int16[::1],)])
def test_types_become_numbas_own(signature):
    narrow = cuda.int8

    def narrowed(out):
        out[0] = narrow(out[1]) + cuda.local.array(1, cuda.uint8).size

    kernel = cuda.jit(signature)(narrowed)
    with numba_cuda() as real:
        rebinder = ToNumba(real)
        assert type(rebinder.function(narrowed).__closure__[0].cell_contents) is type(real.int8)
        given = rebinder.value(kernel.given_signatures[0], narrowed)
        assert type(getattr(given, "args", given)[0]) is type(real.int16[::1])
