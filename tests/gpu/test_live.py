"""crosscheck and target="gpu" on a real GPU. Skipped without one."""

import numpy as np
import pytest

import simt
from simt import cuda
from simt.cli import main
from simt.cuda import random
from simt.errors import NoGpuError
from simt.kernels import max_with_index
from simt.python.bridge.driver import card_name, on_gpu, require_gpu
from simt.python.bridge.rebinding import to_numba
from tests.gpu import examples
from tests.gpu.examples import floats
from tests.kernels.originals import cutorch_sort


@pytest.fixture(autouse=True, scope="module")
def gpu():
    try:
        require_gpu()
    except NoGpuError as error:
        pytest.skip(str(error).splitlines()[0])


def checked(launch, *args):
    report = simt.crosscheck(launch, *args)
    print(report)
    return report


@pytest.mark.parametrize(
    ("kernel", "verdict"),
    [
        (examples.double, "identical"),
        (examples.square_plus, "within rounding"),
        (examples.sine, "within rounding"),
        (examples.atomic_sum, "within rounding"),
    ],
)
def test_verdicts(kernel, verdict):
    report = checked(kernel[64, 64], *floats(4096))
    assert report.agrees and report.arrays["out"].verdict == verdict
    assert 0 < report.milliseconds < 1


def test_tickets():
    report = checked(examples.tickets[64, 64], np.zeros(4096, np.int32), np.zeros(1, np.int32))
    assert report.agrees and report.arrays["out"].verdict == "depends on order"


@pytest.mark.parametrize("mended", [False, True])
def test_the_sort_that_trusts_a_warp(mended):
    a = np.random.default_rng(0).random((100, 64), np.float32)
    report = checked(cutorch_sort(64, mended)[100, 32], a, np.zeros_like(a), np.zeros(a.shape, np.int32))
    assert (report.agrees, report.launches) == ((True, 1) if mended else (False, 200))


def test_a_race_between_blocks_shows():
    assert checked(examples.lost_updates[64, 64], *floats(4096)).distinct_results > 1


def test_views_records_tuples_signatures_and_random_numbers():
    @cuda.jit("float32(float32)", device=True)
    def half(x):
        return x / 2

    @cuda.jit
    def kernel(odd, matrices, record, states, nothing):
        i = cuda.grid(1)
        odd[i] = half(matrices[0][i, 1]) + record.shift + nothing.size
        matrices[1][i, 2] = random.xoroshiro128p_uniform_float32(states, i)

    whole = cuda.to_device(np.zeros(16, np.float32))
    matrices = np.asfortranarray(np.arange(24.0).reshape(8, 3)), np.zeros((8, 3), np.float32)
    record = np.array([(3,)], [("shift", np.int32)])[0]
    report = checked(kernel[1, 8], whole[1::2], matrices, record, random.create_xoroshiro128p_states(8, 1), np.zeros(0))
    assert {array.verdict for array in report.arrays.values()} == {"identical"}


def test_a_kernel_with_a_signature():
    assert checked(cuda.jit("void(float32[:], float32[:])")(examples.double.py_func)[2, 32], *floats()).agrees


def test_a_real_numba_kernel_with_real_device_arrays():
    with on_gpu() as real:
        launch, arrays = to_numba(examples.double)[2, 32], [real.to_device(array) for array in floats()]
    assert checked(launch, *arrays).agrees


def test_under_the_dropin():
    from simt.dropin import serving

    with serving():
        assert checked(examples.square_plus[2, 32], *floats()).agrees
        assert max_with_index(np.float16([1, 5, 2]), target="gpu") == (5, 1)


@pytest.mark.parametrize("chapter", ["ch1_threads", "ch3_cost"])
def test_a_notebook_grades_on_both_machines(chapter, tmp_path):
    nbformat = pytest.importorskip("nbformat")
    from simt.course import build
    from tests.course.test_notebooks import answer_cells, execute, printed

    notebook = build.notebook(chapter, solved=True)
    answers = answer_cells(notebook)
    for name, cell in answers.items():
        cell.source = cell.source.replace(f'course.check("{name}")', f'course.check("{name}", gpu=True)')
    notebook.cells.append(nbformat.v4.new_code_cell('course.measured("lockstep")'))
    execute(notebook, tmp_path)
    for cell in answers.values():
        assert f"on the simulator and on {card_name()}" in printed(cell)
    assert f"Measured just now, on the {card_name()}" in printed(notebook.cells[-1])
    nbformat.write(notebook, tmp_path / "handed-in.ipynb")
    assert main(["check", str(tmp_path / "handed-in.ipynb"), "--gpu"]) == 0
