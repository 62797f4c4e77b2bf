"""What becomes of a thread that raises, and of the others, with and without `debug=True`."""

import numpy as np
from numba import cuda, int32

from tests.hardware.programs.common import for_each, numbers, raised, run

_FAULTS = ("assert", "raise", "division", "step", "float division", "modulo")


def _launch(kernel, debug):
    out = cuda.to_device(np.zeros((2, 40), np.int32))
    return raised(lambda: run(kernel, (1, 40), out, debug=debug, opt=not debug)), out.copy_to_host()


def _risky(fault):
    def risky(out):
        t = cuda.threadIdx.x
        out[0, t] = 1
        if fault == 0:
            assert t != 2, "two"
        if fault == 1 and t == 2:
            raise IndexError("two")
        if fault == 2:
            out[0, t] = 8 // (t - 2)
        if fault == 3:
            out[0, t] = len(range(0, 8, t - 2))
        if fault == 4:
            out[0, t] = 8.5 / (t - 2.0)
        if fault == 5:
            out[0, t] = 8 % (t - 2)
        out[1, t] = 100

    return risky


@for_each(*((fault, debug) for fault in _FAULTS for debug in (False, True)))
def an_exception_in_a_kernel(variant):
    fault, debug = variant
    return _launch(_risky(_FAULTS.index(fault)), debug)


@for_each(*((fault, debug) for fault in _FAULTS for debug in (False, True)))
def an_exception_in_a_device_function(variant):
    """numba.cuda raises SystemError for these, where simt raises the exception itself."""
    fault, debug = variant
    risky = cuda.jit(device=True, debug=debug, opt=not debug)(_risky(_FAULTS.index(fault)))

    def kernel(out):
        risky(out)
        out[1, cuda.threadIdx.x] += 1

    name, out = _launch(kernel, debug)
    return name != "nothing", out


@for_each(False, True)
def a_barrier_after_an_exception(debug):
    def kernel(out):
        t = cuda.threadIdx.x
        assert t % 7
        out[0, t] = cuda.syncthreads_count(int32(1))

    return _launch(kernel, debug)


def a_host_array_is_not_copied_back_after_an_exception():
    def kernel(out):
        out[0] = 1
        raise ValueError

    out = np.zeros(1)
    return raised(lambda: run(kernel, (1, 1), out, debug=True, opt=False)), out


def unpacking_an_array_of_the_wrong_length():
    def kernel(out, a):
        t = cuda.threadIdx.x
        x, y = a[:t]
        out[t] = x + y

    return run(kernel, (1, 4), np.zeros(4, np.int32), numbers(4))


def a_slice_with_a_step_of_zero():
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[t] = a[::t].size

    return run(kernel, (1, 4), np.zeros(4, np.int32), numbers(6))


def assigning_a_tuple_of_the_wrong_length():
    def kernel(out):
        t = cuda.threadIdx.x
        out[t, :t] = (7, 8)
        out[t, 3] = 1

    return run(kernel, (1, 4), np.zeros((4, 4), np.int32))


def the_greatest_of_no_cells():
    def kernel(out, a):
        t = cuda.threadIdx.x
        out[t] = max(a[:t])

    return run(kernel, (1, 3), np.full(3, -1, np.int32), numbers(4))


def a_tuple_index_out_of_range():
    def kernel(out):
        t = cuda.threadIdx.x
        out[t] = (5, 6, 7)[t - 3]

    return run(kernel, (1, 6), np.zeros(6, np.int32))


def a_complex_division_by_zero():
    def kernel(out):
        t = cuda.threadIdx.x
        out[t] = (1 + 2j) / complex(t, 0)

    return run(kernel, (1, 3), np.full(3, 9, np.complex128))
