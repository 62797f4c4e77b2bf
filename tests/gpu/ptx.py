"""Compiles simt kernels with NVIDIA's compiler, which needs numba-cuda but no GPU."""

from importlib.util import find_spec
from types import SimpleNamespace
from unittest import mock

import numpy as np
import pytest

from simt.python.bridge.driver import numba_cuda
from simt.python.bridge.rebinding import to_numba
from simt.python.host.device_array import DeviceNDArray

H100 = SimpleNamespace(compute_capability=(9, 0))

needs_numba_cuda = pytest.mark.skipif(find_spec("numba_cuda") is None, reason="numba-cuda is not installed")


def compile_to_ptx(kernel, *args):
    """The PTX for these arguments. A device function asks for the current device, so it is told of an H100."""
    with numba_cuda() as cuda, mock.patch.object(cuda.dispatcher, "get_current_device", return_value=H100):
        dispatcher = to_numba(kernel)
        on_host = (np.asarray(arg) if isinstance(arg, DeviceNDArray) else arg for arg in args)
        types = tuple(map(dispatcher.typeof_pyval, on_host))
        return cuda.compile_ptx(dispatcher.py_func, types, cc=H100.compute_capability)[0]
