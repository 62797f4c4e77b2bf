"""The exceptions that programs name in `except` clauses. simt raises none of those that are defined here."""

from simt.python.host.errors import CudaAPIError, CudaDriverError, CudaSupportError
from simt.python.host.left_out import missing_from

__all__ = ["CudaAPIError", "CudaDriverError", "CudaSupportError"]
__getattr__ = missing_from("numba.cuda.cudadrv.error")


class CudaRuntimeError(Exception): ...


class KernelRuntimeError(RuntimeError): ...


class NvvmError(Exception): ...


class NvvmSupportError(ImportError): ...


class NvrtcError(Exception): ...
