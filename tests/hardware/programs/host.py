"""The host's side: transfers, streams, cuda.reduce, random numbers, and what kernels print."""

import ctypes
import os
import sys
import tempfile
from contextlib import redirect_stdout

import numpy as np
import pytest
from numba import cuda
from numba.cuda import random

from tests.hardware.programs.common import INTEGERS, edges, for_each, fractions, numbers, rounds, run


def _printed(kernel, *args):
    """simt prints through Python, and a GPU through the C library."""
    sys.stdout.flush()
    terminal = os.dup(1)
    with tempfile.TemporaryFile("w+", encoding="utf-8") as file, redirect_stdout(file):
        os.dup2(file.fileno(), 1)
        try:
            run(kernel, (1, 1), *args)
            cuda.synchronize()
            if cuda.implementation != "simt":
                ctypes.CDLL(None).fflush(None)
        finally:
            os.dup2(terminal, 1)
            os.close(terminal)
        file.seek(0)
        return file.read()


@for_each(*INTEGERS, "float16", "float32", "float64", "bool", "complex64")
def printing_numbers(dtype):
    def kernel(a):
        for value in a:
            print(value)

    a = edges("float32" if dtype in ("bool", "complex64") else dtype)
    return _printed(kernel, a.astype(dtype))


def printing_several_things():
    def kernel(a):
        print("100% of", a.size, "cells:", a[0], True, 1e-7, -2.5e10, "%d é")
        print()
        print(cuda.threadIdx, cuda.blockDim)

    return _printed(kernel, fractions(3))


def printing_tuples():
    def kernel(a):
        print(a.shape, (1, 2.5), (a[0], (True, 3)), ())

    return _printed(kernel, fractions(3))


def _add_one_to_the_first(a, b):
    a[cuda.threadIdx.x] += 1


def _add_to_both(a, b):
    a[cuda.threadIdx.x] += 1
    b[cuda.threadIdx.x] += 10


@for_each("first", "both")
def one_host_array_passed_twice(written):
    a = numbers(4)
    return run(_add_to_both if written == "both" else _add_one_to_the_first, (1, 4), a, a)


def overlapping_host_arrays():
    a = numbers(6)
    run(_add_to_both, (1, 4), a[:4], a[2:])
    return a


@for_each("fortran", "transposed", "permuted", "broadcast", "reversed", "column", "one row", "read-only")
def the_layout_of_a_host_array(layout):
    def kernel(out, a):
        out[0], out[1], out[2], out[3] = a.strides[0], a.strides[1], a.strides[2], a[-1, 0, -1]

    cube = numbers((2, 3, 4))
    frozen = cube.copy()
    frozen.flags.writeable = False
    layouts = {
        "fortran": np.asfortranarray(cube),
        "transposed": cube.T,
        "permuted": cube.transpose(1, 0, 2),
        "broadcast": np.broadcast_to(cube[0], (2, 3, 4)),
        "reversed": cube[::-1],
        "column": cube[:, :, :1],
        "one row": cube[:1, 1:2],
        "read-only": frozen,
    }
    return run(kernel, (1, 1), np.zeros(4, np.int64), layouts[layout])[0]


def arguments_that_travel_one_way():
    a, b, c = numbers(4), numbers(4), numbers(4)
    run(_add_to_both, (1, 4), cuda.In(a), cuda.InOut(b))
    run(lambda out: out.fill(3), (1, 1), cuda.Out(c))
    return a, b, c


def host_arrays_inside_a_tuple():
    def kernel(pair):
        pair[0][cuda.threadIdx.x] = pair[1][cuda.threadIdx.x] * 2

    pair = np.zeros(4, np.int32), numbers(4)
    run(kernel, (1, 4), pair)
    return pair


def views_of_a_device_array():
    matrix = cuda.to_device(numbers((4, 6)))
    run(_add_to_both, (1, 3), matrix[1, ::2], matrix[:, 5])
    run(_add_to_both, (1, 2), matrix.reshape(24)[20:], matrix.ravel()[:2])
    matrix[2, 1:3] = 77
    matrix[3][0] = -1
    return matrix.copy_to_host(), matrix[1:3].copy_to_host(), matrix[2, 2], matrix.T.copy_to_host()


def copies_between_arrays():
    source = cuda.to_device(np.asfortranarray(numbers((3, 4))))
    twin = cuda.device_array_like(source)
    twin.copy_to_device(source)
    sections = [each.copy_to_host() for each in cuda.to_device(numbers(7)).split(3)]
    with pytest.raises(ValueError, match="incompatible shape"):
        twin.copy_to_device(numbers((4, 3)))
    with pytest.raises(TypeError, match="incompatible dtype"):
        twin.copy_to_host(np.zeros((3, 4), np.float32, order="F"))
    return twin.copy_to_host(), twin.strides, *sections, source.view(np.float32).shape


def streams_ordered_by_an_event():
    first, second, done = cuda.stream(), cuda.stream(), cuda.event()
    host = cuda.pinned_array(8, np.int32)
    host[:] = numbers(8)
    a, b = cuda.to_device(host, first), cuda.to_device(numbers(8), first)
    run(_add_to_both, (1, 8, first), a, b)
    done.record(first)
    done.wait(second)
    run(_add_to_both, (1, 8, second), b, a)
    a.copy_to_host(host, second)
    second.synchronize()
    return np.array(host), b.copy_to_host()


def mapped_memory_needs_no_copy():
    a = cuda.mapped_array(4, np.int32)
    a[:] = 5
    run(_add_to_both, (1, 4), a, a)
    cuda.synchronize()
    return np.array(a)


@for_each("int8", "int32", "uint64", "float32", "float64")
def reductions(dtype):
    total, greatest = cuda.reduce(lambda a, b: a + b), cuda.reduce(lambda a, b: max(a, b))
    a = (fractions(20_000, dtype) if "float" in dtype else numbers(20_000, dtype)).copy()
    results = [total(a[:size]) for size in (0, 1, 31, 129, 1000, 20_000)]
    return *results, total(a, init=5), total(cuda.to_device(a), size=77), greatest(a, init=a[0])


def a_reduction_into_a_device_array():
    result = cuda.to_device(np.float32([9, 9]))
    returned = cuda.reduce(lambda a, b: a * b)(np.float32([1.5, 2, -3]), res=result, init=2)
    return result.copy_to_host(), returned is None


@for_each(0, 12345, 2**63 + 5)
def uniform_random_numbers(seed):
    def kernel(out, bits, states):
        i = cuda.grid(1)
        out[0, i] = random.xoroshiro128p_uniform_float32(states, i)
        out[1, i] = random.xoroshiro128p_uniform_float64(states, i)
        bits[i] = random.xoroshiro128p_next(states, i)

    states = random.create_xoroshiro128p_states(6, seed, subsequence_start=3)
    return *run(kernel, (2, 3), np.zeros((2, 6)), np.zeros(6, np.uint64), states), states.copy_to_host()


@rounds
def normal_random_numbers():
    def kernel(single, double, states):
        i = cuda.grid(1)
        single[i] = random.xoroshiro128p_normal_float32(states, i)
        double[i] = random.xoroshiro128p_normal_float64(states, i)

    return run(kernel, (1, 16), np.zeros(16, np.float32), np.zeros(16), random.create_xoroshiro128p_states(16, 7))


def a_kernel_with_a_signature_converts_its_scalars():
    @cuda.jit("void(float64[:], int32, uint8, float32, boolean)")
    def kernel(out, word, octet, real, flag):
        out[0], out[1], out[2], out[3] = word, octet, real, flag

    out = np.zeros(4)
    kernel[1, 1](out, 2**32 + 5, 300, 16_777_217, 2)
    return out
