"""All that numba-cuda asks of the CUDA runtime: its version."""

from simt.cuda.cudadrv.devices import is_supported_version
from simt.cuda.cudadrv.driver import get_version
from simt.python.host.left_out import FailsByName, missing_from

__getattr__ = missing_from("numba.cuda.cudadrv.runtime")


class Runtime(FailsByName):
    get_version = staticmethod(get_version)
    is_supported_version = staticmethod(is_supported_version)


runtime = Runtime()
