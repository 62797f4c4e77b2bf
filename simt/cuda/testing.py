"""numba.cuda.testing, for suites built on it. simt counts as a GPU here: what numba's simulator skips is run."""

import unittest
from collections.abc import Callable
from typing import Any, TypeVar

from numba.tests.support import TestCase

from simt.cuda.cudadrv.devices import Device
from simt.python.host.left_out import missing_from

__getattr__ = missing_from("numba.cuda.testing")

Test = TypeVar("Test")


class CUDATestCase(TestCase):
    """numba's TestCase, for assertPreciseEqual and its other assertions."""

    def skip_if_lto(self, reason: str) -> None:
        """simt links nothing, so the test goes on."""


ContextResettingTestCase = CUDATestCase


class ForeignArray:
    """A device array as another library would present it."""

    def __init__(self, arr: Any) -> None:
        self._arr = arr
        self.__cuda_array_interface__ = arr.__cuda_array_interface__


def cc_X_or_above(major: int, minor: int) -> bool:
    return Device.compute_capability >= (major, minor)


def _run(test: Test) -> Test:
    return test


def _run_despite(reason: str) -> Callable[[Test], Test]:
    return _run


skip_unless_cc_50 = skip_unless_cc_53 = skip_unless_cc_60 = skip_unless_cc_75 = skip_if_cudadevrt_missing = _run
skip_on_cudasim = skip_if_external_memmgr = skip_under_cuda_memcheck = skip_if_mvc_enabled = _run_despite
skip_on_arm = skip_with_cuda_python = _run_despite
skip_unless_cudasim = unittest.skip
xfail_unless_cudasim = unittest.expectedFailure
