"""Device arrays and launches, as the host sees them."""

import numpy as np
from numba import cuda

from tests.hardware.programs.common import for_each, fractions, numbers, run


def _number_cells(a):
    for k, index in enumerate(np.ndindex(a.shape)):
        a[index] = -k - 1


@for_each(np.s_[::-1], np.s_[1:, ::-2], np.s_[-2], np.s_[:, -1], np.s_[3:1:-1, 1:99], np.s_[2:2], np.s_[-99:2, ::4])
def a_kernel_on_a_slice(key):
    matrix = cuda.to_device(numbers((4, 6)))
    part = matrix[key]
    run(_number_cells, (1, 1), part)
    return matrix.copy_to_host(), part.shape, part.is_c_contiguous(), part.is_f_contiguous()


@for_each(np.s_[1:3], np.s_[::2], np.s_[:, 2], np.s_[1:, 1:4], np.s_[:, :1])
def a_slice_copied_to_the_host(key):
    return cuda.to_device(numbers((4, 6)))[key].copy_to_host()


@for_each("C C", "C F", "F C", "F F", "F A")
def reshaping(orders):
    stored, wanted = orders.split()
    return cuda.to_device(np.asarray(numbers((4, 6)), order=stored)).reshape(3, -1, order=wanted).copy_to_host()


def assigning_from_the_host():
    matrix = cuda.to_device(np.zeros((4, 3), np.uint8))
    matrix[0] = np.int64([1, 300, -1])
    matrix[1:3] = np.float32([0.9, 2.5, 7])
    matrix[:, 1] = cuda.to_device(np.arange(4))
    matrix[-1, -1] = True
    return matrix.copy_to_host()


def an_element_read_from_the_host():
    a = cuda.to_device(fractions((2, 3)))
    return a[1, -1], a[0][1], len(a), a.nbytes, np.array(a), [row[0] for row in a]


def scalars_and_lists_sent_to_the_device():
    return [cuda.to_device(value).copy_to_host() for value in (3, 2.5, [1, 2], np.float32(1), np.zeros((0, 2)))]


def arrays_made_like_others():
    models = numbers((3, 4)).T, numbers((3, 4))[:, ::2], numbers((3, 1)), numbers((2, 3, 4)).transpose(1, 0, 2)
    return [cuda.device_array_like(model).strides for model in models]


@for_each(0, 1, 1000)
def for_all(count):
    @cuda.jit
    def kernel(out):
        if cuda.grid(1) < count:
            cuda.atomic.add(out, 0, 1)

    out = np.zeros(1, np.int32)
    kernel.forall(count)(out)
    return out


@for_each(([2, 1], [3]), (np.int32(2), np.int64(3)), ((2,), (3, 1, 1)), (2.0, 3), (True, 3))
def ways_to_write_a_launch(configuration):
    def kernel(out):
        out[cuda.grid(1)] = cuda.gridsize(1)

    return run(kernel, configuration, np.zeros(6, np.int32))


def each_signature_freezes_the_globals_anew():
    table, offset = np.arange(3), 10

    @cuda.jit
    def kernel(out):
        out[0] = table[1] + offset

    outs = np.zeros(1), np.zeros(1), np.zeros(1, np.int32)
    kernel[1, 1](outs[0])
    table[1], offset = 5, 20
    kernel[1, 1](outs[1])
    kernel[1, 1](outs[2])
    return outs


def a_record_as_an_argument():
    def kernel(record):
        record.total += record.parts[0] + record.parts[1]

    records = np.array([(1.5, (2, 3))], np.dtype([("total", "f8"), ("parts", "i2", 2)], align=True))
    run(kernel, (1, 1), records[0])
    return records["total"]


def an_array_with_fewer_cells_than_its_bytes():
    def kernel(a):
        a[cuda.threadIdx.x] *= 2

    pairs = cuda.to_device(np.arange(4, dtype=np.complex64) * (1 + 2j))
    run(kernel, (1, 4), pairs.view(np.float32)[1::2])
    return pairs.copy_to_host()
