"""Kernels that are built as IR, with no language behind them."""

import numpy as np

from simt.ir import instructions as ir
from simt.ir.arithmetic.dtypes import INT32, INT64
from simt.ir.builder import Builder
from simt.python.language import NUMBA
from simt.runtime.arguments import Arguments
from simt.runtime.arrays import DeviceArray
from simt.runtime.compiled import Compiled
from simt.runtime.device import DEVICE
from simt.runtime.kernel import Kernel
from simt.source import Source, Span

SOURCE = Source("by_hand", "k", 1, ("made by hand",))


class Hand(Builder):
    def __init__(self):
        super().__init__(Span(SOURCE, 1, 0, 4))

    def thread(self):
        return self.convert(self.special("threadIdx.x"), INT64)

    def load(self, buffer, offset, dtype=INT32, **fields):
        return self._access(ir.Load, (dtype,), dtype, buffer, offset, **fields)[0]

    def store(self, buffer, offset, value, **fields):
        self._access(ir.Store, (), value.type, buffer, offset, value, **fields)

    def _access(self, kind, results, dtype, *args, **fields):
        return self.emit(
            kind, results, *args, **{"array": "p", "axes": 0, "dtype": dtype, "unit": dtype.itemsize} | fields
        )

    def kernel(self):
        return HandmadeKernel(self.finish("k"))


class HandmadeKernel(Kernel):
    """Each array is passed as its buffer's number alone."""

    name, language, source, parameters = "k", NUMBA, SOURCE, ("first", "second")
    exception = fingerprint = on_gpu = None

    def __init__(self, program):
        self.compiled = Compiled(program)

    def bind(self, args, geometry):
        arguments = Arguments()
        for arg in args:
            add = {DeviceArray: arguments.add_device_array, np.ndarray: arguments.add_host_array}.get(type(arg))
            arguments.scalars.append(np.int64(add(arg)) if add else arg)
        return self.compiled, arguments


def on_device(values):
    array = DeviceArray(DEVICE.allocate(values.nbytes), 0, values.shape, values.strides, values.dtype)
    DEVICE.copy(array, values)
    return array
